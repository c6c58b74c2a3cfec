#include "weaver/front/digest/arrays.hpp"

#include "weaver/front/digest/iterators.hpp"

namespace hpcweave::weaver::digest {

using namespace clang;

namespace {

/// The contiguous container that `call` asks for something: `v.f()`, `v[i]` or `std::f(v)`.
const Expr* container_asked(const CallExpr& call) {
  const FunctionDecl* callee = call.getDirectCallee();
  if (!callee || !is_standard(*callee)) return nullptr;
  // The algorithms on ranges are objects, which come first.
  const unsigned first = callee->getOverloadedOperator() == OO_Call;
  const Expr* object = call.getNumArgs() > first ? call.getArg(first) : nullptr;
  if (const auto* member = dyn_cast<CXXMemberCallExpr>(&call))
    object = member->getImplicitObjectArgument();
  if (!object) return nullptr;
  const QualType type =
      object->getType()->isPointerType() ? object->getType()->getPointeeType() : object->getType();
  const bool is_contiguous =
      type->isConstantArrayType() ||
      is_standard(type->getAsCXXRecordDecl(),
                  {"vector", "array", "span", "valarray", "basic_string", "basic_string_view"});
  return is_contiguous ? object : nullptr;
}

class ArrayLister {
public:
  ArrayLister(const Source& source, const Pointers& pointers)
      : source_(source), pointers_(pointers) {}

  void visit(const Decl& owner, const Stmt& code, Caller caller) {
    const auto* function = dyn_cast<FunctionDecl>(&owner);
    is_in_template_ = function && function->isTemplateInstantiation();
    // A call from another unit is slow already, and its caller may come away with a pointer.
    serves_other_units_ = (caller == Caller::serial_code || caller == Caller::other_unit) &&
                          function && is_called_from_other_units(*function) &&
                          !function->getReturnType()->isArithmeticType();
    is_in_kernel_ = caller >= Caller::other_unit && !serves_other_units_;
    may_be_in_kernel_ = caller >= Caller::other_unit;
    if (const auto* allocation = dyn_cast<CXXNewExpr>(&code)) visit_new(*allocation);
    if (const auto* deletion = dyn_cast<CXXDeleteExpr>(&code)) visit_delete(*deletion);
    if (const auto* call = dyn_cast<CallExpr>(&code)) visit_call(*call);
    if (const auto* conversion = dyn_cast<CastExpr>(&code)) visit_cast(*conversion);
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(&code))
      subscripted_.insert(element->getBase());
    if (const auto* address = dyn_cast<UnaryOperator>(&code))
      if (address->getOpcode() == UO_AddrOf)
        visit_address_of(*address->getSubExpr()->IgnoreParens());
  }

  Listed add_to(Digests& digests) const {
    for (const auto& [key, after] : wraps_)
      if (!in_kernels_.contains(key.first)) digests.wraps.push_back({key.first, key.second, after});
    return found_;
  }

private:
  /// This unit does not know which pointers the others index.
  bool matters(QualType element) const {
    return (serves_other_units_ && !source_.ast.getBaseElementType(element)->isCharType()) ||
           pointers_.indexed.contains(indexing_key(element)) ||
           pointers_.indexed.contains(indexing_key(source_.ast.getBaseElementType(element)));
  }

  std::optional<Span> span_of(const Expr& code) const {
    const SourceRange range = written_range(code);
    const auto first = source_.find_token(range.getBegin()),
               last = source_.find_token(range.getEnd());
    return first && last ? std::optional(Span{*first, *last}) : std::nullopt;
  }

  void wrap(const Expr& code, const std::string& before, const std::string& after = ")") {
    if (const std::optional<Span> span = span_of(code)) wraps_[{*span, before}] = after;
  }

  void add_view(const Expr& container) {
    const Expr* plain = container.IgnoreParenImpCasts();
    const auto* name = dyn_cast<DeclRefExpr>(plain);
    const std::optional<Span> span = span_of(container);
    if (!span || !plain->isLValue() || (name && name->getDecl()->isImplicit())) return;
    const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    const bool is_local_array = variable && variable->hasLocalStorage() &&
                                (variable->getType()->isArrayType() ||
                                 is_standard(variable->getType()->getAsCXXRecordDecl(), {"array"}));
    if (is_local_array && may_be_in_kernel_) return;
    wrap(container, "weave_::listed_view(");
    if (is_in_kernel_) in_kernels_.insert(*span);
    if (variable) found_.variables.insert(variable);
  }

