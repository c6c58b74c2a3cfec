#include "weaver/output/render.hpp"

#include "weaver/output/edits.hpp"
#include "weaver/output/layouts.hpp"
#include "weaver/output/sites.hpp"
#include "weaver/text.hpp"

#include <llvm/ADT/STLExtras.h>

namespace hpcweave::weaver {
namespace {

using Form = CallSyntax::Form;
using llvm::is_contained;
using llvm::join;

std::string that(bool has_this) { return has_this ? "this" : "weave_::none()"; }

bool is_assignment(llvm::StringRef op) {
  return op.ends_with("=") && !is_contained({"==", "!=", "<=", ">="}, op);
}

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

class Weaving {
public:
  Weaving(const Unit& unit, const Aspects& aspects, Sites& sites, Diagnostics& diagnostics)
      : unit_(unit), aspects_(aspects), sites_(sites), diagnostics_(diagnostics) {}

  Edits edit(const JoinPoints& found) {
    for (const Span attribute : found.attributes) edits_.erase(attribute);
    for (const auto& [operand, layouts, members] : found.exceptions.throws)
      edits_.wrap(operand, " weave_::thrown<\"" + join(layouts, "\\n") + "\\n\"" + members + ">(",
                  ")", Edits::operand);
    if (found.digests) loop_inputs_ = found.digests->loop_inputs;
    // A call needs to know what the bodies and loops around it have hoisted.
    for (const bool calls : {false, true})
      for (const JoinPoint& point : found.points)
        if (std::holds_alternative<CallSyntax>(point.syntax) == calls) edit(point);

    for (const auto& [closer, use] : default_locations_)
      edits_.wrap(use.span, (is_opener(closer - 1) ? "" : ", ") + use.earlier_defaults + here(use),
                  "", Edits::name);
    for (const auto& entry : classes_) add_lifetime_member(entry.second);
    if (found.digests) add_wraps(*found.digests);
    for (const auto& entry : accesses_) add_access(entry.second);
    for (const Halves& halves : found.halves) separate(halves);
    for (const TokenIndex brace : found.open_classes) befriend_aspects(brace);
    if (found.heirs)
      for (const Heir& heir : *found.heirs) add_heir_member(heir);
    for (const auto& [span, place] : moved_)
      if (edits_.has_wrap_inside(span))
        diagnostics_.error(place, "cannot weave both this join point and another inside '" +
                                      unit_.spelling(span) + "'; give that a name first");
    return std::move(edits_);
  }

private:
  /// The sites of the implicit members of one class.
  struct Lifetime {
    const ImplicitMemberSyntax* syntax = nullptr;
    std::array<std::string, 4> sites;
  };

  /// The join points of one use of a variable, of which `x += 1` has two.
  struct Access {
    const AccessSyntax* syntax = nullptr;
    std::string read = "weave_::Unadvised", write = "weave_::Unadvised";
    bool is_referred_to = false;
    bool uses_that = false;
  };

  void insert_before(TokenIndex token, std::string text) {
    edits_.wrap({token, token}, std::move(text), "");
  }
  void insert_after(TokenIndex token, std::string text) {
    edits_.wrap({token, token}, "", std::move(text));
  }

  void separate(const Halves& halves) {
    if (!halves.has_second()) return;
    insert_after(halves.braces.first, " if constexpr (JoinPoint::runs_first_half) {");
    insert_before(halves.proceed.first, "} ");
    insert_after(halves.proceed.last, " if constexpr (JoinPoint::runs_second_half) {");
    insert_before(halves.braces.last, "} ");
  }

  void befriend_aspects(TokenIndex closing_brace) {
    for (const std::string& name : aspects_.classes)
      insert_before(closing_brace, "friend struct ::" + name + "; ");
  }

  void add_heir_member(const Heir& heir) {
    insert_before(heir.closing_brace, "public: [[no_unique_address]] weave_::Heir<" +
                                          heir.class_name + ", " + join(heir.lists, ", ") +
                                          "> weave_heir{}; ");
  }

