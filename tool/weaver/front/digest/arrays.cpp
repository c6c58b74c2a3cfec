#include "weaver/front/digest/arrays.hpp"

#include "weaver/front/digest/iterators.hpp"

namespace hpcweave::weaver::digest {

using namespace clang;

namespace {

/// The contiguous container that `call` asks for something: `v.f()`, `v[i]` or `std::f(v)`.
const Expr* container_asked(const CallExpr& call) {
  const FunctionDecl* callee = call.getDirectCallee();
  if (!callee || !is_standard(*callee)) return nullptr;
  const Expr* object = call.getNumArgs() > 0 ? call.getArg(0) : nullptr;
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
  ArrayLister(const Source& source, const std::set<Key>& indexed)
      : source_(source), indexed_(indexed) {}

  void visit(const Stmt& code, bool is_in_kernel) {
    is_in_kernel_ = is_in_kernel;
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

  Variables add_to(Digests& digests) const {
    for (const auto& [key, after] : wraps_)
      if (!views_in_kernels_.contains(key.first))
        digests.wraps.push_back({key.first, key.second, after});
    return listed_;
  }

private:
  bool matters(QualType element) const {
    return indexed_.contains(indexing_key(element)) ||
           indexed_.contains(indexing_key(source_.ast.getBaseElementType(element)));
  }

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

  void wrap(const Expr& code, const std::string& before, const std::string& after = ")") {
    if (const std::optional<Span> span = span_of(code)) wraps_[{*span, before}] = after;
  }

  void redirect(const CallExpr& call, const std::string& function) {
    wrap(*call.getCallee(), "(static_cast<void>(&", "), weave_::" + function + ")");
  }

  void add_view(const Expr& container) {
    const Expr* plain = container.IgnoreParenImpCasts();
    const auto* name = dyn_cast<DeclRefExpr>(plain);
    const std::optional<Span> span = span_of(container);
    if (!span || !plain->isLValue() || (name && name->getDecl()->isImplicit())) return;
    wrap(container, "weave_::listed_view(");
    if (is_in_kernel_) views_in_kernels_.insert(*span);
    if (name) listed_.insert(name->getDecl());
  }

  void visit_new(const CXXNewExpr& allocation) {
    const Expr* count = allocation.getArraySize().value_or(nullptr);
    if (!count || allocation.getNumPlacementArgs() > 0 || !matters(allocation.getAllocatedType()) ||
        !allocation.getAllocatedType().isTriviallyCopyableType(source_.ast))
      return;
    const auto* list = dyn_cast_or_null<InitListExpr>(allocation.getInitializer());
    if (list && list->getNumInits() > 0) return visit_new_with_list(allocation, *count);
    const bool has_values = allocation.getInitializationStyle() != CXXNewInitializationStyle::None;
    add_allocation(allocation, count, "listed_elements", has_values ? "" : "()");
  }

  /// The count may have to stay a constant, and the list may allocate too. So the count is
  /// repeated.
  void visit_new_with_list(const CXXNewExpr& allocation, const Expr& count) {
    const std::optional<Span> span = span_of(count);
    if (span && !count.HasSideEffects(source_.ast) && source_.unit.text(span->first - 1) == "[" &&
        source_.unit.text(span->last + 1) == "]")
      wrap(allocation, "weave_::listed_elements(", ", " + source_.unit.spelling(*span) + ")");
  }

  void visit_delete(const CXXDeleteExpr& deletion) {
    if (deletion.isArrayForm() &&
        deletion.getArgument()->IgnoreParenImpCasts()->getType()->isPointerType() &&
        matters(deletion.getDestroyedType()))
      wrap(*deletion.getArgument(), "weave_::unless_retired(");
  }

  void visit_call(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    if (!callee || !callee->getIdentifier()) return;
    if (callee->isExternC()) return visit_c_call(call, callee->getName());
    if (const Expr* container = container_asked(call)) {
      const QualType iterated = iterated_element(call.getType());
      if (call.getType()->isPointerType()
              ? matters(call.getType()->getPointeeType())
              : !iterated.isNull() && indexed_.contains(iteration_key(iterated)))
        add_view(*container);
    } else if (is_standard(*callee) &&
               llvm::is_contained({"make_unique", "make_shared"}, callee->getName())) {
      const QualType owned = type_arguments(*call.getType()->getAsCXXRecordDecl()).front();
      if (owned->isIncompleteArrayType() && matters(source_.ast.getBaseElementType(owned)))
        add_allocation(call, call.getArg(0), "listed_elements");
    }
  }

  /// Memory whose type is not known here may come to hold anything.
  void visit_c_call(const CallExpr& call, StringRef name) {
    const auto may_matter = [&](QualType element) {
      return element.isNull() || element->isVoidType() || matters(element);
    };
    const auto first_target = [&] {
      return call.getArg(0)->IgnoreParenCasts()->getType()->getPointeeType();
    };
    const ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
    if (llvm::is_contained({"malloc", "calloc", "aligned_alloc"}, name)) {
      if (may_matter(cast_to_.lookup(&call)))
        add_allocation(call, arguments.drop_front(name == "aligned_alloc"), "listed_bytes");
    } else if (name == "realloc") {
      if (may_matter(cast_to_.lookup(&call))) redirect(call, "listed_realloc");
    } else if (name == "posix_memalign") {
      if (first_target().isNull() || may_matter(first_target()->getPointeeType()))
        redirect(call, "listed_posix_memalign");
    } else if (name == "free") {
      if (may_matter(first_target())) redirect(call, "free_or_retire");
    }
  }

  void visit_cast(const CastExpr& conversion) {
    const Expr& operand = *conversion.getSubExpr()->IgnoreParens();
    if (!conversion.getType()->isPointerType()) return;
    const QualType element = conversion.getType()->getPointeeType();
    if (conversion.getCastKind() == CK_ArrayToPointerDecay && !subscripted_.contains(&conversion) &&
        matters(element))
      add_array(operand);
    if (isa<CallExpr>(operand)) cast_to_[&operand] = element;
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
  const std::set<Key>& indexed_;
  bool is_in_kernel_ = false;
  llvm::DenseSet<const Expr*> subscripted_;
  /// What follows, by the span and what goes before it. Instantiations share their text.
  std::map<std::pair<Span, std::string>, std::string> wraps_;
  std::set<Span> views_in_kernels_;
  /// The element types that calls' results are cast to.
  llvm::DenseMap<const Expr*, QualType> cast_to_;
  Variables listed_;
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

Variables list_arrays(const Source& source, const Program& program, const std::set<Key>& indexed,
                      IsInner is_inner, Digests& digests) {
  if (indexed.empty()) return {};
  ArrayLister lister(source, indexed);
  for (const auto& [owner, code] : program.code)
    if (is_users(*owner))
      for_each_own_statement(code, [&](const Stmt& statement) {
        lister.visit(statement, is_inner(*owner, statement));
      });
  return lister.add_to(digests);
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