  /// std::complex is as good as two numbers.
  bool has_members(QualType element) const {
    const CXXRecordDecl* record = source_.ast.getBaseElementType(element)->getAsCXXRecordDecl();
    return record && record->hasDefinition() && !is_standard(record, {"complex"});
  }

  void visit_new(const CXXNewExpr& allocation) {
    if (allocation.isArray() && allocation.getNumPlacementArgs() == 0 &&
        has_members(allocation.getAllocatedType()))
      wrap(allocation, "weave_::listed_instances(");
  }

  void visit_delete(const CXXDeleteExpr& deletion) {
    const QualType type = deletion.getDestroyedType();
    if (!deletion.isArrayForm() && !type.isNull() && !type->isIncompleteType() &&
        deletion.getArgument()->IgnoreParenImpCasts()->getType()->isPointerType() &&
        pointers_.followed.contains(indexing_key(type)))
      wrap(*deletion.getArgument(), "weave_::listed_object(");
  }

  void visit_call(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    if (!callee || !(callee->getIdentifier() || callee->getOverloadedOperator() == OO_Call)) return;
    // The C library keeps no `void*` for a kernel.
    if (callee->isExternC() && !is_users(*callee))
      for (const Expr* argument : call.arguments()) lent_.insert(argument->IgnoreParens());
    if (const Expr* container = container_asked(call)) {
      const QualType iterated = iterated_element(call.getType());
      if (call.getType()->isPointerType()
              ? matters(call.getType()->getPointeeType())
              : !iterated.isNull() && pointers_.indexed.contains(iteration_key(iterated)))
        add_view(*container);
    } else if (is_standard(*callee) && callee->getIdentifier() &&
               llvm::is_contained({"make_unique", "make_shared"}, callee->getName())) {
      const QualType owned = type_arguments(*call.getType()->getAsCXXRecordDecl()).front();
      if (!owned->isIncompleteArrayType()) return;
      if (callee->getName() == "make_unique") {
        if (has_members(owned)) wrap(call, "weave_::listed_instances(");
      } else if (matters(source_.ast.getBaseElementType(owned)) && span_of(*call.getArg(0))) {
        wrap(call, "weave_::listed_shared(");
        wrap(*call.getArg(0), "weave_::counted(");
      }
    }
  }

  void visit_cast(const CastExpr& conversion) {
    const Expr& operand = *conversion.getSubExpr()->IgnoreParens();
    if (!conversion.getType()->isPointerType()) return;
    const QualType element = conversion.getType()->getPointeeType();
    if (conversion.getCastKind() == CK_ArrayToPointerDecay && !subscripted_.contains(&conversion) &&
        matters(element))
      add_array(operand);
    if (isa<ExplicitCastExpr>(conversion) && is_allocation(operand) && has_members(element))
      wrap(conversion, "weave_::listed_instances(");
    // In another instantiation, the same text may be no pointer at all.
    const auto* implicit = dyn_cast<ImplicitCastExpr>(&conversion);
    const bool may_vary = is_in_template_ && implicit && !implicit->isPartOfExplicitCast();
    if (conversion.getCastKind() == CK_BitCast && element->isVoidType() &&
        !lent_.contains(&conversion) && !may_vary)
      add_erased(operand);
  }

  static bool is_allocation(const Expr& code) {
    const auto* call = dyn_cast<CallExpr>(code.IgnoreParenImpCasts());
    const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
    return callee && callee->getReturnType()->isVoidPointerType() && callee->getIdentifier() &&
           callee->getName().contains_insensitive("alloc");
  }

  /// Later conversions keep the type of the expression as it is written.
  void add_erased(const Expr& pointer) {
    const QualType written = pointer.IgnoreParenImpCasts()->getType();
    const QualType type =
        written->isArrayType() ? source_.ast.getArrayDecayedType(written) : written;
    const std::optional<Span> span = span_of(pointer);
    if (!span || !type->isObjectPointerType() || type->getPointeeType()->isIncompleteType()) return;
    wrap(pointer, "weave_::erased(");
    if (is_in_kernel_) in_kernels_.insert(*span);
    found_.erased.push_back(type);
  }

  /// A row stands for the array of rows.
  void add_array(const Expr& array) {
    if (!array.getType()->isConstantArrayType()) return;
    if (const auto* row = dyn_cast<ArraySubscriptExpr>(&array))
      add_array(*row->getBase()->IgnoreParenImpCasts());
    else if (isa<DeclRefExpr, MemberExpr>(array))
      add_view(array);
  }

