#include "weaver/front/digest/vouched.hpp"

#include "safety/knowledge.hpp"
#include "weaver/front/digest/entries.hpp"

#include <hpcweave/weaving/plain_units.hpp>

namespace hpcweave::weaver::digest {

using namespace clang;

namespace {

/// Whether a value of this type lets code change something, even if it is const itself.
bool leads_to_changes(QualType type) {
  if (type->isPointerType()) return !type->getPointeeType().isConstQualified();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return is_standard(record, {"span", "unique_ptr", "shared_ptr", "reference_wrapper"}) &&
         !type_arguments(*record).front().isConstQualified();
}

/// The object of a call that only gives access to a part of it, such as `table[i]`.
const Expr* accessed_object(const CallExpr& call) {
  if (const auto* operation = dyn_cast<CXXOperatorCallExpr>(&call))
    return llvm::is_contained({OO_Subscript, OO_Star, OO_Arrow}, operation->getOperator())
               ? operation->getArg(0)
               : nullptr;
  const auto* member = dyn_cast<CXXMemberCallExpr>(&call);
  const CXXMethodDecl* method = member ? member->getMethodDecl() : nullptr;
  return method && method->getIdentifier() && method->getName() == "at"
             ? member->getImplicitObjectArgument()
             : nullptr;
}

class ChangeFinder {
public:
  Changed changed;

  /// `may_change` says that the code around it could write to what it names.
  void visit(const Stmt* code, bool may_change = true) {
    if (!code) return;
    const auto* value = dyn_cast<Expr>(code);
    if (value && !value->getType().isNull() && !leads_to_changes(value->getType()))
      may_change &= value->isGLValue() && !value->getType().isConstQualified();

    if (const auto* lambda = dyn_cast<LambdaExpr>(code)) return visit(lambda->getBody());
    if (const auto* name = dyn_cast<DeclRefExpr>(code)) return add(*name->getDecl(), may_change);
    if (const auto* made = dyn_cast<CXXConstructExpr>(code))
      if (is_third_partys(*made->getConstructor())) add(*made->getConstructor(), false);
    if (const auto* member = dyn_cast<MemberExpr>(code)) {
      const ValueDecl& named = *member->getMemberDecl();
      add(named, may_change);
      // Where the user's own code is followed, the change is put down to a part of the object.
      return visit(member->getBase(),
                   !is_users(named) && (may_change || isa<CXXMethodDecl>(named)));
    }
    if (const auto* call = dyn_cast<CallExpr>(code))
      if (const Expr* object = accessed_object(*call)) {
        if (const FunctionDecl* callee = call->getDirectCallee();
            callee && is_third_partys(*callee))
          add(*callee, may_change);
        else if (callee && may_change)
          enter(*callee);
        for (const Expr* argument : call->arguments())
          if (argument != object) visit(argument);
        return visit(object, may_change);
      }
    const bool passes_on =
        isa<CastExpr, ParenExpr, ArraySubscriptExpr>(code) ||
        (isa<UnaryOperator>(code) && !cast<UnaryOperator>(code)->isIncrementDecrementOp());
    for (const Stmt* child : code->children()) visit(child, may_change || !passes_on);
  }

  /// A vouch covers helpers, but not the callables that it is handed.
  void enter(const FunctionDecl& function) {
    if (is_users(function) && function.getOverloadedOperator() != OO_Call &&
        entered_.insert(&function).second)
      visit(function.getBody());
  }

private:
  void add(const ValueDecl& named, bool may_change) {
    const auto* function = dyn_cast<FunctionDecl>(&named);
    if (function) enter(*function);
    if (function ? is_users(*function) || is_third_partys(*function) || is_getenv(*function)
                 : may_change)
      changed.insert(cast<ValueDecl>(named.getCanonicalDecl()));
  }

  llvm::DenseSet<const FunctionDecl*> entered_;
};

std::vector<Key> third_partys_state(const FunctionDecl& definition, CallGraph& calls) {
  const Uses uses = calls.with_callees(calls.own_uses(definition));
  std::vector<Key> keys;
  for (const VarDecl* global : uses.globals)
    if (is_third_partys(*global))
      keys.insert(keys.end(), {key_of(*global), initialiser_key(*global)});
  for (const FunctionDecl* callee : uses.undefined)
    if (is_third_partys(*callee)) keys.push_back(weaving::if_summarised(key_of(*callee)));
  return keys;
}

} // namespace

Changed find_changed_under_vouch(const Program& program) {
  ChangeFinder finder;
  for (const auto& [owner, code] : program.code) {
    if (!is_users(*owner)) continue;
    if (safety::is_vouched_for(*owner)) finder.visit(code);
    for_each_own_statement(code, [&](const Stmt& statement) {
      if (const auto* attributed = dyn_cast<AttributedStmt>(&statement))
        if (safety::is_vouched_for(*attributed)) finder.visit(attributed);
      if (const auto* declarations = dyn_cast<DeclStmt>(&statement))
        for (const Decl* declaration : declarations->decls())
          if (isa<VarDecl>(declaration) && safety::is_vouched_for(*declaration))
            finder.visit(cast<VarDecl>(declaration)->getInit());
    });
  }
  return std::move(finder.changed);
}

std::vector<Key> keys_left_out(const ValueDecl& changed, CallGraph& calls) {
  std::vector<Key> keys;
  if (const auto* function = dyn_cast<FunctionDecl>(&changed)) {
    if (const FunctionDecl* definition = function->getDefinition();
        definition && !is_users(changed))
      return third_partys_state(*definition, calls);
    keys = virtual_keys(*function);
    keys.push_back(key_of(*function));
  } else if (changed.getType()->isFunctionPointerType()) {
    keys.push_back(signature_key(changed.getType()->getPointeeType()));
  }
  for (Key& callee : keys) callee = weaving::if_summarised(callee);

  const auto* variable = dyn_cast<VarDecl>(&changed);
  if (variable && !variable->hasLocalStorage()) keys.push_back(key_of(*variable));
  if (const auto* field = dyn_cast<FieldDecl>(&changed)) keys.push_back(key_of(*field));
  return keys;
}

} // namespace hpcweave::weaver::digest