  void edit(const JoinPoint& point, const AccessSyntax& syntax, const Choice& choice) {
    Access& access = accesses_[syntax.whole];
    access.syntax = &syntax;
    (point.kind == Pointcut::Kind::set ? access.write : access.read) = choice.site();
    access.is_referred_to = point.kind == Pointcut::Kind::ref;
    access.uses_that |= needs_of(point.instances).uses_that;
  }

  void add_access(const Access& access) {
    const AccessSyntax& syntax = *access.syntax;
    std::string before = "weave_::access<" + access.read + ", " + access.write + ">(" +
                         that(syntax.has_this && access.uses_that) + ", ";
    if (syntax.member) {
      const bool is_own = syntax.member->first == syntax.name.first;
      const std::string name =
          unit_.spelling({syntax.member->first + !is_own, syntax.member->last});
      edits_.erase(*syntax.member);
      edits_.replace(
          syntax.member->last,
          (is_own ? "this" : "") +
              (", [](auto, auto, auto& weave_self) -> auto& { return weave_self." + name + "; }"));
      if (syntax.is_arrow) before += "*";
    }
    if (!syntax.is_assigned)
      edits_.wrap(syntax.whole, "", access.is_referred_to ? ".refer()" : ".get()");
    edits_.wrap(syntax.name, before, ")");
  }

  void edit(const JoinPoint&, const CallInPlace& form, const Choice& choice) {
    using Passing = CallInPlace::Passing;
    // What passes has parentheses of its own, since its operator may be a comma.
    const auto passage = [&](const char* name, Passing passing) {
      return std::string("weave_::") + name + "<" + choice.site() + ">::" +
             (passing == Passing::nothing ? "pass()"
              : passing == Passing::value ? "value(("
                                          : "reference((");
    };
    if (form.has_afters && form.result == Passing::nothing)
      edits_.wrap(form.whole, "(", ", " + passage("AfterCall", form.result) + ")");
    else if (form.has_afters)
      edits_.wrap(form.whole, passage("AfterCall", form.result), "))");
    if (form.has_befores && form.operand == Passing::nothing)
      edits_.wrap(form.whole, "(" + passage("BeforeCall", form.operand) + ", ", ")");
    else if (form.has_befores)
      edits_.wrap(form.last_operand, passage("BeforeCall", form.operand), "))", Edits::operand);
  }

  void edit(const JoinPoint& point) {
    const std::optional<Choice> choice = sites_.declare(point);
    if (!choice)
      return diagnostics_.error(
          point.place, llvm::Twine("cannot weave this ") + name_of(point.kind) +
                           ": advice differs between instantiations that cannot be told apart");
    std::visit([&](const auto& syntax) { edit(point, syntax, *choice); }, point.syntax);
  }

  void add_wraps(const Digests& digests) {
    for (const auto& [span, before, after] : digests.wraps)
      if (llvm::none_of(moved_, [&](const auto& moved) { return moved.first.contains(span); }))
        edits_.wrap(span, before, after, Edits::operand);
  }

  bool is_opener(TokenIndex token) const {
    return is_contained({"(", "{", ","}, unit_.text(token));
  }

  std::string here(const ContextUse& use) const {
    return "weave_here_" + std::to_string(unit_.tokens[use.located_at].line);
  }

