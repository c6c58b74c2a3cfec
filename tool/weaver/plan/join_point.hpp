/// What the front end hands on: each piece of source that advice applies to, as plain values.
#pragma once

#include "weaver/language/aspects.hpp"
#include "weaver/plan/advice_forms.hpp"
#include "weaver/plan/digests.hpp"
#include "weaver/plan/unit.hpp"

#include <array>
#include <variant>

namespace hpcweave::weaver {

/// One piece of advice at one join point. Its strings are C++ that may use `tjp`.
struct Step {
  /// Null for the step that enters `flow`.
  const Advice* advice = nullptr;
  std::string flow;
  /// What is left to test at run time, if anything.
  std::string condition;
  /// The arguments for the advice's parameters.
  std::vector<std::string> values;
  /// Around advice may run as two steps, the first before the join point and the second after it.
  /// Or it runs in rounds, each up to its next `proceed()`.
  enum class Part { whole, first_half, second_half, rounds } part = Part::whole;
  /// The bytes that a first half leaves for the second, or a round for the next. It may have none,
  /// and leave only the news that it ran.
  std::optional<size_t> carried = {};
  /// For rounds: it proceeds inside a `try`.
  bool catches = false;

  /// A flow is around its join point.
  Timing timing() const;
};

/// Whether the steps only come before and after, and leave the result alone.
bool is_plain(llvm::ArrayRef<Step> steps);
/// Whether they also do not look at `this`, the target or the arguments.
bool is_blind(llvm::ArrayRef<Step> steps);

/// What all the steps at a join point ask of it.
BodyFacts needs_of(llvm::ArrayRef<Step> steps);

/// The steps in groups, of which each but the last ends with one that runs in rounds. There are as
/// many as `count` asks for, so the last ones may be empty.
std::vector<llvm::ArrayRef<Step>> levels_of(llvm::ArrayRef<Step> steps, size_t count = 1);

/// Something that may differ between the instantiations of a template.
struct Column {
  /// Levels of detail: the last that goes by names alone, and the one of last resort.
  static constexpr int by_names = 2, by_labels = 3;

  /// One type, or a pack of them, in words that are valid at the join point.
  std::string types;
  /// What <hpcweave/weaving/instantiation.hpp> writes for it, at each level of detail.
  std::array<std::string, by_labels + 1> descriptions;
  /// The names of the classes that need a label for that, by their closing braces.
  std::map<TokenIndex, std::string> labelled = {};
  bool is_last_resort = false;
};

/// Ways to pass an operand that are not types of <hpcweave/weaving/call.hpp>.
inline constexpr llvm::StringLiteral deferred_way = "deferred";
inline constexpr llvm::StringLiteral in_place_way = "in place";

/// The join point in one instantiation, or in code that is no template.
struct Instance {
  std::string signature;
  /// Outermost first. There may be none, if another instance has some.
  std::vector<Step> steps;
  std::vector<Column> columns;
  /// Calls: the first operand is the object.
  bool has_target = false;
  /// Calls: how each operand is passed, if not simply forwarded.
  std::map<Span, std::string> ways;
};

BodyFacts needs_of(llvm::ArrayRef<Instance> instances);
bool has_step(llvm::ArrayRef<Instance> instances, Timing timing);
bool has_flow(llvm::ArrayRef<Instance> instances);
/// The most levels that the steps of one of them have.
size_t count_levels(llvm::ArrayRef<Instance> instances);

/// Tokens that would name the lambda that they are moved into, instead of their function.
struct ContextUse {
  enum class Kind { function_name, source_location, default_source_location };
  Kind kind;
  /// For a default argument, the bracket that closes the call.
  Span span;
  /// The token whose line it yields.
  TokenIndex located_at;
  /// For a default argument, the defaults before it, each followed by a comma.
  std::string earlier_defaults;

  bool operator==(const ContextUse&) const = default;
};

struct Parameter {
  std::string name;
  /// If it has no name in the source, the token that the name goes before.
  std::optional<TokenIndex> unnamed_at;
  bool is_pack = false;
  /// The type of the body's own copy, if it can have one.
  std::string copy_type;
};

/// The body of a function, constructor or destructor.
struct BodySyntax {
  struct Return {
    /// With its semicolon.
    Span statement;
    /// The function is not void.
    bool has_result;
    /// The operand is an object of the result's class, which needs no conversion.
    bool is_exact = false;
  };

  Span body;
  /// Empty for constructors and destructors, and for a body in place whose result is not held.
  std::string result_type;
  /// The type that `result_type` deduces to, if the function calls itself.
  std::string recursive_result_type;
  /// GNU attributes that the lambda needs as well.
  std::string attributes;
  std::vector<Parameter> parameters;
  std::vector<ContextUse> context_uses;
  /// The names in `return name;` that move, and would not once they are rewritten.
  std::vector<TokenIndex> moved_names;
  /// Each `va_start` as a whole, and its first argument.
  std::vector<std::pair<Span, Span>> va_starts;
  bool has_this = false;
  bool is_main = false;
  bool is_noreturn = false;
  bool is_coroutine = false;
  /// `body` is `= default;`.
  bool is_defaulted = false;
  /// It stays in its function, as <hpcweave/weaving/in_place.hpp> allows.
  bool is_in_place = false;
  /// For such a body, if its after advice follows it as plain code that these must jump to.
  std::optional<std::vector<Return>> returns;
};

/// A call that stays as it is written.
struct CallInPlace {
  enum class Passing { nothing, value, reference };
  Span whole;
  bool has_befores;
  bool has_afters;
  /// The before advice runs when this has been evaluated, or with none, before the whole.
  Span last_operand = {};
  Passing operand = Passing::nothing;
  Passing result = Passing::nothing;

