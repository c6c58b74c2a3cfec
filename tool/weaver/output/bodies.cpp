// Rewrites the bodies of functions.
#include "weaver/output/rewriter.hpp"
#include "weaver/text.hpp"

#include <llvm/ADT/StringExtras.h>

namespace hpcweave::weaver {
namespace {

using llvm::join;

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
      copied.push_back("weave_::pass_on<" + parameter.copy_type + ">(" + parameter.name + ")" +
                       dots);
    }
    if (!needs.uses_arguments) continue;
    if (const auto at = parameter.unnamed_at)
      out.edits.wrap({*at, *at}, " " + parameter.name, "", Edits::name);
    types += ", decltype(" + parameter.name + ")" + dots;
    arguments += ", " + parameter.name + dots;
  }
  return shown;
}

/// The body's own copies of its parameters, for a body in place.
std::string declare_copies(const BodySyntax& syntax) {
  std::string originals, copies;
  for (const Parameter& parameter : syntax.parameters) {
    if (parameter.copy_type.empty()) continue;
    const std::string original = "weave_given_" + parameter.name;
    const std::string type = "weave_type_of_" + parameter.name;
    originals += "using " + type + " = " + parameter.copy_type + "; auto& " + original + " = " +
                 parameter.name + "; ";
    copies += "[[maybe_unused]] " + type + " " + parameter.name + "(weave_::pass_on<" + type +
              ">(" + original + ")); ";
  }
  return copies.empty() ? "" : originals + "HPCWEAVE_SHADOW_ON " + copies + "HPCWEAVE_SHADOW_OFF ";
}

bool catches_at(const JoinPoint& point, size_t level) {
  return llvm::any_of(point.instances, [&](const Instance& instance) {
    const llvm::ArrayRef<Step> steps = levels_of(instance.steps, level + 1)[level];
    return !steps.empty() && steps.back().catches;
  });
}

/// The text on either side of a body in place. Each level of steps is a block around the next, and
/// the advice in rounds that ends a level is a loop around that block.
class Surroundings {
public:
  Surroundings(const Woven& woven, const BodySyntax& syntax, const Parameters& shown)
      : point_(woven.point), syntax_(syntax), shown_(shown), site_(woven.choice.site()),
        holds_result_(syntax.returns && !syntax.result_type.empty()) {
    const size_t levels = count_levels(point_.instances);
    for (size_t level = 0; level < levels; ++level) {
      suffix_ = level == 0 ? "" : std::to_string(level);
      enter(level == 0);
      if (level + 1 < levels) repeat(catches_at(point_, level));
    }
    if (const std::string copies = declare_copies(syntax); !copies.empty())
      enclose("{ " + copies, " }");
  }

  /// That of the innermost level.
  std::string label() const { return "weave_leave" + suffix_; }

  std::string opening, closing;

private:
  void enclose(const std::string& before, const std::string& after) {
    opening += before;
    closing.insert(0, after);
  }

  void enter(bool is_outermost) {
    const BodyFacts needs = needs_of(point_.instances);
    const bool shows_this = syntax_.has_this && (needs.uses_that || needs.uses_target);
    const std::string entering = "weave_entering" + suffix_;
    const std::string result = !holds_result_ ? "void"
                               : is_outermost ? syntax_.result_type
                                              : "weave_::ResultOf<decltype(weave_result)>";
    enclose("{ [[maybe_unused]] weave_::Entering<" + site_ +
                (shows_this ? ", decltype(this), " : ", void*, ") + result + shown_.types + "> " +
                entering + "{" + (shows_this ? "this" : "nullptr") + shown_.arguments + "}; ",
            " }");
    if (holds_result_ && is_outermost)
      enclose("weave_::Outcome<" + result + "> weave_result; ", " return weave_result.take();");
    if (syntax_.returns)
      enclose("", " " + label() + ": __attribute__((unused)); " + entering + ".leave(" +
                      (holds_result_ ? "weave_result.claim()" : "nullptr") + ");");
    else if (has_step(point_.instances, Timing::after))
      opening += "weave_::Leaving<decltype(" + entering + ")> weave_leaving{" + entering + "}; ";
    if (has_flow(point_.instances))
      enclose("{ const weave_::Flowing<" + site_ + "> weave_flowing" + suffix_ + "{" + entering +
                  "}; ",
              " }");
  }

  void repeat(bool catches) {
    const std::string entering = "weave_entering" + suffix_, rounds = "weave_rounds" + suffix_;
    opening += "for (weave_::RoundsOf<" + site_ + ", decltype(" + entering + ")> " + rounds + "{" +
               entering + (holds_result_ ? ", &weave_result}; " : ", nullptr}; ") + rounds +
               ".next();) ";
    if (catches) enclose("try ", " catch (...) { " + rounds + ".hold_exception(); }");
    site_ = "weave_::Inside<" + site_ + ">";
  }

  const JoinPoint& point_;
  const BodySyntax& syntax_;
  const Parameters& shown_;
  std::string site_, suffix_;
  bool holds_result_;
};

void leave_in_place(Rewriter& out, const Woven& woven, const BodySyntax& syntax,
                    const Parameters& shown) {
  const Surroundings text(woven, syntax, shown);
  out.edits.wrap(syntax.body, text.opening, text.closing);
  keep_moving(out, syntax.moved_names);
  if (syntax.returns)
    for (const BodySyntax::Return& exit : *syntax.returns)
      out.diverted_returns.emplace(exit.statement.first, Diversion{exit, text.label()});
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
  before += start_variadic_arguments(out, syntax) + (returns ? "return " : "") + execute;
  // g++ calls the lambda's frame `operator()`, so an argument tells a debugger whose body it is.
  const std::string label = "[[maybe_unused]] const char* weave_body_of";
  const std::string signature = string_literal(woven.point.shared_signature);
  if (copies.empty()) {
    before += "[&](" + label + " = " + signature + ")" + tail;
  } else {
    before += "[&]()" + tail + "{ HPCWEAVE_SHADOW_ON return [&](" + label + ", " +
              join(copies, ", ") + ")" + tail + "{ HPCWEAVE_SHADOW_OFF ";
    after = " }(" + signature + ", " + join(copied, ", ") + "); }";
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

std::string Diversion::replacement() const {
  const std::string jump = "goto " + label + "; }";
  if (!has_result) return "{ @; " + jump;
  if (!is_exact) return "{ weave_result.set(@); " + jump;
  return "{ ::new (weave_result.vacate()) weave_::HeldBy<decltype(weave_result)>(@); "
         "weave_result.occupy(); " +
         jump;
}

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

void rewrite(Rewriter& out, const Woven& woven, const BodySyntax& syntax) {
  const Parameters shown = show_parameters(out, syntax, needs_of(woven.point.instances));
  if (syntax.is_in_place)
    leave_in_place(out, woven, syntax, shown);
  else
    move_into_lambda(out, woven, syntax, shown);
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
    std::string statement = exit.replacement();
    if (exit.has_result && out.unit.text(keyword + 1) != "{")
      statement.replace(statement.find('@'), 1, "(@)");
    const auto [before, after] = llvm::StringRef(statement).split('@');
    out.edits.replace(keyword, before.str());
    out.edits.replace(exit.statement.last, after.str());
  }
}

} // namespace hpcweave::weaver
