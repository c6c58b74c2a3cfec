// Rewrites loops, for `loop` of <hpcweave/weaving/execution.hpp>.
#include "weaver/output/rewriter.hpp"

#include <llvm/ADT/StringExtras.h>

namespace hpcweave::weaver {

namespace {

/// What passes on a `return` that the loop's body has made.
std::string exit_statement(const Rewriter& out, TokenIndex keyword) {
  const auto diverted = out.diverted_returns.find(keyword);
  if (diverted == out.diverted_returns.end()) return "return weave_exit.take();";
  std::string statement = diverted->second.replacement();
  return statement.replace(statement.find('@'), 1, "weave_exit.take()");
}

/// What sets the loop's names apart from those of the loops around it.
std::string suffix_for(Rewriter& out, const LoopSyntax& syntax) {
  std::erase_if(out.open_loops, [&](TokenIndex last) { return last < syntax.keyword; });
  out.open_loops.push_back(syntax.last);
  return out.open_loops.size() == 1 ? "" : std::to_string(out.open_loops.size());
}

} // namespace

void rewrite(Rewriter& out, const Woven& woven, const LoopSyntax& syntax,
             const std::optional<Digests>& digests) {
  std::string opening = "{ " + hoist(out, syntax.context_uses, syntax.keyword), guard, closing;
  if (!syntax.returns.empty()) {
    guard = "if (weave_exit) return; ";
    closing = guard;
    // Otherwise a loop around this one has declared the exit, and passes it on.
    if (out.hoisted.insert(syntax.returns.front().first).second) {
      opening += "weave_::Exit<" + syntax.result_type + "> weave_exit; ";
      closing = "if (weave_exit) " + exit_statement(out, syntax.returns.front().first) + " ";
      for (const Span statement : syntax.returns) {
        out.hoisted.insert(statement.first);
        out.diverted_returns.erase(statement.first);
        out.edits.wrap(statement, "return weave_exit.fill([&]() -> " + syntax.result_type + " { ",
                       "; })");
      }
    }
    keep_moving(out, syntax.moved_names);
  }

  const std::string suffix = suffix_for(out, syntax);
  const std::string range = "weave_range" + suffix, part = "weave_part" + suffix;
  std::vector<std::string> captures = syntax.captures;
  captures.insert(captures.begin(), "&");
  out.edits.replace(syntax.keyword, opening);
  out.edits.replace(syntax.keyword + 1, "");
  out.edits.erase(syntax.declaration);
  out.moved.emplace_back(syntax.declaration, woven.point.place);
  out.edits.replace(syntax.declaration.last + 1, "auto&& " + range + " =");
  // Advice may proceed in several places, and GCC vectorises only some inlined copies of a loop.
  out.edits.replace(syntax.closing_parenthesis,
                    "; weave_::loop<" + woven.choice.site() + ">(" + woven.that(syntax.has_this) +
                        ", " + range + ", [" + llvm::join(captures, ", ") + "](decltype((" + range +
                        ")) " + part + ") __attribute__((noinline)) { " + guard + "for (" +
                        out.unit.spelling(syntax.declaration) + " : " + part + ")");
  const bool has_inputs = digests && digests->loop_inputs.contains(syntax.keyword);
  out.edits.wrap({syntax.keyword, syntax.last}, "",
                 " }" + (has_inputs ? ", " + digests->loop_inputs.at(syntax.keyword) : "") + "); " +
                     closing + "}");
}

} // namespace hpcweave::weaver
