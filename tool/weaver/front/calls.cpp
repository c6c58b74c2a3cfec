// The syntax of call join points, and the way in which each operand is passed.
#include "weaver/front/columns.hpp"
#include "weaver/front/copies.hpp"
#include "weaver/front/defaults.hpp"
#include "weaver/front/spelling.hpp"
#include "weaver/front/syntax.hpp"

#include <llvm/ADT/StringExtras.h>

namespace hpcweave::weaver {

using namespace clang;
using Form = CallSyntax::Form;

namespace {

/// An argument with the type of its parameter, which is null for the object of a member.
struct Operand {
  const Expr* expression;
  QualType parameter;
};

/// The parts of one occurrence of a call.
class CallReader {
public:
  CallReader(const Source& source, const Occurrence& occurrence, const BodyFacts& needs)
      : source_(source), occurrence_(occurrence), needs_(needs) {
    const Stmt& call = *occurrence.statement;
    if (const auto* construction = dyn_cast<CXXConstructExpr>(&call))
      add_arguments({construction->getArgs(), construction->getNumArgs()},
                    construction->getConstructor()->getType());
    else if (const auto* written = dyn_cast<CXXOperatorCallExpr>(&call))
      add_operator_operands(*written);
    else if (const auto* plain = dyn_cast<CallExpr>(&call))
      add_arguments({plain->getArgs(), plain->getNumArgs()}, callee_type(*plain));
    else
      add_builtin_operands(call);
    if (occurrence.rewritten && occurrence.rewritten->isReversed()) std::ranges::reverse(operands_);
  }

  std::map<Span, std::string> ways() const {
    std::map<Span, std::string> ways;
    std::set<Span> mixed;
    for (const Operand& operand : operands_) {
      const std::string way = way_of(operand);
      const Span span = span_of(*operand.expression);
      // The elements of a pack share their text.
      if (ways.emplace(span, way).first->second != way) mixed.insert(span);
    }
    if (is_implicit_conversion(occurrence_.statement)) {
      const auto& call = *cast<CXXMemberCallExpr>(occurrence_.statement);
      const QualType result = call.getMethodDecl()->getReturnType();
      auto type = spell_here(result);
      if (!type) type = spell_through_parameters(result, *occurrence_.owner, call.getBeginLoc());
      if (!type) throw LeftAlone{"converts to a type that has no name here"};
      ways[span_of(call)] = "Converting<" + *type + ">";
    }
    std::erase_if(ways,
                  [&](const auto& it) { return it.second.empty() || mixed.contains(it.first); });
    return ways;
  }

  /// Without the operands that follow the pivot.
  CallSyntax shape() const {
    const Stmt& call = *occurrence_.statement;
    CallSyntax syntax;
    syntax.whole = span_of(occurrence_.rewritten ? *occurrence_.rewritten : call);
    syntax.pivot = syntax.whole.last;
    if (const auto* construction = dyn_cast<CXXConstructExpr>(&call)) {
      read_construction(*construction, syntax);
    } else if (is_implicit_call(&call)) {
      syntax.form = is_implicit_conversion(&call) ? Form::conversion : Form::arrow;
      syntax.object = syntax.whole;
    } else if (isa<UserDefinedLiteral>(call)) {
      syntax.form = Form::literal;
      syntax.callee = source_.unit.spelling(syntax.whole);
    } else if (const auto* written = dyn_cast<CXXOperatorCallExpr>(&call)) {
      read_operator(*written, syntax);
    } else if (const auto* named = dyn_cast<CallExpr>(&call)) {
      read_named_call(*named, syntax);
    } else {
      read_builtin_operator(*cast<Expr>(&call), syntax);
    }
    return syntax;
  }

  std::vector<Span> operand_spans() const {
    std::vector<Span> spans;
    if (isa<UserDefinedLiteral>(occurrence_.statement)) return spans;
    for (const Operand& operand : operands_) spans.push_back(span_of(*operand.expression));
    return spans;
  }

  /// The default arguments, up to the first that is not a plain constant.
  std::vector<std::string> constant_defaults() const {
    std::vector<std::string> texts;
    for (const Expr* argument : defaults_) {
      const auto text = spell_constant(source_, *argument);
      if (!text) break;
      texts.push_back(*text);
    }
    return texts;
  }

