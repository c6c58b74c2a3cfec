#include "weaver/front/obstacles.hpp"

#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/TargetInfo.h>

namespace hpcweave::weaver {

using namespace clang;

namespace {

bool holds_vector_wider_than(uint64_t bits, const ASTContext& ast, QualType type) {
  type = ast.getBaseElementType(type);
  if (type->isVectorType()) return ast.getTypeSize(type) > bits;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || !record->canPassInRegisters()) return false;
  const auto holds = [&](QualType part) { return holds_vector_wider_than(bits, ast, part); };
  return llvm::any_of(record->fields(), [&](auto* it) { return holds(it->getType()); }) ||
         llvm::any_of(record->bases(), [&](auto& it) { return holds(it.getType()); });
}

const Stmt* assigned_value(const Stmt* statement) {
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(statement))
    return call->getOperator() == OO_Equal ? call->getArg(1) : nullptr;
  const auto* binary = dyn_cast<BinaryOperator>(statement);
  return binary && binary->getOpcode() == BO_Assign ? binary->getRHS() : nullptr;
}

} // namespace

void check_can_be_called_elsewhere(const FunctionDecl& callee) {
  const std::string name = callee.getNameAsString();
  if (callee.hasAttr<ReturnsTwiceAttr>() ||
      (callee.isExternC() && llvm::is_contained({"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp",
                                                 "vfork", "getcontext", "alloca"},
                                                name)))
    throw LeftAlone{"of '" + name + "' needs its caller's own frame"};
  if (callee.hasAttr<AlwaysInlineAttr>() && callee.hasAttr<TargetAttr>())
    throw LeftAlone{"must be inlined into a function with the same target"};
  check_vectors_fit(callee);
}

void check_vectors_fit(const FunctionDecl& function) {
  const ASTContext& ast = function.getASTContext();
  const TargetInfo& target = ast.getTargetInfo();
  if (!target.getTriple().isX86() || target.hasFeature("avx512f")) return;
  const auto is_wide = [&](QualType type) {
    return holds_vector_wider_than(target.hasFeature("avx") ? 256 : 128, ast, type);
  };
  if (is_wide(function.getReturnType()) ||
      llvm::any_of(function.parameters(), [&](auto* it) { return is_wide(it->getType()); }))
    throw LeftAlone{"passes a vector that is wider than the unit's -march has"};
}

std::vector<const Stmt*> loop_controls(const Stmt* nest, unsigned depth) {
  std::vector<const Stmt*> controls;
  const auto add = [&](const Stmt* part) {
    const auto* expression = dyn_cast_or_null<Expr>(part);
    if (expression) controls.push_back(expression->IgnoreImplicit()->IgnoreParens());
    return expression != nullptr;
  };
  for (; depth > 0; --depth) {
    const auto* loop = dyn_cast_or_null<ForStmt>(
        OMPLoopBasedDirective::tryToFindNextInnerLoop(nest, /*TryImperfectlyNestedLoops=*/true));
    if (!loop) break;
    add(loop->getInit());
    add(loop->getCond());
    if (add(loop->getInc())) add(assigned_value(controls.back()));
    nest = loop->getBody();
  }
  return controls;
}

} // namespace hpcweave::weaver