  bool operator==(const CallInPlace&) const = default;
};

/// A use of a variable.
struct AccessSyntax {
  Span whole;
  /// Without subscripts.
  Span name;
  /// For a member, the end of `name`: from the `.` or `->` on, or all of it if it is of `this`.
  std::optional<Span> member;
  bool is_arrow = false;
  /// It is the operand of an assignment, `++` or `--`.
  bool is_assigned = false;
  bool has_this = false;
};

/// A class whose objects list their bases, as in <hpcweave/weaving/heirs.hpp>.
struct Heir {
  TokenIndex closing_brace;
  std::string class_name;
  std::set<std::string> lists;
};

struct CallSyntax {
  enum class Form {
    function,  ///< f(a)
    member,    ///< x.f(a), x->f(a), or f(a) on `this`
    apply,     ///< x(a)
    subscript, ///< x[a]
    prefix,
    postfix,
    binary,
    arrow, ///< `x->`
    conversion,
    construction, ///< The `(a)` or `{a}` that initialises an object.
    literal,      ///< 1_km
  };
  Form form = Form::function;
  Span whole;
  /// The operator, or the opening bracket.
  TokenIndex pivot = 0;
  /// What the lambda calls: a function, a member or an operator.
  std::string callee;
  /// Declarations that show the lambda a callee which its converted operands would not lead to.
  std::set<std::string> usings;
  /// The operand before the pivot. None for a function, or a member of `this`.
  std::optional<Span> object;
  /// How many steps of `->` lead from the object to the target, if it is not the target itself.
  std::optional<int> arrows;
  /// The operands after the pivot, without the `...` of a pack.
  std::vector<Span> operands;
  /// Default arguments that are written out, so that advice sees them.
  std::vector<std::string> defaults;
  std::optional<ContextUse> default_location;
  bool has_this = false;
  bool is_in_function = false;
  bool is_noreturn = false;

  bool has_shape_of(const CallSyntax& other) const {
    return form == other.form && whole == other.whole && callee == other.callee;
  }
};

struct LoopSyntax {
  TokenIndex keyword = 0;
  /// The loop variable; a colon follows it.
  Span declaration;
  TokenIndex closing_parenthesis = 0;
  /// With its semicolon.
  TokenIndex last = 0;
  /// Besides `&`.
  std::vector<std::string> captures;
  std::vector<ContextUse> context_uses;
  /// Without their semicolons.
  std::vector<Span> returns;
  std::vector<TokenIndex> moved_names;
  std::string result_type;
  bool has_this = false;
};

/// A constructor or destructor that has no body in the source.
struct ImplicitMemberSyntax {
  enum Role { default_constructor, copy_constructor, move_constructor, destructor };
  Role role;
  std::string class_name;
  TokenIndex closing_brace;
  /// The opening brace of each constructor that has a body, and whether initialisers precede it.
  std::vector<std::pair<TokenIndex, bool>> written_constructors;
};

struct JoinPoint {
  Pointcut::Kind kind;
  Place place;
  /// For instances that need not be told apart.
  std::string shared_signature;
  std::variant<BodySyntax, LoopSyntax, CallSyntax, CallInPlace, AccessSyntax, ImplicitMemberSyntax>
      syntax;
  std::vector<Instance> instances;
};

struct Exceptions {
  struct Throw {
    Span operand;
    /// The lines of weaving::ThrownType::layouts.
    std::vector<std::string> layouts;
    /// The types of its `members`, each after a comma.
    std::string members;
  };

  bool has_handler = false;
  std::vector<Throw> throws;
};

struct JoinPoints {
  /// In the order of the source.
  std::vector<JoinPoint> points;
  /// Function templates that conditions call: for each name, the classes that it tests for.
  std::map<std::string, std::vector<std::string>> type_tests;
  /// The aspects' own attributes, which a compiler would warn of.
  std::vector<Span> attributes;
  Exceptions exceptions;
  /// Text that ends the woven file, for the link-time half of the safety check.
  std::string safety_summary = {};
  /// If any advice asks for digests.
  std::optional<Digests> digests = {};
  std::vector<Halves> halves = {};
  std::vector<Rounds> rounds = {};
  /// The closing braces of the classes that befriend the aspects.
  std::vector<TokenIndex> open_classes = {};
  std::optional<std::vector<Heir>> heirs = {};
  /// Statements that tell other units of this one's polymorphic classes.
  std::set<std::string> announcements = {};
  bool aspects_follow_source = false;
  /// It has `main`, and calls nothing that only another unit could define.
  bool is_whole_program = false;
};

const char* name_of(Pointcut::Kind join_point_kind);

/// The name of the tag type for the `cflow` whose operand has this spelling.
std::string flow_tag(const std::string& flow);

/// The text of --list-join-points.
std::string list_join_points(const JoinPoints& found, const Aspects& aspects);

} // namespace hpcweave::weaver
