#include "weaver/front/digest/arrays.hpp"

namespace hpcweave::weaver::digest {

using namespace clang;

namespace {

class ArrayLister {
public:
  ArrayLister(const Source& source, const std::set<Key>& indexed)
      : source_(source), indexed_(indexed) {}

  void visit(const Stmt& code, bool is_in_kernel) {
    is_in_kernel_ = is_in_kernel;
    if (const auto* allocation = dyn_cast<CXXNewExpr>(&code)) visit_new(*allocation);
    if (const auto* call = dyn_cast<CallExpr>(&code)) visit_call(*call);
    if (const auto* conversion = dyn_cast<CastExpr>(&code)) visit_cast(*conversion);
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(&code))
      subscripted_.insert(element->getBase());
    if (const auto* address = dyn_cast<UnaryOperator>(&code))
      if (address->getOpcode() == UO_AddrOf)
        visit_address_of(*address->getSubExpr()->IgnoreParens());
  }

  void add_to(Digests& digests) const {
    for (const auto& [key, after] : wraps_)
      if (!views_in_kernels_.contains(key.first))
        digests.wraps.push_back({key.first, key.second, after});
  }

private:
  bool matters(QualType element) const { return indexed_.contains(indexing_key(element)); }

  std::optional<Span> span_of(const Expr& code) const {
    const SourceRange range = written_range(code);
    const auto first = source_.find_token(range.getBegin()),
               last = source_.find_token(range.getEnd());
    return first && last ? std::optional(Span{*first, *last}) : std::nullopt;
  }

  void add_allocation(const Expr& whole, ArrayRef<const Expr*> factors, const std::string& function,
                      const std::string& initialiser = "") {
    if (!span_of(whole) || !llvm::all_of(factors, [&](auto* it) { return span_of(*it); })) return;
    wraps_[{*span_of(whole), "weave_::" + function + "("}] = initialiser + ")";
    for (const Expr* factor : factors) wraps_[{*span_of(*factor), "weave_::factor("}] = ")";
  }

  void add_view(const Expr& container, QualType element) {
    const std::optional<Span> span = span_of(container);
    if (!span || !matters(element) || !container.IgnoreParenImpCasts()->isLValue()) return;
    wraps_[{*span, "weave_::listed_view("}] = ")";
    if (is_in_kernel_) views_in_kernels_.insert(*span);
  }

  void visit_new(const CXXNewExpr& allocation) {
    const Expr* count = allocation.getArraySize().value_or(nullptr);
    if (!count || allocation.getNumPlacementArgs() > 0 || !matters(allocation.getAllocatedType()) ||
        allocation.getInitializationStyle() == CXXNewInitializationStyle::Braces ||
        !allocation.getAllocatedType().isTriviallyCopyableType(source_.ast))
      return;
    const bool has_values = allocation.getInitializationStyle() != CXXNewInitializationStyle::None;
    add_allocation(allocation, count, "listed_elements", has_values ? "" : "()");
  }

  void visit_call(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    if (!callee || !callee->getIdentifier() || !is_standard(*callee)) return;
    if (const auto* member = dyn_cast<CXXMemberCallExpr>(&call)) {
      const Expr& object = *member->getImplicitObjectArgument();
      if (callee->getName() == "data" && !object.getType()->isPointerType())
        add_view(object, call.getType()->getPointeeType());
    } else if (llvm::is_contained({"make_unique", "make_shared"}, callee->getName())) {
      const QualType owned = type_arguments(*call.getType()->getAsCXXRecordDecl()).front();
      if (owned->isIncompleteArrayType() && matters(source_.ast.getBaseElementType(owned)))
        add_allocation(call, call.getArg(0), "listed_elements");
    }
  }

  void visit_cast(const CastExpr& conversion) {
    const Expr& operand = *conversion.getSubExpr()->IgnoreParens();
    if (!conversion.getType()->isPointerType()) return;
    const QualType element = conversion.getType()->getPointeeType();
    if (conversion.getCastKind() == CK_ArrayToPointerDecay && !subscripted_.contains(&conversion))
      add_array(operand, element);
    const auto* call = dyn_cast<CallExpr>(&operand);
    const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
    if (callee && callee->getIdentifier() && callee->isExternC() && matters(element) &&
        llvm::is_contained({"malloc", "calloc"}, callee->getName()))
      add_allocation(*call, {call->getArgs(), call->getNumArgs()}, "listed_bytes");
  }

  void add_array(const Expr& array, QualType element) {
    if (isa<DeclRefExpr, MemberExpr>(array) && array.getType()->isConstantArrayType())
      if (const auto* name = dyn_cast<DeclRefExpr>(&array); !name || !name->getDecl()->isImplicit())
        add_view(array, element);
  }

  void visit_address_of(const Expr& element) {
    if (const auto* plain = dyn_cast<ArraySubscriptExpr>(&element))
      add_array(*plain->getBase()->IgnoreParenImpCasts(), element.getType());
    const auto* call = dyn_cast<CXXOperatorCallExpr>(&element);
    if (call && call->getOperator() == OO_Subscript &&
        is_standard(call->getArg(0)->getType()->getAsCXXRecordDecl(), {"vector", "array", "span"}))
      add_view(*call->getArg(0), element.getType());
  }

  const Source& source_;
  const std::set<Key>& indexed_;
  bool is_in_kernel_ = false;
  llvm::DenseSet<const Expr*> subscripted_;
  /// What follows, by the span and what goes before it. Instantiations share their text.
  std::map<std::pair<Span, std::string>, std::string> wraps_;
  std::set<Span> views_in_kernels_;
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

void list_arrays(const Source& source, const Program& program, const std::set<Key>& indexed,
                 IsInner is_inner, Digests& digests) {
  if (indexed.empty()) return;
  ArrayLister lister(source, indexed);
  for (const auto& [owner, code] : program.code)
    if (is_users(*owner))
      for_each_own_statement(code, [&](const Stmt& statement) {
        lister.visit(statement, is_inner(*owner, statement));
      });
  lister.add_to(digests);
}

void initialise(const Source& source, const Program& program,
                llvm::function_ref<bool(const VarDecl&)> is_digested, IsInner is_inner,
                Digests& digests) {
  std::vector<const VarDecl*> variables;
  for (const auto& [owner, code] : program.code)
    for_each_own_statement(code, [&](const Stmt& statement) {
      if (const auto* declarations = dyn_cast<DeclStmt>(&statement))
        for (const Decl* declaration : declarations->decls())
          if (const auto* variable = dyn_cast<VarDecl>(declaration))
            if (starts_without_values(*variable) && is_users(*variable) && is_digested(*variable) &&
                !is_inner(*owner, statement) && !may_be_jumped_over(*variable, code))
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