  /// Declarations that take the function's name before a lambda can give its own.
  std::string hoist(llvm::ArrayRef<ContextUse> uses, TokenIndex at) {
    std::set<std::string> declarations;
    for (const ContextUse& use : uses) {
      if (!hoisted_.insert(use.span.first).second) continue;
      std::string name;
      if (use.kind == ContextUse::Kind::function_name) {
        const llvm::StringRef predefined = unit_.text(use.span.first);
        name = "weave_" + predefined.trim('_').lower();
        declarations.insert("[[maybe_unused]] constexpr auto& " + name + " = " + predefined.str() +
                            "; ");
      } else {
        name = here(use);
        declarations.insert("\n#line " + std::to_string(unit_.tokens[use.located_at].line) +
                            "\n[[maybe_unused]] constexpr auto " + name +
                            " = std::source_location::current();\n#line " +
                            std::to_string(unit_.tokens[at].line) + "\n");
      }
      if (use.kind == ContextUse::Kind::default_source_location) {
        default_locations_.emplace(use.span.first, use);
      } else {
        edits_.erase(use.span);
        edits_.replace(use.span.first, name);
      }
    }
    return join(declarations, "");
  }

  void keep_moving(llvm::ArrayRef<TokenIndex> names) {
    for (const TokenIndex token : names) {
      const std::string name = unit_.text(token).str();
      edits_.replace(token, "static_cast<decltype(" + name + ")&&>(" + name + ")");
    }
  }

  void edit(const JoinPoint& point, const BodySyntax& syntax, const Choice& choice) {
    const BodyFacts needs = needs_of(point.instances);
    std::string types, arguments;
    std::vector<std::string> copies, copied;
    for (const Parameter& parameter : syntax.parameters) {
      const std::string dots = parameter.is_pack ? "..." : "";
      if (needs.needs_arguments_kept && !parameter.copy_type.empty()) {
        copies.push_back("[[maybe_unused]] " + parameter.copy_type + dots + " " + parameter.name);
        copied.push_back(parameter.name + dots);
      }
      if (!needs.uses_arguments) continue;
      if (const auto at = parameter.unnamed_at)
        edits_.wrap({*at, *at}, " " + parameter.name, "", Edits::name);
      types += ", decltype(" + parameter.name + ")" + dots;
      arguments += ", " + parameter.name + dots;
    }
    if (syntax.is_in_place) {
      const bool shows_this = syntax.has_this && (needs.uses_that || needs.uses_target);
      std::string opening = "{ [[maybe_unused]] weave_::Entering<" + choice.site() +
                            (shows_this ? ", decltype(this)" : ", void*") + types +
                            "> weave_entering{" + (shows_this ? "this" : "nullptr") + arguments +
                            "}; ";
      if (has_step(point.instances, Timing::after))
        opening += "weave_::Leaving<decltype(weave_entering)> weave_leaving{weave_entering}; ";
      return edits_.wrap(syntax.body, opening, " }");
    }
    const std::string execute =
        "weave_::execute<" + choice.site() + types + ">(" + that(syntax.has_this) + ", ";
    if (syntax.is_defaulted) {
      edits_.erase(syntax.body);
      return edits_.replace(syntax.body.first, "{ " + execute + "[] {}); }");
    }
    if (syntax.is_coroutine)
      return edits_.wrap(syntax.body, "{ " + execute + "[] {}" + arguments + "); ", " }");

    const bool returns = !syntax.result_type.empty() && !syntax.is_noreturn;
    const std::string tail =
        syntax.attributes + (syntax.result_type.empty() ? " " : " -> " + syntax.result_type + " ");
    std::string before = "{ " + hoist(syntax.context_uses, syntax.body.first), after;
    if (!syntax.recursive_result_type.empty())
      before +=
          "if (false) return weave_::unreachable_result<" + syntax.recursive_result_type + ">(); ";
    before +=
        start_variadic_arguments(syntax) + (returns ? "return " : "") + execute + "[&]()" + tail;
    if (!copies.empty()) {
      before += "{ return [&](" + join(copies, ", ") + ")" + tail;
      after = "(" + join(copied, ", ") + "); }";
    }
    if (syntax.is_main || unit_.text(syntax.body.first) == "try") {
      before += "{ ";
      after.insert(0, syntax.is_main ? " return 0; }" : " }");
    }
    after += arguments + (syntax.is_noreturn ? "); __builtin_trap(); }" : "); }");
    edits_.wrap(syntax.body, before, after);
    keep_moving(syntax.moved_names);
  }

