#include "weaver/front/digest/statics.hpp"

namespace hpcweave::weaver::digest {

using namespace clang;

namespace {

/// The name at the bottom of `table[i].member` and the like.
const Expr* whole_of(const Expr* part) {
  part = part->IgnoreParens();
  const auto* conversion = dyn_cast<ImplicitCastExpr>(part);
  if (conversion &&
      llvm::is_contained({CK_ArrayToPointerDecay, CK_NoOp}, conversion->getCastKind()))
    return whole_of(conversion->getSubExpr());
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(part)) return whole_of(element->getBase());
  if (const auto* member = dyn_cast<MemberExpr>(part)) return whole_of(member->getBase());
  return part;
}

class ChangeableFinder {
public:
  llvm::DenseSet<const Decl*> changeable;

  void add(const Stmt* code) {
    for_each_own_statement(code, [&](const Stmt& statement) { visit(statement); });
  }

  /// Also those of the lambdas and local classes within it.
  void add_all_in(const DeclContext& scope) {
    if (const auto* function = dyn_cast<FunctionDecl>(&scope)) add(function->getBody());
    for (const Decl* member : scope.decls()) {
      if (const auto* generic = dyn_cast<FunctionTemplateDecl>(member))
        member = generic->getTemplatedDecl();
      if (const auto* inner = dyn_cast<DeclContext>(member)) add_all_in(*inner);
    }
  }

private:
  /// An expression is visited before its operands.
  void visit(const Stmt& statement) {
    if (const auto* conversion = dyn_cast<ImplicitCastExpr>(&statement)) {
      const QualType type = conversion->getType();
      const bool is_lent = type->isPointerType() && conversion->isPRValue();
      if (conversion->getCastKind() == CK_LValueToRValue ||
          (is_lent ? type->getPointeeType() : type).isConstQualified())
        only_read_.insert(whole_of(conversion->getSubExpr()));
    }
    if (const auto* name = dyn_cast<DeclRefExpr>(&statement); name && !only_read_.contains(name))
      changeable.insert(name->getDecl()->getCanonicalDecl());
  }

  llvm::DenseSet<const Expr*> only_read_;
};

} // namespace

bool is_set_on_first_use(const VarDecl& variable) {
  const Expr* value = variable.getAnyInitializer();
  return variable.isStaticLocal() && value && !variable.hasConstantInitialization() &&
         !value->isConstantInitializer(variable.getASTContext(),
                                       variable.getType()->isReferenceType());
}

llvm::DenseSet<const Decl*> find_changeable(const Program& program) {
  ChangeableFinder finder;
  for (const auto& [owner, code] : program.code) finder.add(code);
  return std::move(finder.changeable);
}

bool is_unchanged_local(const VarDecl& variable) {
  if (!variable.isStaticLocal()) return false;
  if (is_declared_constant(variable)) return true;
  ChangeableFinder finder;
  finder.add_all_in(*variable.getDeclContext());
  return !finder.changeable.contains(variable.getCanonicalDecl());
}

bool is_declared_constant(const VarDecl& variable) {
  const QualType type = variable.getMostRecentDecl()->getType();
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return type.isConstant(variable.getASTContext()) &&
         !(record && record->hasDefinition() && record->hasMutableFields());
}

} // namespace hpcweave::weaver::digest
