// Rewrites uses of variables for <hpcweave/weaving/access.hpp>.
#include "weaver/output/rewriter.hpp"

namespace hpcweave::weaver {
namespace {

/// The join points of one use of a variable, of which `x += 1` has two.
struct Access {
  const AccessSyntax* syntax = nullptr;
  std::string read = "weave_::Unadvised", write = "weave_::Unadvised";
  bool is_referred_to = false;
  std::string that = "weave_::none()";
};

void add_access(Rewriter& out, const Access& access) {
  const AccessSyntax& syntax = *access.syntax;
  std::string before =
      "weave_::access<" + access.read + ", " + access.write + ">(" + access.that + ", ";
  if (syntax.member) {
    const bool is_own = syntax.member->first == syntax.name.first;
    const std::string name =
        out.unit.spelling({syntax.member->first + !is_own, syntax.member->last});
    out.edits.erase(*syntax.member);
    out.edits.replace(
        syntax.member->last,
        (is_own ? "this" : "") +
            (", [](auto, auto, auto& weave_self) -> auto& { return weave_self." + name + "; }"));
    if (syntax.is_arrow) before += "*";
  }
  if (!syntax.is_assigned)
    out.edits.wrap(syntax.whole, "", access.is_referred_to ? ".refer()" : ".get()");
  out.edits.wrap(syntax.name, before, ")");
}

} // namespace

void rewrite_accesses(Rewriter& out, llvm::ArrayRef<Woven> all) {
  std::map<Span, Access> accesses;
  for (const Woven& woven : all) {
    const auto* syntax = std::get_if<AccessSyntax>(&woven.point.syntax);
    if (!syntax) continue;
    Access& access = accesses[syntax->whole];
    access.syntax = syntax;
    (woven.point.kind == Pointcut::Kind::set ? access.write : access.read) = woven.choice.site();
    access.is_referred_to = woven.point.kind == Pointcut::Kind::ref;
    if (access.that != "this") access.that = woven.that(syntax->has_this);
  }
  for (const auto& entry : accesses) add_access(out, entry.second);
}

} // namespace hpcweave::weaver