  /// A lambda cannot start its function's variable arguments, so it copies them.
  std::string start_variadic_arguments(const BodySyntax& syntax) {
    if (syntax.va_starts.empty()) return "";
    for (const auto& [whole, list] : syntax.va_starts) {
      edits_.replace(whole.first, "__builtin_va_copy");
      edits_.erase({list.last + 1, whole.last});
      edits_.replace(whole.last, ", weave_list)");
    }
    return "__builtin_va_list weave_list; __builtin_va_start(weave_list, " +
           syntax.parameters.back().name + "); ";
  }

  void edit(const JoinPoint& point, const LoopSyntax& syntax, const Choice& choice) {
    std::string opening = "{ " + hoist(syntax.context_uses, syntax.keyword), guard, closing;
    if (!syntax.returns.empty()) {
      guard = "if (weave_exit) return; ";
      closing = guard;
      // Otherwise a loop around this one has declared the exit, and passes it on.
      if (hoisted_.insert(syntax.returns.front().first).second) {
        opening += "weave_::Exit<" + syntax.result_type + "> weave_exit; ";
        closing = "if (weave_exit) return weave_exit.take(); ";
        for (const Span statement : syntax.returns) {
          hoisted_.insert(statement.first);
          edits_.wrap(statement, "return weave_exit.fill([&]() -> " + syntax.result_type + " { ",
                      "; })");
        }
      }
      keep_moving(syntax.moved_names);
    }

    std::vector<std::string> captures = syntax.captures;
    captures.insert(captures.begin(), "&");
    edits_.replace(syntax.keyword, opening);
    edits_.replace(syntax.keyword + 1, "");
    edits_.erase(syntax.declaration);
    moved_.emplace_back(syntax.declaration, point.place);
    edits_.replace(syntax.declaration.last + 1, "auto&& weave_range =");
    // Advice may proceed in several places, and GCC vectorises only some inlined copies of a loop.
    edits_.replace(syntax.closing_parenthesis,
                   "; weave_::loop<" + choice.site() + ">(" +
                       that(syntax.has_this && needs_of(point.instances).uses_that) +
                       ", weave_range, [" + join(captures, ", ") +
                       "](decltype((weave_range)) weave_part) __attribute__((noinline)) { " +
                       guard + "for (" + unit_.spelling(syntax.declaration) + " : weave_part)");
    const auto inputs = loop_inputs_.find(syntax.keyword);
    edits_.wrap({syntax.keyword, syntax.last}, "",
                " }" + (inputs == loop_inputs_.end() ? "" : ", " + inputs->second) + "); " +
                    closing + "}");
  }

  void edit(const JoinPoint&, const ImplicitMemberSyntax& syntax, const Choice& choice) {
    Lifetime& lifetime = classes_[syntax.closing_brace];
    lifetime.syntax = &syntax;
    lifetime.sites[syntax.role] = choice.site();
  }

  void add_lifetime_member(const Lifetime& lifetime) {
    const ImplicitMemberSyntax& syntax = *lifetime.syntax;
    std::string member = "public: [[no_unique_address]] weave_::Lifetime<" + syntax.class_name;
    for (const std::string& site : lifetime.sites)
      member += ", " + (site.empty() ? "weave_::Unadvised" : site);
    const bool advises_default = !lifetime.sites[ImplicitMemberSyntax::default_constructor].empty();
    member += advises_default ? "> weave_lifetime{this}; " : "> weave_lifetime{}; ";
    edits_.wrap({syntax.closing_brace, syntax.closing_brace}, member, "");
    if (!advises_default) return;
    for (const auto& [brace, has_initialisers] : syntax.written_constructors)
      edits_.wrap({brace - 1, brace - 1}, "",
                  has_initialisers ? ", weave_lifetime()" : " : weave_lifetime()", Edits::operand);
  }

