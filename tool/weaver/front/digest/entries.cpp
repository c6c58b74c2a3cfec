#include "weaver/front/digest/entries.hpp"

#include "weaver/front/digest/reads.hpp"
#include "weaver/front/walk.hpp"

namespace hpcweave::weaver::digest {

using namespace clang;

std::vector<Key> virtual_keys(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (!method || !method->isVirtual()) return {};
  std::vector<Key> keys{virtual_key(*method)};
  for (const CXXMethodDecl* overridden : method->overridden_methods())
    llvm::append_range(keys, virtual_keys(*overridden));
  return keys;
}

void for_each_taken_address(const Stmt& code,
                            llvm::function_ref<void(Key, const FunctionDecl&)> visit) {
  llvm::DenseSet<const Expr*> called;
  for_each_own_statement(&code, [&](const Stmt& statement) {
    if (const auto* call = dyn_cast<CallExpr>(&statement)) {
      called.insert(call->getCallee()->IgnoreParenImpCasts());
      const auto* conversion = dyn_cast_or_null<CXXConversionDecl>(call->getDirectCallee());
      if (conversion && conversion->getParent()->isLambda())
        for (const FunctionDecl* body : call_operators(*conversion->getParent()))
          visit(signature_key(conversion->getConversionType()->getPointeeType()), *body);
    }
    const auto* name = dyn_cast<DeclRefExpr>(&statement);
    const auto* function = name ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
    if (function && !called.contains(name)) visit(signature_key(function->getType()), *function);
  });
}

const CXXMethodDecl* invoker_of(const CXXRecordDecl& handler) {
  if (!is_standard(&handler, {"_Function_handler"})) return nullptr;
  const auto* signature = type_arguments(handler)[0]->getAs<FunctionProtoType>();
  if (!signature || (signature->getReturnType()->isVoidType() && signature->getNumParams() == 0))
    return nullptr;
  for (const CXXMethodDecl* method : handler.methods())
    if (method->getIdentifier() && method->getName() == "_M_invoke" && method->hasBody())
      return method;
  return nullptr;
}

bool is_made_with_overrides(const CXXRecordDecl& record) {
  return record.isPolymorphic() && is_users(record) && !record.isAbstract() &&
         llvm::any_of(record.ctors(), [](const Decl* it) { return it->isUsed(); });
}

} // namespace hpcweave::weaver::digest
