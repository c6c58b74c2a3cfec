#include "weaver/front/handing_on.hpp"

#include "weaver/front/uses.hpp"

namespace hpcweave::weaver {

using namespace clang;

namespace {

/// What `*pointer` dereferences, in either form that a template has for it. Otherwise null.
const Expr* dereferenced(const Expr& code) {
  if (const auto* unary = dyn_cast<UnaryOperator>(&code))
    return unary->getOpcode() == UO_Deref ? unary->getSubExpr() : nullptr;
  const auto* call = dyn_cast<CXXOperatorCallExpr>(&code);
  return call && call->getOperator() == OO_Star && call->getNumArgs() == 1 ? call->getArg(0)
                                                                           : nullptr;
}

/// The members of that name in a class template and in all of its specialisations.
std::vector<const NamedDecl*> members_named(DeclarationName name, ClassTemplateDecl& pattern) {
  llvm::SmallVector<ClassTemplatePartialSpecializationDecl*> partial;
  pattern.getPartialSpecializations(partial);
  std::vector<const CXXRecordDecl*> classes(partial.begin(), partial.end());
  classes.push_back(pattern.getTemplatedDecl());
  llvm::copy_if(pattern.specializations(), std::back_inserter(classes),
                [](const auto* it) { return it->isExplicitSpecialization(); });

  std::vector<const NamedDecl*> members;
  for (const CXXRecordDecl* record : classes) {
    if (!record->hasDefinition()) continue;
    if (record->getNumBases() > 0) return {};
    llvm::append_range(members, record->getDefinition()->lookup(name));
  }
  return members;
}

const Type* class_in_qualifier(const DependentScopeDeclRefExpr& name) {
#if CLANG_VERSION_MAJOR >= 22
  const NestedNameSpecifier qualifier = name.getQualifier();
  return qualifier.getKind() == NestedNameSpecifier::Kind::Type ? qualifier.getAsType() : nullptr;
#else
  return name.getQualifier()->getAsType();
#endif
}

/// What a call with dependent arguments may turn out to call. Empty if that is unknown.
std::vector<const NamedDecl*> candidates_of(const CallExpr& call) {
  if (const auto* overloads = dyn_cast<OverloadExpr>(call.getCallee()))
    return {overloads->decls_begin(), overloads->decls_end()};
  const auto* name = dyn_cast<DependentScopeDeclRefExpr>(call.getCallee());
  const Type* scope = name ? class_in_qualifier(*name) : nullptr;
  const auto* instance = scope ? scope->getAs<TemplateSpecializationType>() : nullptr;
  auto* pattern =
      instance
          ? dyn_cast_or_null<ClassTemplateDecl>(instance->getTemplateName().getAsTemplateDecl())
          : nullptr;
  return pattern ? members_named(name->getDeclName(), *pattern) : std::vector<const NamedDecl*>();
}

class Follower {
public:
  /// Whether `function` only asks `point` about the join point, or hands it to others that do.
  bool only_asks(const FunctionDecl& function, const ParmVarDecl& point, bool may_proceed) {
    if (!followed_.insert(&point).second) return true;
    const auto names_point = [&](const Stmt& code) {
      const auto* name = dyn_cast<DeclRefExpr>(&code);
      return name && name->getDecl() == &point;
    };
    const auto is_point = [&](const Expr* code) {
      return code && names_point(*code->IgnoreParenImpCasts());
    };
    int uses = 0, harmless = 0;
    for_each_statement(function.getBody(), [&](const Stmt& part) {
      uses += names_point(part);
      if (const auto* member = dyn_cast<CXXDependentScopeMemberExpr>(&part)) {
        const std::string name = member->getMember().getAsString();
        harmless += !member->isImplicitAccess() && is_point(member->getBase()) &&
                    (name == "proceed" ? may_proceed
                                       : name != "action" && name != "digest" && name != "detach");
      } else if (const auto* call = dyn_cast<CallExpr>(&part); call && !dereferenced(*call)) {
        for (const auto& [index, argument] : llvm::enumerate(call->arguments()))
          if (is_point(argument) || is_point(dereferenced(*argument)))
            harmless += callees_only_ask(*call, index);
      }
    });
    return uses == harmless;
  }

private:
  bool callees_only_ask(const CallExpr& call, size_t index) {
    const std::vector<const NamedDecl*> candidates = candidates_of(call);
    if (candidates.empty() || isa<CXXOperatorCallExpr>(call) ||
        llvm::any_of(call.arguments(), [](const Expr* it) { return isa<PackExpansionExpr>(it); }))
      return false;
    const bool is_pointer = call.getArg(index)->getType()->isPointerType();
    return llvm::all_of(candidates, [&](const NamedDecl* candidate) {
      const FunctionDecl* declared = candidate->getUnderlyingDecl()->getAsFunction();
      const FunctionDecl* function = declared ? declared->getDefinition() : nullptr;
      if (!function || index >= function->getNumParams()) return false;
      // A join point that pauses cannot be copied.
      const ParmVarDecl& point = *function->getParamDecl(index);
      return (is_pointer || point.getType()->isPointerType() ||
              point.getType()->isReferenceType()) &&
             llvm::none_of(function->parameters(), std::mem_fn(&ParmVarDecl::isParameterPack)) &&
             only_asks(*function, point, false);
    });
  }

  std::set<const ParmVarDecl*> followed_;
};

} // namespace

bool proceeds_only_itself(const FunctionDecl& advice) {
  return Follower().only_asks(advice, *advice.getParamDecl(0), true);
}

} // namespace hpcweave::weaver