  /// Passes each operand in its way, and returns the lambda's parameters and the callee's
  /// arguments.
  std::pair<std::string, std::string> pass_operands(const JoinPoint& point,
                                                    const CallSyntax& syntax, const Choice& choice,
                                                    std::string& captures) {
    std::string parameters;
    std::vector<std::string> arguments;
    bool any_in_place = false;
    for (const Span operand : syntax.operands) {
      const std::string way = choice.way(operand);
      const std::string name = "weave_arg" + std::to_string(arguments.size());
      if (way == in_place_way) {
        any_in_place = true;
        parameters += ", auto&";
        arguments.push_back(unit_.spelling(operand));
        edits_.erase(operand);
        edits_.replace(operand.first, "0");
        moved_.emplace_back(operand, point.place);
      } else {
        parameters += ", auto& " + name;
        arguments.push_back(name + ".get()");
        pass(operand, way, syntax);
      }
    }
    for (const std::string& value : syntax.defaults) {
      const TokenIndex closer = syntax.whole.last;
      const bool is_first = syntax.operands.empty() && &value == syntax.defaults.data();
      edits_.wrap({closer, closer}, (is_first ? "" : ", ") + ("weave_::ByObject{}(" + value + ")"),
                  "", Edits::name);
      parameters += ", auto&";
    }
    if (any_in_place && syntax.is_in_function) captures = "&";
    const bool has_list =
        is_contained({Form::function, Form::construction, Form::member, Form::apply}, syntax.form);
    if (has_list && !any_in_place) return {", auto&... weave_args", "weave_args.get()..."};
    return {parameters, join(arguments, ", ")};
  }

  void pass(Span operand, const std::string& way, const CallSyntax& syntax) {
    if (way == deferred_way)
      edits_.wrap(operand,
                  std::string("weave_::defer([") + (syntax.is_in_function ? "&" : "") +
                      "]() -> decltype(auto) { return (",
                  "); })", Edits::operand);
    else if (!way.empty())
      edits_.wrap(operand, way + "{}(", ")", Edits::operand);
  }

  /// The argument that a default std::source_location would have been outside the lambda.
  std::string pass_location(const ContextUse& use, std::string& captures) {
    const bool is_hoisted = default_locations_.erase(use.span.first);
    captures += (captures.empty() ? "weave_here = " : ", weave_here = ") +
                (is_hoisted ? here(use) : "std::source_location::current()");
    return use.earlier_defaults + "weave_here";
  }

