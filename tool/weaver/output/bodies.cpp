// Rewrites the bodies of functions and loops.
#include "weaver/output/rewriter.hpp"

#include <llvm/ADT/StringExtras.h>

namespace hpcweave::weaver {
namespace {

using llvm::join;

/// Declarations that take the function's name before a lambda can give its own.
std::string hoist(Rewriter& out, llvm::ArrayRef<ContextUse> uses, TokenIndex at) {
  std::set<std::string> declarations;
  for (const ContextUse& use : uses) {
    if (!out.hoisted.insert(use.span.first).second) continue;
    std::string name;
    if (use.kind == ContextUse::Kind::function_name) {
      const llvm::StringRef predefined = out.unit.text(use.span.first);
      name = "weave_" + predefined.trim('_').lower();
      declarations.insert("[[maybe_unused]] constexpr auto& " + name + " = " + predefined.str() +
                          "; ");
    } else {
      name = out.hoisted_location(use);
      declarations.insert("\n#line " + std::to_string(out.unit.tokens[use.located_at].line) +
                          "\n[[maybe_unused]] constexpr auto " + name +
                          " = std::source_location::current();\n#line " +
                          std::to_string(out.unit.tokens[at].line) + "\n");
    }
    if (use.kind == ContextUse::Kind::default_source_location) {
      out.default_locations.emplace(use.span.first, use);
    } else {
      out.edits.erase(use.span);
      out.edits.replace(use.span.first, name);
    }
  }
  return join(declarations, "");
}

void keep_moving(Rewriter& out, llvm::ArrayRef<TokenIndex> names) {
  for (const TokenIndex token : names) {
    const std::string name = out.unit.text(token).str();
    out.edits.replace(token, "static_cast<decltype(" + name + ")&&>(" + name + ")");
  }
}

/// A lambda cannot start its function's variable arguments, so it copies them.
std::string start_variadic_arguments(Rewriter& out, const BodySyntax& syntax) {
  if (syntax.va_starts.empty()) return "";
  for (const auto& [whole, list] : syntax.va_starts) {
    out.edits.replace(whole.first, "__builtin_va_copy");
    out.edits.erase({list.last + 1, whole.last});
    out.edits.replace(whole.last, ", weave_list)");
  }
  return "__builtin_va_list weave_list; __builtin_va_start(weave_list, " +
         syntax.parameters.back().name + "); ";
}

/// Each list but those of the copies starts with a comma.
struct Parameters {
  std::string types, arguments;
  std::vector<std::string> copies, copied;
};

Parameters show_parameters(Rewriter& out, const BodySyntax& syntax, const BodyFacts& needs) {
  Parameters shown;
  auto& [types, arguments, copies, copied] = shown;
  for (const Parameter& parameter : syntax.parameters) {
    const std::string dots = parameter.is_pack ? "..." : "";
    if (needs.needs_arguments_kept && !parameter.copy_type.empty()) {
      copies.push_back("[[maybe_unused]] " + parameter.copy_type + dots + " " + parameter.name);
      copied.push_back(parameter.name + dots);
    }
    if (!needs.uses_arguments) continue;
    if (const auto at = parameter.unnamed_at)
      out.edits.wrap({*at, *at}, " " + parameter.name, "", Edits::name);
    types += ", decltype(" + parameter.name + ")" + dots;
    arguments += ", " + parameter.name + dots;
  }
  return shown;
}

/// The statement that takes the place of `return value;` in a body that is left by its end.
std::string diverted_return(const std::string& value) {
  return "{ weave_result.set(" + value + "); goto weave_leave; }";
}

void leave_in_place(Rewriter& out, const Woven& woven, const BodySyntax& syntax,
                    const Parameters& shown) {
  const BodyFacts needs = needs_of(woven.point.instances);
  const bool shows_this = syntax.has_this && (needs.uses_that || needs.uses_target);
  const bool holds_result = syntax.returns && !syntax.result_type.empty();
  std::string opening = "{ [[maybe_unused]] weave_::Entering<" + woven.choice.site() +
                        (shows_this ? ", decltype(this), " : ", void*, ") +
                        (holds_result ? syntax.result_type : "void") + shown.types +
                        "> weave_entering{" + (shows_this ? "this" : "nullptr") + shown.arguments +
                        "}; ";
  std::string closing = " }";
  if (holds_result) {
    opening += "weave_::Outcome<" + syntax.result_type + "> weave_result; ";
    closing = " weave_leave: __attribute__((unused)); weave_entering.leave(weave_result.claim()); "
              "return weave_result.take(); }";
  } else if (syntax.returns) {
    closing = " weave_leave: __attribute__((unused)); weave_entering.leave(nullptr); }";
  } else if (has_step(woven.point.instances, Timing::after)) {
    opening += "weave_::Leaving<decltype(weave_entering)> weave_leaving{weave_entering}; ";
  }
  if (has_flow(woven.point.instances)) {
    opening +=
        "{ const weave_::Flowing<" + woven.choice.site() + "> weave_flowing{weave_entering}; ";
    closing.insert(0, " }");
  }
  out.edits.wrap(syntax.body, opening, closing);
  if (syntax.returns)
    for (const BodySyntax::Return& exit : *syntax.returns)
      out.diverted_returns.emplace(exit.statement.first, exit);
}

void move_into_lambda(Rewriter& out, const Woven& woven, const BodySyntax& syntax,
                      const Parameters& shown) {
  const auto& [types, arguments, copies, copied] = shown;
  const std::string execute = "weave_::execute<" + woven.choice.site() + types + ">(" +
                              (syntax.has_this ? "this" : "weave_::none()") + ", ";
  if (syntax.is_defaulted) {
    out.edits.erase(syntax.body);
    return out.edits.replace(syntax.body.first, "{ " + execute + "[] {}); }");
  }
  if (syntax.is_coroutine)
    return out.edits.wrap(syntax.body, "{ " + execute + "[] {}" + arguments + "); ", " }");

  const bool returns = !syntax.result_type.empty() && !syntax.is_noreturn;
  const std::string tail =
      syntax.attributes + (syntax.result_type.empty() ? " " : " -> " + syntax.result_type + " ");
  std::string before = "{ " + hoist(out, syntax.context_uses, syntax.body.first), after;
  if (!syntax.recursive_result_type.empty())
    before +=
        "if (false) return weave_::unreachable_result<" + syntax.recursive_result_type + ">(); ";
  before +=
      start_variadic_arguments(out, syntax) + (returns ? "return " : "") + execute + "[&]()" + tail;
  if (!copies.empty()) {
    before += "{ return [&](" + join(copies, ", ") + ")" + tail;
    after = "(" + join(copied, ", ") + "); }";
  }
  if (syntax.is_main || out.unit.text(syntax.body.first) == "try") {
    before += "{ ";
    after.insert(0, syntax.is_main ? " return 0; }" : " }");
  }
  after += arguments + (syntax.is_noreturn ? "); __builtin_trap(); }" : "); }");
  out.edits.wrap(syntax.body, before, after);
  keep_moving(out, syntax.moved_names);
}

} // namespace

void rewrite(Rewriter& out, const Woven& woven, const BodySyntax& syntax) {
  const Parameters shown = show_parameters(out, syntax, needs_of(woven.point.instances));
  if (syntax.is_in_place)
    leave_in_place(out, woven, syntax, shown);
  else
    move_into_lambda(out, woven, syntax, shown);
}

void rewrite(Rewriter& out, const Woven& woven, const LoopSyntax& syntax,
             const std::optional<Digests>& digests) {
  std::string opening = "{ " + hoist(out, syntax.context_uses, syntax.keyword), guard, closing;
  if (!syntax.returns.empty()) {
    guard = "if (weave_exit) return; ";
    closing = guard;
    // Otherwise a loop around this one has declared the exit, and passes it on.
    if (out.hoisted.insert(syntax.returns.front().first).second) {
      opening += "weave_::Exit<" + syntax.result_type + "> weave_exit; ";
      const auto diverted = out.diverted_returns.find(syntax.returns.front().first);
      closing =
          diverted == out.diverted_returns.end() ? "if (weave_exit) return weave_exit.take(); "
          : diverted->second.has_result ? "if (weave_exit) " + diverted_return("weave_exit.take()")
                                        : "if (weave_exit) goto weave_leave; ";
      for (const Span statement : syntax.returns) {
        out.hoisted.insert(statement.first);
        out.diverted_returns.erase(statement.first);
        out.edits.wrap(statement, "return weave_exit.fill([&]() -> " + syntax.result_type + " { ",
                       "; })");
      }
    }
    keep_moving(out, syntax.moved_names);
  }

  std::vector<std::string> captures = syntax.captures;
  captures.insert(captures.begin(), "&");
  out.edits.replace(syntax.keyword, opening);
  out.edits.replace(syntax.keyword + 1, "");
  out.edits.erase(syntax.declaration);
  out.moved.emplace_back(syntax.declaration, woven.point.place);
  out.edits.replace(syntax.declaration.last + 1, "auto&& weave_range =");
  // Advice may proceed in several places, and GCC vectorises only some inlined copies of a loop.
  out.edits.replace(syntax.closing_parenthesis,
                    "; weave_::loop<" + woven.choice.site() + ">(" + woven.that(syntax.has_this) +
                        ", weave_range, [" + join(captures, ", ") +
                        "](decltype((weave_range)) weave_part) __attribute__((noinline)) { " +
                        guard + "for (" + out.unit.spelling(syntax.declaration) + " : weave_part)");
  const bool has_inputs = digests && digests->loop_inputs.contains(syntax.keyword);
  out.edits.wrap({syntax.keyword, syntax.last}, "",
                 " }" + (has_inputs ? ", " + digests->loop_inputs.at(syntax.keyword) : "") + "); " +
                     closing + "}");
}

void finish_bodies(Rewriter& out) {
  for (const auto& [closer, use] : out.default_locations) {
    const bool is_first = llvm::is_contained({"(", "{", ","}, out.unit.text(closer - 1));
    out.edits.wrap(use.span,
                   (is_first ? "" : ", ") + use.earlier_defaults + out.hoisted_location(use), "",
                   Edits::name);
  }
  for (const auto& [keyword, exit] : out.diverted_returns) {
    // A value has parentheses of its own, since its operator may be a comma.
    const bool is_list = out.unit.text(keyword + 1) == "{";
    const std::string statement =
        exit.has_result ? diverted_return(is_list ? "@" : "(@)") : "{ @; goto weave_leave; }";
    const auto [before, after] = llvm::StringRef(statement).split('@');
    out.edits.replace(keyword, before.str());
    out.edits.replace(exit.statement.last, after.str());
  }
}

} // namespace hpcweave::weaver
