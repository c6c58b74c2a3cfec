// Rewrites around advice, so that what comes before `proceed()` and what follows it can each run
// alone. See <hpcweave/weaving/halves.hpp>.
#include "weaver/output/rewriter.hpp"

namespace hpcweave::weaver {
namespace {

constexpr const char* only_in_first_half = " if constexpr (JoinPoint::runs_first_half) {";

/// Makes the variable a reference to an object that can outlive the first half.
void carry(Rewriter& out, const Halves::Local& local) {
  const std::string name = out.unit.text(local.name).str(), holder = "weave_local_" + name;
  out.edits.erase({local.declaration.first, local.name});
  out.edits.replace(local.name, "} weave_::Local<JoinPoint, " + local.type + ", " +
                                    std::to_string(local.offset) + "> " + holder + "(tjp); " +
                                    "if constexpr (JoinPoint::runs_first_half) " + holder +
                                    ".adopt(::new (" + holder + ".room()) weave_::Same<" +
                                    local.type + ">");
  const bool has_equals = out.unit.text(local.name + 1) == "=";
  const bool needs_parentheses = has_equals && out.unit.text(local.name + 2) != "{";
  if (has_equals) out.edits.replace(local.name + 1, needs_parentheses ? "(" : "");
  out.edits.replace(local.declaration.last, std::string(needs_parentheses ? ")" : "") +
                                                "); [[maybe_unused]] auto& " + name + " = " +
                                                holder + ".get();" + only_in_first_half);
}

} // namespace

void separate(Rewriter& out, const Halves& halves) {
  if (!halves.has_second()) return;
  out.edits.insert_after(halves.braces.first, only_in_first_half);
  for (const Halves::Local& local : halves.locals) carry(out, local);
  out.edits.insert_before(halves.proceed.first, "} ");
  out.edits.insert_after(halves.proceed.last, " if constexpr (JoinPoint::runs_second_half) {");
  out.edits.insert_before(halves.braces.last, "} ");
}

} // namespace hpcweave::weaver
