#include "weaver/output/render.hpp"

#include "weaver/output/layouts.hpp"
#include "weaver/output/rewriter.hpp"
#include "weaver/text.hpp"

namespace hpcweave::weaver {
namespace {

/// Symbols that tell the runtime whether anything in the program could catch a kernel's exception.
std::string marks(const Exceptions& exceptions) {
  const auto mark = [](const std::string& name) {
    return "extern \"C\" [[gnu::weak, gnu::used]] const char hpcweave_" + name + " = 1;\n";
  };
  return mark("is_woven") + (exceptions.has_handler ? mark("has_handler") : "");
}

std::string forward_declarations(const Aspects& aspects) {
  std::string text;
  for (const llvm::StringRef name : aspects.classes) {
    const auto [scope, last] = name.rsplit("::");
    text += last.empty() ? ("struct " + name + ";\n").str()
                         : ("namespace " + scope + " { struct " + last + "; }\n").str();
  }
  return text;
}

std::vector<Woven> declare_sites(const JoinPoints& found, Sites& sites, Diagnostics& diagnostics) {
  std::vector<Woven> all;
  for (const JoinPoint& point : found.points) {
    if (std::optional<Choice> choice = sites.declare(point))
      all.push_back({point, std::move(*choice)});
    else
      diagnostics.error(point.place,
                        llvm::Twine("cannot weave this ") + name_of(point.kind) +
                            ": it differs between instantiations that cannot be told apart; give "
                            "their types names of their own, or leave it out with !within()");
  }
  return all;
}

void rewrite_join_points(Rewriter& out, llvm::ArrayRef<Woven> all, const JoinPoints& found) {
  for (const Woven& woven : all) {
    const auto& syntax = woven.point.syntax;
    if (const auto* body = std::get_if<BodySyntax>(&syntax)) rewrite(out, woven, *body);
    if (const auto* loop = std::get_if<LoopSyntax>(&syntax))
      rewrite(out, woven, *loop, found.digests);
    if (const auto* call = std::get_if<CallInPlace>(&syntax)) rewrite(out, woven, *call);
  }
  // These need to know what the bodies and loops around them have hoisted.
  for (const Woven& woven : all)
    if (const auto* call = std::get_if<CallSyntax>(&woven.point.syntax)) rewrite(out, woven, *call);
  finish_bodies(out);
  add_lifetime_members(out, all);
}

void add_wraps(Rewriter& out, const Digests& digests) {
  for (const auto& [span, before, after] : digests.wraps)
    if (llvm::none_of(out.moved, [&](const auto& moved) { return moved.first.contains(span); }))
      out.edits.wrap(span, before, after, Edits::operand);
}

Edits edit(const Unit& unit, const Aspects& aspects, const JoinPoints& found, Sites& sites,
           Diagnostics& diagnostics) {
  Rewriter out{unit};
  for (const Span attribute : found.attributes) out.edits.erase(attribute);
  for (const auto& [operand, layouts, members] : found.exceptions.throws)
    out.edits.wrap(operand,
                   " weave_::thrown<\"" + llvm::join(layouts, "\\n") + "\\n\"" + members + ">(",
                   ")", Edits::operand);

  const std::vector<Woven> all = declare_sites(found, sites, diagnostics);
  rewrite_join_points(out, all, found);
  if (found.digests) add_wraps(out, *found.digests);
  rewrite_accesses(out, all);
  for (const Halves& halves : found.halves) separate(out, halves);
  for (const Rounds& rounds : found.rounds) separate(out, rounds);
  for (const auto& [brace, name] : sites.labelled()) add_label(out, name, brace);
  for (const TokenIndex brace : found.open_classes) befriend_aspects(out, aspects, brace);
  if (found.heirs)
    for (const Heir& heir : *found.heirs) add_heir_member(out, heir);

  for (const auto& [span, place] : out.moved)
    if (out.edits.has_wrap_inside(span))
      diagnostics.error(place, "cannot weave both this join point and another inside '" +
                                   unit.spelling(span) + "'; give that a name first");
  return std::move(out.edits);
}

} // namespace

Rendering render(const Unit& unit, const Aspects& aspects, const JoinPoints& found,
                 Diagnostics& diagnostics) {
  Sites sites(aspects, found);
  const Edits edits = edit(unit, aspects, found, sites, diagnostics);
  const std::vector<std::string> files = edits.render(unit);

  std::string text = "// Woven by hpcweave. Edit the source or the aspects, not this file.\n"
                     "#include <hpcweave/weaving.hpp>\n" +
                     marks(found.exceptions) + sites.declarations();
  if (found.digests) text += layout_tables(*found.digests);
  if (found.heirs) text += "#include <hpcweave/weaving/heirs.hpp>\n";
  if (!found.open_classes.empty()) text += forward_declarations(aspects);
  for (const std::string& aspect_file : llvm::drop_begin(files)) text += aspect_file;
  text += found.aspects_follow_source ? files.front() + sites.step_definitions()
                                      : sites.step_definitions() + files.front();
  text += sites.type_tests();
  if (found.digests) text += listings(*found.digests);
  return {text + found.safety_summary, sites.origins()};
}

} // namespace hpcweave::weaver