  /// Those after the first `written` are made inside the woven call, and so end with it.
  bool result_may_outlive_a_default(size_t written) const {
    const FunctionDecl* callee = occurrence_.function;
    if (!callee) return false;
    const QualType result = isa<CXXConstructorDecl>(callee)
                                ? cast<Expr>(occurrence_.statement)->getType()
                                : callee->getReturnType();
    return llvm::any_of(llvm::drop_begin(defaults_, written), [&](const Expr* argument) {
      return may_refer_to_default(source_.ast, result, *argument);
    });
  }

private:
  static QualType callee_type(const CallExpr& call) {
    if (const FunctionDecl* callee = call.getDirectCallee()) return callee->getType();
    const QualType type = call.getCallee()->getType();
    if (type->isSpecificBuiltinType(BuiltinType::BoundMember))
      return Expr::findBoundMemberType(call.getCallee());
    return type->isPointerType() ? type->getPointeeType() : type;
  }

  void add_arguments(llvm::ArrayRef<const Expr*> arguments, QualType function) {
    const auto* type = function.isNull() ? nullptr : function->getAs<FunctionProtoType>();
    for (const auto [index, argument] : llvm::enumerate(arguments)) {
      if (argument->isDefaultArgument())
        defaults_.push_back(argument);
      else if (!isa<UserDefinedLiteral>(occurrence_.statement))
        operands_.push_back({argument, type && index < type->getNumParams()
                                           ? type->getParamType(index)
                                           : argument->getType()});
    }
  }

  void add_operator_operands(const CXXOperatorCallExpr& call) {
    llvm::ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
    if (call.getOperator() == OO_PlusPlus || call.getOperator() == OO_MinusMinus)
      arguments = arguments.take_front();
    if (llvm::isa_and_nonnull<CXXMethodDecl>(call.getDirectCallee())) {
      operands_.push_back({arguments.front(), {}});
      arguments = arguments.drop_front();
    }
    add_arguments(arguments, callee_type(call));
  }

  void add_builtin_operands(const Stmt& operation) {
    if (const auto* binary = dyn_cast<BinaryOperator>(&operation); binary && binary->isLogicalOp())
      throw Unweavable{"in another instantiation the operator is built in, and short-circuits"};
    for (const Stmt* child : operation.children()) {
      const auto* operand = cast<Expr>(child);
      if (operand->getType()->isVoidType()) throw Unweavable{"an operand is void"};
      operands_.push_back({operand, operand->isPRValue() ? operand->getType() : QualType()});
    }
  }

  Span span_of(const Stmt& code) const { return source_.span(written_range(code)); }

  std::optional<std::string> spell_here(QualType type) const {
    return spell(source_.ast, type, occurrence_.owner, occurrence_.statement->getBeginLoc());
  }

  /// Whether the operand means nothing, or something else, without its parameter.
  bool needs_its_parameter(const Operand& operand) const {
    const Span span = span_of(*operand.expression);
    if (source_.unit.text(span.first) == "{") return true;
    const Expr* written = as_written(operand.expression)->IgnoreParens();
    if (const auto* address = dyn_cast<UnaryOperator>(written);
        address && address->getOpcode() == UO_AddrOf)
      written = address->getSubExpr()->IgnoreParens();
    if (const auto* name = dyn_cast<DeclRefExpr>(written))
      if (const auto* function = dyn_cast<FunctionDecl>(name->getDecl()))
        return name->hadMultipleCandidates() || function->getPrimaryTemplate();
    bool is_needed = false;
    for (const Stmt* step = operand.expression; step && step != as_written(operand.expression);
         step = step->children().empty() ? nullptr : *step->child_begin()) {
      const auto* conversion = dyn_cast<CastExpr>(step);
      const auto* construction = dyn_cast<CXXConstructExpr>(step);
      is_needed |=
          conversion && !written->getType()->isNullPtrType() &&
          llvm::is_contained({CK_NullToPointer, CK_NullToMemberPointer}, conversion->getCastKind());
      is_needed |= construction && construction->getConstructor()->isConsteval();
    }
    return is_needed;
  }