  static std::string call_expression(const CallSyntax& syntax, const std::string& arguments) {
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

  void edit(const JoinPoint& point, const CallSyntax& syntax, const Choice& choice) {
    std::string captures;
    auto [parameters, arguments] = pass_operands(point, syntax, choice, captures);
    if (syntax.default_location)
      arguments +=
          (arguments.empty() ? "" : ", ") + pass_location(*syntax.default_location, captures);
    if (!is_contained({Form::function, Form::construction, Form::literal}, syntax.form))
      parameters.insert(0, ", auto& weave_self");
    const bool is_implicit = syntax.form == Form::arrow || syntax.form == Form::conversion;
    const std::string object_way = syntax.object ? choice.way(*syntax.object) : "";
    if (syntax.object && !is_implicit) pass(*syntax.object, object_way, syntax);

    std::string before = "weave_::call<" + choice.site() + ">(" +
                         that(syntax.has_this && needs_of(point.instances).uses_that) + ", [" +
                         captures + "](auto" + parameters + ") -> decltype(auto) { return " +
                         call_expression(syntax, arguments) + "; }";
    if (syntax.form == Form::construction) {
      // The prvalue initialises the object directly.
      edits_.replace(syntax.pivot, unit_.text(syntax.pivot).str() + before + ")(");
      edits_.replace(syntax.whole.last, ")" + unit_.text(syntax.whole.last).str());
      return;
    }
    const auto [joint, after] = rewrite_punctuation(syntax);
    before += joint;
    const bool is_assigned = syntax.form == Form::binary && is_assignment(syntax.callee);
    const bool is_enclosed = is_assigned || syntax.is_noreturn;
    edits_.wrap(syntax.whole, (is_enclosed ? "(" : "") + before,
                after + (syntax.is_noreturn ? ", __builtin_trap())"
                         : is_enclosed      ? ")"
                                            : ""),
                is_implicit ? Edits::implicit_call : Edits::written_call);
    if (is_implicit && !object_way.empty())
      edits_.wrap(syntax.whole, object_way + "{}(", ")", Edits::implicit_call);
  }

  /// Turns the call's own tokens into the rest of `call(that, lambda, first)(others)`. Returns what
  /// goes after the lambda, and after the call.
  std::pair<std::string, std::string> rewrite_punctuation(const CallSyntax& syntax) {
    switch (syntax.form) {
    case Form::function: edits_.erase({syntax.whole.first, syntax.pivot - 1}); return {")", ""};
    case Form::member: return {rewrite_member(syntax), ""};
    case Form::apply: edits_.replace(syntax.pivot, ")("); return {", ", ""};
    case Form::subscript:
      edits_.replace(syntax.pivot, ")(");
      edits_.replace(syntax.whole.last, ")");
      return {", ", ""};
    case Form::prefix:
    case Form::postfix: edits_.replace(syntax.pivot, ""); return {")(", ")"};
    case Form::construction:
    case Form::arrow:
    case Form::conversion: return {")(", ")"};
    case Form::literal: edits_.erase(syntax.whole); return {")(", ")"};
    case Form::binary: break;
    }
    if (is_assignment(syntax.callee)) {
      edits_.replace(syntax.pivot, ") =");
      return {", ", ""};
    }
    const bool left_first = is_contained({"<<", ">>", "&&", "||", ",", "->*"}, syntax.callee);
    edits_.replace(syntax.pivot, left_first ? ")(" : ",");
    return {left_first ? ", " : ")(", ")"};
  }

  std::string rewrite_member(const CallSyntax& syntax) {
    if (!syntax.object) {
      edits_.erase({syntax.whole.first, syntax.pivot - 1});
      return ", *this)";
    }
    const Span object = *syntax.object;
    if (object.first > syntax.whole.first) edits_.erase({syntax.whole.first, object.first - 1});
    edits_.erase({object.last + 1, syntax.pivot - 1});
    edits_.replace(object.last + 1, ")");
    if (syntax.arrows) {
      edits_.wrap(object, "*", "", Edits::operand);
      for (int step = 0; step < *syntax.arrows; ++step)
        edits_.wrap(object, "weave_::arrow(", ")", Edits::operand);
    }
    return ", ";
  }

  const Unit& unit_;
  const Aspects& aspects_;
  Sites& sites_;
  Diagnostics& diagnostics_;
  Edits edits_;
  /// Tokens that an enclosing body or loop has dealt with.
  std::set<TokenIndex> hoisted_;
  /// By the bracket that closes the call, until that call is woven itself.
  std::map<TokenIndex, ContextUse> default_locations_;
  std::map<TokenIndex, Lifetime> classes_;
  std::map<TokenIndex, std::string> loop_inputs_;
  std::map<Span, Access> accesses_;
  /// Tokens that were copied elsewhere without their edits.
  std::vector<std::pair<Span, Place>> moved_;
};

} // namespace

std::string render(const Unit& unit, const Aspects& aspects, const JoinPoints& found,
                   Diagnostics& diagnostics) {
  Sites sites(aspects, found);
  const Edits edits = Weaving(unit, aspects, sites, diagnostics).edit(found);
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
  return text + found.safety_summary;
}

} // namespace hpcweave::weaver