  void visit_address_of(const Expr& element) {
    if (!matters(element.getType())) return;
    if (const auto* plain = dyn_cast<ArraySubscriptExpr>(&element))
      add_array(*plain->getBase()->IgnoreParenImpCasts());
    // `&*(v.begin() + i)` leads to `v` through the operators' first operands.
    for (const auto* call = dyn_cast<CallExpr>(&element); call;) {
      if (const Expr* container = container_asked(*call)) return add_view(*container);
      if (!isa<CXXOperatorCallExpr>(call) || iterated_element(call->getArg(0)->getType()).isNull())
        return;
      call =
          dyn_cast<CallExpr>(call->getArg(0)->IgnoreImplicit()->IgnoreParens()->IgnoreImplicit());
    }
  }

  const Source& source_;
  const Pointers& pointers_;
  bool is_in_kernel_ = false, may_be_in_kernel_ = false, is_in_template_ = false,
       serves_other_units_ = false;
  llvm::DenseSet<const Expr*> subscripted_, lent_;
  /// What follows, by the span and what goes before it. Instantiations share their text.
  std::map<std::pair<Span, std::string>, std::string> wraps_;
  std::set<Span> in_kernels_;
  Listed found_;
};

/// Whether value-initialising it would set more than its declaration does.
bool starts_without_values(const VarDecl& variable) {
  if (!variable.isLocalVarDecl() || !variable.hasLocalStorage() || variable.isExceptionVariable() ||
      variable.getType()->isVariablyModifiedType())
    return false;
  const auto* construction = dyn_cast_or_null<CXXConstructExpr>(variable.getInit());
  if (!construction) return !variable.hasInit();
  return construction->getNumArgs() == 0 && construction->getParenOrBraceRange().isInvalid() &&
         variable.getInitStyle() == VarDecl::CallInit &&
         !construction->getConstructor()->isUserProvided() &&
         (!variable.getType()->isArrayType() || construction->getConstructor()->isTrivial());
}

/// No jump may pass an initialiser.
bool may_be_jumped_over(const VarDecl& variable, const Stmt* body) {
  const SourceManager& sources = variable.getASTContext().getSourceManager();
  bool found = false;
  for_each_own_statement(body, [&](const Stmt& code) {
    found |= isa<LabelStmt>(code) ||
             (isa<SwitchStmt>(code) &&
              sources.isPointWithin(variable.getLocation(), code.getBeginLoc(), code.getEndLoc()));
  });
  return found;
}

} // namespace

Listed list_arrays(const Source& source, const Program& program, const Pointers& pointers,
                   CallerOf caller_of, Digests& digests) {
  ArrayLister lister(source, pointers);
  for (const auto& [owner, code] : program.code)
    if (is_users(*owner))
      for_each_own_statement(code, [&](const Stmt& statement) {
        lister.visit(*owner, statement, caller_of(*owner, statement));
      });
  return lister.add_to(digests);
}

void initialise(const Source& source, const Program& program,
                llvm::function_ref<bool(const VarDecl&)> is_digested, CallerOf caller_of,
                Digests& digests) {
  std::vector<const VarDecl*> variables;
  for (const auto& [owner, code] : program.code)
    for_each_own_statement(code, [&](const Stmt& statement) {
      if (const auto* declarations = dyn_cast<DeclStmt>(&statement))
        for (const Decl* declaration : declarations->decls())
          if (const auto* variable = dyn_cast<VarDecl>(declaration))
            if (starts_without_values(*variable) && is_users(*variable) && is_digested(*variable) &&
                caller_of(*owner, statement) < Caller::other_unit &&
                !may_be_jumped_over(*variable, code))
              variables.push_back(variable);
    });

  std::map<TokenIndex, std::string> initialisers;
  for (const VarDecl* variable : variables) {
    auto last = source.find_token(variable->getLocation());
    if (!last) continue;
    while (source.unit.text(*last + 1) == "[") last = source.unit.closer_of(*last + 1);
    if (llvm::is_contained({",", ";"}, source.unit.text(*last + 1)))
      initialisers[*last] = variable->getType()->isRecordType()
                                ? " = decltype(" + variable->getName().str() + ")()"
                                : "{}";
  }
  for (const auto& [token, text] : initialisers)
    digests.wraps.push_back({{token, token}, "", text});
}

} // namespace hpcweave::weaver::digest