  /// Compilers warn of a conversion that could change a value, unless they can see the value.
  bool is_plain_constant(const Expr& written) const {
    const auto* function = dyn_cast<FunctionDecl>(occurrence_.owner);
    return function && !function->isTemplateInstantiation() &&
           written.getType()->isArithmeticType() && written.isEvaluatable(source_.ast);
  }

  std::string way_of(const Operand& operand) const {
    if (operand.parameter.isNull()) return "";
    const Expr& written = *as_written(operand.expression);
    const QualType parameter = operand.parameter->isReferenceType()
                                   ? operand.parameter
                                   : operand.parameter.getCanonicalType().getUnqualifiedType();
    const QualType value = parameter.getNonReferenceType();
    const bool is_object = parameter->isRecordType();
    const bool is_kept = is_object && needs_.needs_arguments_kept && is_copyable(value);
    const Mobility mobility = is_object ? mobility_of(value) : Mobility::moves;
    const bool is_bound = needs_its_parameter(operand);
    const bool converts = is_bound || !source_.ast.hasSameUnqualifiedType(written.getType(), value);

    if (mobility == Mobility::none && (converts || written.isPRValue())) {
      if (needs_.uses_arguments)
        throw Unweavable{"advice asks for an argument that can be neither copied nor moved"};
      return (converts ? in_place_way : deferred_way).str();
    }
    // A compiler checks a format only where it is a literal.
    if (isa<StringLiteral>(written) && !needs_.uses_arguments && operands_.size() == 1 &&
        occurrence_.function && occurrence_.function->hasAttr<FormatAttr>())
      return in_place_way.str();

    const bool makes_temporary =
        is_object || isa<MaterializeTemporaryExpr>(operand.expression->IgnoreImpCasts()) ||
        isa<MaterializeTemporaryExpr>(operand.expression) || !occurrence_.function;
    if (converts &&
        (is_bound || makes_temporary || needs_.uses_arguments || is_plain_constant(written))) {
      if (const auto type = spell_here(parameter))
        return (is_kept ? "KeptAs<" : "As<") + *type + ">";
      if (needs_.uses_arguments && (is_bound || !parameter->isPointerType()))
        throw Unweavable{"advice asks for an argument whose type has no name here"};
      if (is_bound) return in_place_way.str();
    }
    if (written.getType()->isScalarType() ||
        (converts && parameter->isPointerType() && !written.getType()->isRecordType())) {
      const bool is_unaddressable = written.refersToBitField() || written.refersToVectorElement();
      const bool binds_reference =
          parameter->isReferenceType() ||
          (is_object && written.isGLValue() && !is_loaded(*operand.expression));
      if (!binds_reference || is_unaddressable) return "ByValue";
    }
    if (converts) return "";
    if (parameter->isReferenceType())
      return needs_.uses_arguments && parameter->isLValueReferenceType() && value.isConstQualified()
                 ? "ByConstReference"
                 : "";
    if (is_kept) return "KeptObject";
    // Holding the argument would cost a copy.
    if (mobility != Mobility::moves && !needs_.uses_arguments) return "";
    return mobility == Mobility::none ? "" : "ByObject";
  }

  TokenIndex opening_bracket(TokenIndex closer) const { return source_.unit.opener_of(closer); }

  void read_construction(const CXXConstructExpr& construction, CallSyntax& syntax) const {
    const auto type = spell_here(construction.getType().getUnqualifiedType());
    if (!type) throw Unweavable{"the class has no name here"};
    syntax.form = Form::construction;
    syntax.callee = "::weave_::Same<" + *type + ">";
    syntax.pivot = opening_bracket(syntax.whole.last);
    syntax.whole.first = syntax.pivot;
  }

