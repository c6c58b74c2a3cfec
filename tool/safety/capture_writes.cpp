#include "capture_writes.hpp"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>

namespace hpcweave::safety {

using namespace clang;

namespace {

/// Follows references and pointers from the captures, whatever the order of statements and calls.
class Aliases {
public:
  explicit Aliases(const CXXRecordDecl& closure) { add_captures(closure); }

  std::optional<SourceLocation> find_write(ArrayRef<const FunctionDecl*> functions) {
    for (std::size_t known = 0; !write_ && std::exchange(known, size()) != size();)
      for (const FunctionDecl* function : functions) visit_definition(*function);
    return write_;
  }

private:
  std::size_t size() const { return names_.size() + methods_.size(); }

  void add_captures(const CXXRecordDecl& closure) {
    for (const LambdaCapture& capture : closure.captures()) {
      if (capture.capturesThis())
        methods_.insert(closure.getLambdaCallOperator()->getNonClosureContext());
      if (!capture.capturesVariable()) continue;
      const ValueDecl* variable = capture.getCapturedVar();
      const CXXRecordDecl* held = variable->getType().getNonReferenceType()->getAsCXXRecordDecl();
      if (names_.insert(variable).second && held && held->isLambda()) add_captures(*held);
    }
  }

  /// A reference or pointer may lead wherever any of the operands that it is made from does.
  bool leads_to_capture(const Stmt* code) const {
    const auto* value = dyn_cast_or_null<Expr>(code);
    if (!value ||
        !(value->isGLValue() || value->getType()->isPointerType() || isa<MemberExpr>(value)))
      return false;
    if (isa<CXXThisExpr>(value)) return methods_.contains(function_->getNonClosureContext());
    if (const auto* name = dyn_cast<DeclRefExpr>(value)) {
      const auto* binding = dyn_cast<BindingDecl>(name->getDecl());
      return names_.contains(name->getDecl()) ||
             (binding && names_.contains(binding->getDecomposedDecl()));
    }
    return llvm::any_of(value->children(), [&](const Stmt* it) { return leads_to_capture(it); });
  }

  void bind(const Decl* name, const Expr* value) {
    if (leads_to_capture(value)) names_.insert(name);
  }

  void note_write(const Expr& target) {
    if (!write_ && leads_to_capture(&target)) write_ = target.getExprLoc();
  }

  void visit_call(const FunctionDecl* callee, const Expr* object, ArrayRef<const Expr*> arguments) {
    if (!callee) return;
    if (object && callee->isTrivial()) return note_write(*object); // an assignment
    if (!callee->hasBody(callee)) return;
    if (leads_to_capture(object)) methods_.insert(callee);
    for (const auto [parameter, argument] : llvm::zip(callee->parameters(), arguments))
      bind(parameter, argument);
  }

  void visit_call(const CallExpr& call) {
    const ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
    const FunctionDecl* callee = call.getDirectCallee();
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if (const auto* on_object = dyn_cast<CXXMemberCallExpr>(&call))
      visit_call(callee, on_object->getImplicitObjectArgument(), arguments);
    else if (method && isa<CXXOperatorCallExpr>(call) && !method->isExplicitObjectMemberFunction())
      visit_call(callee, arguments.front(), arguments.drop_front());
    else
      visit_call(callee, nullptr, arguments);
  }

  void visit_definition(const FunctionDecl& function) {
    if (!function.hasBody(function_)) return;
    visit(function_->getBody());
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function_))
      for (const CXXCtorInitializer* initialiser : constructor->inits())
        visit(initialiser->getInit());
  }

  void visit(const Stmt* code) {
    if (!code) return;
    if (const auto* lambda = dyn_cast<LambdaExpr>(code)) { // its body is among the functions
      for (const auto [capture, value] : llvm::zip(lambda->captures(), lambda->capture_inits())) {
        if (lambda->isInitCapture(&capture)) bind(capture.getCapturedVar(), value);
        visit(value);
      }
      return;
    }
    if (const auto* binary = dyn_cast<BinaryOperator>(code); binary && binary->isAssignmentOp()) {
      // A pointer is a local, but one that is pointed at a capture is not followed further.
      note_write(*(binary->getType()->isPointerType() ? binary->getRHS() : binary->getLHS()));
    } else if (const auto* unary = dyn_cast<UnaryOperator>(code)) {
      if (unary->isIncrementDecrementOp() && !unary->getType()->isPointerType())
        note_write(*unary->getSubExpr());
    } else if (const auto* declarations = dyn_cast<DeclStmt>(code)) {
      for (const Decl* declared : declarations->decls())
        if (const auto* variable = dyn_cast<VarDecl>(declared)) bind(variable, variable->getInit());
    } else if (const auto* result = dyn_cast<ReturnStmt>(code)) {
      if (isLambdaCallOperator(function_)) bind(function_, result->getRetValue());
    } else if (const auto* made = dyn_cast<CXXConstructExpr>(code)) {
      visit_call(made->getConstructor(), nullptr, {made->getArgs(), made->getNumArgs()});
    } else if (const auto* call = dyn_cast<CallExpr>(code)) {
      visit_call(*call);
    }
    for (const Stmt* part : code->children()) visit(part);
  }

  /// The variables that may be or lead to a capture, and the lambdas that may return one.
  llvm::DenseSet<const Decl*> names_;
  llvm::DenseSet<const Decl*> methods_;    ///< whose `this` may lead to one
  const FunctionDecl* function_ = nullptr; ///< that is being visited
  std::optional<SourceLocation> write_;
};

} // namespace

std::optional<SourceLocation> find_write_to_capture(const CXXRecordDecl& closure,
                                                    ArrayRef<const FunctionDecl*> functions) {
  return Aliases(closure).find_write(functions);
}

} // namespace hpcweave::safety
