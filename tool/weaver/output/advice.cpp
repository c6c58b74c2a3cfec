// Rewrites around advice, so that it can return where it would proceed and go on from there later.
// See <hpcweave/weaving/halves.hpp> and <hpcweave/weaving/rounds.hpp>.
#include "weaver/output/rewriter.hpp"

#include <llvm/Support/FormatVariadic.h>

namespace hpcweave::weaver {

namespace {

constexpr const char* only_in_first_half = " if constexpr (JoinPoint::runs_first_half) {";
constexpr const char* only_while_running = " if (tjp->is_running()) {";

/// The text that makes a variable a reference to an object that can outlive a call of the advice:
/// what goes before its initialiser, and after.
std::pair<std::string, std::string> holder_of(const Unit& unit, const Local& local,
                                              const char* guard) {
  const llvm::StringRef name = unit.text(local.name);
  const std::string type =
      local.is_reference ? "weave_::Referring<" + local.type + ">" : local.type;
  return {llvm::formatv(" weave_::Local<JoinPoint, {0}, {1}, {2}> weave_local_{3}(tjp);{4} "
                        "weave_local_{3}.adopt(::new (weave_local_{3}.room()) "
                        "weave_::HeldBy<decltype(weave_local_{3})>",
                        type, local.offset, local.size, name, guard),
          llvm::formatv("); } [[maybe_unused]] auto& {0} = weave_local_{0}.get(){1};", name,
                        local.is_reference ? ".referent" : "")};
}

void carry(Rewriter& out, const Local& local, const std::string& before, const std::string& after) {
  TokenIndex next = local.name + 1;
  while (out.unit.text(next) == "[") next = out.unit.closer_of(next) + 1;
  const bool has_equals = out.unit.text(next) == "=";
  const bool needs_parentheses = has_equals && out.unit.text(next + 1) != "{";
  out.edits.erase({local.declaration.first, next - 1});
  out.edits.replace(local.name, before);
  if (has_equals) out.edits.replace(next, needs_parentheses ? "(" : "");
  out.edits.replace(local.declaration.last, (needs_parentheses ? ")" : "") + after);
}

std::string seeks(const Rounds::Way& way) {
  if (way.first == way.end) return "";
  return llvm::formatv("tjp->seeks({0}, {1}) || ", way.first, way.end);
}

} // namespace

void separate(Rewriter& out, const Halves& halves) {
  if (!halves.has_second()) return;
  out.edits.insert_after(halves.braces.first, only_in_first_half);
  for (const Local& local : halves.locals) {
    const auto [before, after] = holder_of(out.unit, local, only_in_first_half);
    carry(out, local, "}" + before, after + only_in_first_half);
  }
  out.edits.insert_before(halves.proceed.first, "} ");
  out.edits.insert_after(halves.proceed.last, " if constexpr (JoinPoint::runs_second_half) {");
  out.edits.insert_before(halves.braces.last, "} ");
}

void separate(Rewriter& out, const Rounds& rounds) {
  std::string parameters;
  for (const Local& parameter : rounds.parameters) {
    const std::string given = "weave_given_" + out.unit.text(parameter.name).str();
    const auto [before, after] = holder_of(out.unit, parameter, only_while_running);
    out.edits.replace(parameter.name, given);
    parameters += before + "(std::move(" + given + "))" + after;
  }
  out.edits.insert_after(rounds.opening_brace, parameters);
  for (const Local& local : rounds.locals) {
    const auto [before, after] = holder_of(out.unit, local, only_while_running);
    carry(out, local, before, after);
  }
  // Of two wraps with one span, the first is outermost.
  for (const Rounds::Way& way : rounds.statements)
    out.edits.wrap(way.code, " if (" + seeks(way) + "tjp->is_running()) { ", " }");
  for (const Rounds::Way& way : rounds.conditions)
    out.edits.wrap(way.code, seeks(way) + "(tjp->is_running() && (", "))");
  for (const auto& [whole, start] : rounds.loops) {
    out.edits.erase({whole.first, whole.first + 1});
    out.edits.wrap(whole, "{", " }");
    out.edits.wrap({start.first - 1, start.last}, "", " for (; ");
  }
  for (const auto& [index, pause] : llvm::enumerate(rounds.pauses))
    out.edits.wrap(pause, "{ if (tjp->pauses(" + std::to_string(index + 1) + ")) return; ", " }");
}

} // namespace hpcweave::weaver