  void read_operator(const CXXOperatorCallExpr& call, CallSyntax& syntax) const {
    syntax.object = span_of(*operands_.front().expression);
    if (call.getOperator() == OO_Call || call.getOperator() == OO_Subscript) {
      syntax.form = call.getOperator() == OO_Call ? Form::apply : Form::subscript;
      syntax.pivot = syntax.object->last + 1;
      return;
    }
    syntax.pivot = source_.token(call.getOperatorLoc());
    syntax.callee = occurrence_.rewritten ? occurrence_.rewritten->getOpcodeStr()
                                          : getOperatorSpelling(call.getOperator());
    syntax.form = operands_.size() == 2                ? Form::binary
                  : syntax.pivot == syntax.whole.first ? Form::prefix
                                                       : Form::postfix;
    if (!occurrence_.rewritten) return;
    const bool is_reversed = occurrence_.rewritten->isReversed();
    if ((needs_.uses_result && syntax.callee != getOperatorSpelling(call.getOperator())) ||
        (is_reversed && (needs_.uses_arguments || needs_.uses_target)))
      throw Unweavable{"the compiler rewrites this comparison, and advice would see the wrong "
                       "operands or result; advise the operator's execution instead"};
  }

  void read_builtin_operator(const Expr& operation, CallSyntax& syntax) const {
    syntax.object = span_of(*operands_.front().expression);
    const auto* unary = dyn_cast<UnaryOperator>(&operation);
    syntax.form = isa<ArraySubscriptExpr>(operation) ? Form::subscript
                  : !unary                           ? Form::binary
                  : unary->isPostfix()               ? Form::postfix
                                                     : Form::prefix;
    syntax.pivot = syntax.form == Form::prefix ? syntax.whole.first : syntax.object->last + 1;
    syntax.callee = getOperatorSpelling(occurrence_.function->getOverloadedOperator());
  }

  /// After a dependent object, the templates that a qualifier names would need their keyword too.
  std::string qualifier_of(const MemberExpr& member) const {
    const Span span = source_.span(member.getQualifierLoc().getSourceRange());
    const std::string scope = source_.unit.spelling({span.first, span.last - 1});
    if (scope.find('<') == std::string::npos) return scope + "::";
    const bool is_member = !llvm::StringRef(scope).rtrim().ends_with(">");
    return "::weave_::Identity<" + (is_member ? "typename " + scope : scope) + ">::type::";
  }

  void read_named_call(const CallExpr& call, CallSyntax& syntax) const {
    const Unit& unit = source_.unit;
    syntax.pivot = opening_bracket(syntax.whole.last);
    const auto* member = dyn_cast<MemberExpr>(call.getCallee()->IgnoreParenImpCasts());
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.getDirectCallee());
    if (!member || !method || (member->isImplicitAccess() && method->isStatic())) {
      syntax.callee = unit.spelling({syntax.whole.first, syntax.pivot - 1});
      return;
    }

    syntax.form = Form::member;
    // The lambda's object is dependent, so a member template needs its keyword.
    const Span name{source_.token(member->getMemberLoc()), source_.token(member->getEndLoc())};
    if (member->hasQualifier()) syntax.callee = qualifier_of(*member);
    syntax.callee += (member->hasExplicitTemplateArgs() ? "template " : "") + unit.spelling(name);
    if (member->isImplicitAccess()) return;
    const Expr* object = member->getBase()->IgnoreImplicit();
    syntax.object = span_of(*member->getBase());
    if (!member->isArrow()) return;
    for (syntax.arrows = 0; is_implicit_call(object) && !is_implicit_conversion(object);
         ++*syntax.arrows)
      object = cast<CallExpr>(object)->getArg(0)->IgnoreImplicit();
  }

  const Source& source_;
  const Occurrence& occurrence_;
  const BodyFacts& needs_;
  std::vector<Operand> operands_;
  std::vector<const Expr*> defaults_;
};

/// Whether the callee was found through an operand's type, and could be lost when that operand is
/// converted ahead of the call.
bool loses_its_callee(const Occurrence& occurrence, const Instance& instance) {
  const auto* call = dyn_cast_or_null<CallExpr>(occurrence.statement);
  if (!call || !call->usesADL() || !occurrence.function) return false;
  const DeclContext* scope = occurrence.function->getEnclosingNamespaceContext();
  const auto leads_to_it = [&](const ParmVarDecl* parameter) {
    const TagDecl* tag = parameter->getType().getNonReferenceType()->getAsTagDecl();
    return tag && tag->getEnclosingNamespaceContext()->Equals(scope);
  };
  const auto is_converted = [](const auto& way) {
    return way.second.starts_with("As<") || way.second.starts_with("KeptAs<");
  };
  return llvm::any_of(instance.ways, is_converted) &&
         llvm::none_of(occurrence.function->parameters(), leads_to_it);
}

/// One such declaration hides the functions outside, so it takes one for each instantiation.
std::set<std::string> usings_for(Occurrences occurrences, llvm::ArrayRef<Instance> instances) {
  std::set<std::string> usings;
  if (llvm::none_of(llvm::zip(occurrences, instances), [](const auto& it) {
        return loses_its_callee(*std::get<0>(it), std::get<1>(it));
      }))
    return usings;
  for (const Occurrence* it : occurrences)
    if (it->function && it->statement)
      if (const auto name = qualified_name(*it->function, *it->owner, it->statement->getBeginLoc()))
        usings.insert("using " + *name + "; ");
  return usings;
}

} // namespace

