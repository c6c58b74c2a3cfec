// Rewrites calls for <hpcweave/weaving/call.hpp> and <hpcweave/weaving/in_place.hpp>.
#include "weaver/output/rewriter.hpp"

#include <llvm/ADT/StringExtras.h>

namespace hpcweave::weaver {
namespace {

using Form = CallSyntax::Form;
using llvm::is_contained;
using llvm::join;

bool is_assignment(llvm::StringRef op) {
  return op.ends_with("=") && !is_contained({"==", "!=", "<=", ">="}, op);
}

void pass(Rewriter& out, Span operand, const std::string& way, const CallSyntax& syntax) {
  if (way == deferred_way)
    out.edits.wrap(operand,
                   std::string("weave_::defer([") + (syntax.is_in_function ? "&" : "") +
                       "]() -> decltype(auto) { return (",
                   "); })", Edits::operand);
  else if (!way.empty())
    out.edits.wrap(operand, way + "{}(", ")", Edits::operand);
}

/// Passes each operand in its way, and returns the lambda's parameters and the callee's
/// arguments.
std::pair<std::string, std::string> pass_operands(Rewriter& out, const Woven& woven,
                                                  const CallSyntax& syntax, std::string& captures) {
  std::string parameters;
  std::vector<std::string> arguments;
  bool any_in_place = false;
  for (const Span operand : syntax.operands) {
    const std::string way = woven.choice.way(operand);
    const std::string name = "weave_arg" + std::to_string(arguments.size());
    if (way == in_place_way) {
      any_in_place = true;
      parameters += ", auto&";
      arguments.push_back(out.unit.spelling(operand));
      out.edits.erase(operand);
      out.edits.replace(operand.first, "0");
      out.moved.emplace_back(operand, woven.point.place);
    } else {
      parameters += ", auto& " + name;
      arguments.push_back(name + ".get()");
      pass(out, operand, way, syntax);
    }
  }
  for (const std::string& value : syntax.defaults) {
    const TokenIndex closer = syntax.whole.last;
    const bool is_first = syntax.operands.empty() && &value == syntax.defaults.data();
    out.edits.wrap({closer, closer}, (is_first ? "" : ", ") + ("weave_::ByObject{}(" + value + ")"),
                   "", Edits::name);
    const std::string name = "weave_arg" + std::to_string(arguments.size());
    parameters += ", auto& " + name;
    arguments.push_back(name + ".get()");
  }
  if (any_in_place && syntax.is_in_function) captures = "&";
  const bool has_list =
      is_contained({Form::function, Form::construction, Form::member, Form::apply}, syntax.form);
  if (has_list && !any_in_place) return {", auto&... weave_args", "weave_args.get()..."};
  return {parameters, join(arguments, ", ")};
}

/// The argument that a default std::source_location would have been outside the lambda.
std::string pass_location(Rewriter& out, const ContextUse& use, std::string& captures) {
  const bool is_hoisted = out.default_locations.erase(use.span.first);
  captures += (captures.empty() ? "weave_here = " : ", weave_here = ") +
              (is_hoisted ? out.hoisted_location(use) : "std::source_location::current()");
  return use.earlier_defaults + "weave_here";
}

std::string call_expression(const CallSyntax& syntax, const std::string& arguments) {
  std::string self = "weave_self.get()";
  switch (syntax.form) {
  case Form::construction:
  case Form::function: return syntax.callee + "(" + arguments + ")";
  case Form::member: return self + "." + syntax.callee + "(" + arguments + ")";
  case Form::arrow: return "weave_::arrow(" + self + ")";
  case Form::conversion: return self;
  case Form::apply: return self + "(" + arguments + ")";
  case Form::subscript: return self + "[" + arguments + "]";
  case Form::prefix: return syntax.callee + " " + self;
  case Form::postfix: return self + syntax.callee;
  case Form::binary: return self + " " + syntax.callee + " " + arguments;
  case Form::literal: return syntax.callee;
  }
  return {};
}

std::string rewrite_member(Rewriter& out, const CallSyntax& syntax) {
  if (!syntax.object) {
    out.edits.erase({syntax.whole.first, syntax.pivot - 1});
    return ", *this)";
  }
  const Span object = *syntax.object;
  if (object.first > syntax.whole.first) out.edits.erase({syntax.whole.first, object.first - 1});
  out.edits.erase({object.last + 1, syntax.pivot - 1});
  out.edits.replace(object.last + 1, ")");
  if (syntax.arrows) {
    out.edits.wrap(object, "*", "", Edits::operand);
    for (int step = 0; step < *syntax.arrows; ++step)
      out.edits.wrap(object, "weave_::arrow(", ")", Edits::operand);
  }
  return ", ";
}

/// Turns the call's own tokens into the rest of `call(that, lambda, first)(others)`. Returns what
/// goes after the lambda, and after the call.
std::pair<std::string, std::string> rewrite_punctuation(Rewriter& out, const CallSyntax& syntax) {
  switch (syntax.form) {
  case Form::function: out.edits.erase({syntax.whole.first, syntax.pivot - 1}); return {")", ""};
  case Form::member: return {rewrite_member(out, syntax), ""};
  case Form::apply: out.edits.replace(syntax.pivot, ")("); return {", ", ""};
  case Form::subscript:
    out.edits.replace(syntax.pivot, ")(");
    out.edits.replace(syntax.whole.last, ")");
    return {", ", ""};
  case Form::prefix:
  case Form::postfix: out.edits.replace(syntax.pivot, ""); return {")(", ")"};
  case Form::construction:
  case Form::arrow:
  case Form::conversion: return {")(", ")"};
  case Form::literal: out.edits.erase(syntax.whole); return {")(", ")"};
  case Form::binary: break;
  }
  if (is_assignment(syntax.callee)) {
    out.edits.replace(syntax.pivot, ") =");
    return {", ", ""};
  }
  const bool left_first = is_contained({"<<", ">>", "&&", "||", ",", "->*"}, syntax.callee);
  out.edits.replace(syntax.pivot, left_first ? ")(" : ",");
  return {left_first ? ", " : ")(", ")"};
}

} // namespace

void rewrite(Rewriter& out, const Woven& woven, const CallSyntax& syntax) {
  std::string captures;
  auto [parameters, arguments] = pass_operands(out, woven, syntax, captures);
  if (syntax.default_location)
    arguments +=
        (arguments.empty() ? "" : ", ") + pass_location(out, *syntax.default_location, captures);
  if (!is_contained({Form::function, Form::construction, Form::literal}, syntax.form))
    parameters.insert(0, ", auto& weave_self");
  const bool is_implicit = syntax.form == Form::arrow || syntax.form == Form::conversion;
  const std::string object_way = syntax.object ? woven.choice.way(*syntax.object) : "";
  if (syntax.object && !is_implicit) pass(out, *syntax.object, object_way, syntax);

  std::string before = "weave_::call<" + woven.choice.site() + ">(" + woven.that(syntax.has_this) +
                       ", [" + captures + "](auto" + parameters + ") -> decltype(auto) { " +
                       join(syntax.usings, "") + "return " + call_expression(syntax, arguments) +
                       "; }";
  if (syntax.form == Form::construction) {
    // The prvalue initialises the object directly.
    out.edits.replace(syntax.pivot, out.unit.text(syntax.pivot).str() + before + ")(");
    out.edits.replace(syntax.whole.last, ")" + out.unit.text(syntax.whole.last).str());
    return;
  }
  const auto [joint, after] = rewrite_punctuation(out, syntax);
  before += joint;
  const bool is_assigned = syntax.form == Form::binary && is_assignment(syntax.callee);
  const bool is_enclosed = is_assigned || syntax.is_noreturn;
  out.edits.wrap(syntax.whole, (is_enclosed ? "(" : "") + before,
                 after + (syntax.is_noreturn ? ", __builtin_trap())"
                          : is_enclosed      ? ")"
                                             : ""),
                 is_implicit ? Edits::implicit_call : Edits::written_call);
  if (is_implicit && !object_way.empty())
    out.edits.wrap(syntax.whole, object_way + "{}(", ")", Edits::implicit_call);
}

void rewrite(Rewriter& out, const Woven& woven, const CallInPlace& form) {
  using Passing = CallInPlace::Passing;
  // What passes has parentheses of its own, since its operator may be a comma.
  const auto passage = [&](const char* name, Passing passing) {
    return std::string("weave_::") + name + "<" + woven.choice.site() + ">::" +
           (passing == Passing::nothing ? "pass()"
            : passing == Passing::value ? "value(("
                                        : "reference((");
  };
  if (form.has_afters && form.result == Passing::nothing)
    out.edits.wrap(form.whole, "(", ", " + passage("AfterCall", form.result) + ")");
  else if (form.has_afters)
    out.edits.wrap(form.whole, passage("AfterCall", form.result), "))");
  if (form.has_befores && form.operand == Passing::nothing)
    out.edits.wrap(form.whole, "(" + passage("BeforeCall", form.operand) + ", ", ")");
  else if (form.has_befores)
    out.edits.wrap(form.last_operand, passage("BeforeCall", form.operand), "))", Edits::operand);
}

} // namespace hpcweave::weaver