CallSyntax call_syntax(const Source& source, Occurrences occurrences,
                       llvm::MutableArrayRef<Instance> instances) {
  const BodyFacts needs = needs_of(instances);
  std::optional<CallSyntax> syntax;
  std::set<Span> operands;
  std::set<std::vector<std::string>> defaults;
  std::vector<std::optional<ContextUse>> locations;
  bool is_noreturn = true, keeps_defaults = false;
  for (const auto& [occurrence, instance] : llvm::zip(occurrences, instances)) {
    if (!occurrence->statement) continue;
    const CallReader reader(source, *occurrence, needs);
    keeps_defaults |= reader.result_may_outlive_a_default(0);
    instance.ways = reader.ways();
    for (const Span operand : reader.operand_spans()) operands.insert(operand);
    defaults.insert(reader.constant_defaults());
    locations.push_back(default_location(source, *occurrence->statement));
    is_noreturn &= occurrence->function && occurrence->function->isNoReturn() &&
                   occurrence->function->getReturnType()->isVoidType();
    if (instance.steps.empty()) continue;

    CallSyntax shape = reader.shape();
    if (syntax && !syntax->has_shape_of(shape))
      throw Unweavable{"it is a different kind of call in different instantiations"};
    if (syntax) shape.arrows = std::max(shape.arrows, syntax->arrows);
    syntax = std::move(shape);
    const auto* method = dyn_cast<CXXMethodDecl>(occurrence->function);
    instance.has_target =
        method && syntax->form != Form::function && syntax->form != Form::construction;
  }

  if (syntax->object) operands.erase(*syntax->object);
  syntax->operands.assign(operands.begin(), operands.end());
  // Another instantiation may need a step more, and a pointer does not mind one.
  if (syntax->arrows && occurrences.size() > 1) ++*syntax->arrows;
  if (llvm::all_equal(locations)) syntax->default_location = locations.front();
  if ((needs.uses_arguments || keeps_defaults) && defaults.size() == 1 && !syntax->default_location)
    syntax->defaults = *defaults.begin();
  for (const Occurrence* it : occurrences)
    if (keeps_defaults && it->statement &&
        CallReader(source, *it, needs).result_may_outlive_a_default(syntax->defaults.size()))
      throw Unweavable{
          "its result may refer to the temporary of a default argument; write that argument out"};
  syntax->has_this = !this_type(*occurrences[0]->owner).isNull();
  syntax->is_in_function = isa<FunctionDecl, FieldDecl>(occurrences[0]->owner);
  syntax->is_noreturn = is_noreturn;
  syntax->usings = usings_for(occurrences, instances);

  std::set<const Decl*> owners;
  for (const Occurrence* occurrence : occurrences) owners.insert(occurrence->owner);
  for (const auto& [occurrence, instance] : llvm::zip(occurrences, instances)) {
    if (syntax->form == Form::conversion && !occurrence->statement)
      instance.ways[syntax->whole] = "Unconverted";
    if (occurrence->statement && owners.size() < occurrences.size())
      add_pack_columns(source, *occurrence, syntax->whole, instance.columns);
    const auto way = syntax->object ? instance.ways.find(*syntax->object) : instance.ways.end();
    if (way != instance.ways.end() && way->second == in_place_way)
      throw Unweavable{"the parameter for its first operand has a type with no name here"};
  }
  return *syntax;
}

} // namespace hpcweave::weaver
