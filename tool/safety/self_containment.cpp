#include "self_containment.hpp"

#include "capture_writes.hpp"
#include "knowledge.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

namespace hpcweave::safety {

using namespace clang;

namespace {

constexpr const char* unseen = "makes a call that the weaver cannot follow";

/// Whether a constant of this type never changes, and leads to nothing that might.
bool holds_only_values(QualType type) {
  if (type.isVolatileQualified()) return false;
  const Type* element = type->getBaseElementTypeUnsafe();
  const CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (!record) return element->isArithmeticType() || element->isEnumeralType();
  return record->hasDefinition() && !record->hasMutableFields() && !record->isPolymorphic() &&
         llvm::all_of(record->fields(),
                      [](auto* it) { return holds_only_values(it->getType()); }) &&
         llvm::all_of(record->bases(), [](auto& it) { return holds_only_values(it.getType()); });
}

/// Whether code can reach only by name the members of this class, and of its bases.
bool has_only_named_members(const CXXRecordDecl& record) {
  return record.hasDefinition() && !record.isLambda() && record.getNumVBases() == 0 &&
         llvm::all_of(record.bases(), [](const CXXBaseSpecifier& base) {
           return has_only_named_members(*base.getType()->getAsCXXRecordDecl());
         });
}

/// Whether the bytes of all that a closure captures can stand in for it. An object may hold more
/// than values, since code is asked about each member that it reads.
bool captures_only_values(QualType type) {
  if (holds_only_values(type)) return true;
  const CXXRecordDecl* closure = type->getAsCXXRecordDecl();
  if (!closure || !closure->isLambda()) return false;
  return llvm::all_of(llvm::zip(closure->captures(), closure->fields()), [](const auto& pair) {
    const auto& [capture, field] = pair;
    const QualType held = field->getType();
    if (!held->isReferenceType() && capture.getCaptureKind() != LCK_This)
      return captures_only_values(held);
    const QualType referent = held->getPointeeType();
    const CXXRecordDecl* object = referent->getAsCXXRecordDecl();
    return captures_only_values(referent) ||
           (object && !referent.isVolatileQualified() && has_only_named_members(*object));
  });
}

/// Whether `code` may get from an object to what lies beside it, which a copy lacks.
bool may_leave_object(const Stmt& code) {
  if (const auto* operation = dyn_cast<UnaryOperator>(&code))
    return operation->getOpcode() == UO_AddrOf;
  const auto* conversion = dyn_cast<CastExpr>(&code);
  return conversion && llvm::is_contained({CK_BaseToDerived, CK_BitCast, CK_LValueBitCast},
                                          conversion->getCastKind());
}

/// Follows calls from the functions that it starts with.
class Reach {
public:
  Reach(ArrayRef<const FunctionDecl*> functions, bool reads_copies)
      : sources_(functions.front()->getASTContext().getSourceManager()),
        reads_copies_(reads_copies) {
    for (const FunctionDecl* function : functions)
      waiting_.emplace_back(function, function->getLocation());
  }

  std::optional<Dependence> first_dependence() {
    while (!waiting_.empty() && !found_) {
      const auto [function, place] = waiting_.pop_back_val();
      place_ = place;
      if (seen_.insert(function)) allows(*function);
    }
    return found_;
  }
  ArrayRef<const FunctionDecl*> functions() const { return seen_.getArrayRef(); }

private:
  bool refuse(const Twine& what) {
    found_ = {place_, what.str()};
    return false;
  }

  static bool depends_on_operands_alone(const FunctionDecl& function) {
    const unsigned builtin = function.getBuiltinID();
    const Builtin::Context& builtins = function.getASTContext().BuiltinInfo;
    return function.hasAttr<ConstAttr>() || is_marked_self_contained(function) ||
           (builtin != 0 &&
            (builtins.isConst(builtin) || builtins.isConstWithoutErrnoAndExceptions(builtin) ||
             builtin == Builtin::BI__builtin_is_constant_evaluated ||
             builtin == Builtin::BI__builtin_unreachable));
  }

  bool allows(const FunctionDecl& function) {
    if (function.isTrivial()) return true;
    const std::string name = "'" + function.getNameAsString() + "'";
    // Only its body tells where a pointer comes from.
    if (depends_on_operands_alone(function) && !function.getReturnType()->isPointerType())
      return true;
    const FunctionDecl* definition = nullptr;
    const Stmt* body = function.getBody(definition);
    if (!body) return refuse("calls " + name + ", which this unit does not define");
    const auto* constructor = dyn_cast<CXXConstructorDecl>(definition);
    return allows(body) && (!constructor || llvm::all_of(constructor->inits(), [&](auto* it) {
             return allows(it->getInit());
           }));
  }

  bool allows_use_of(const ValueDecl* used) {
    if (const auto* binding = dyn_cast<BindingDecl>(used)) used = binding->getDecomposedDecl();
    const auto* variable = dyn_cast<VarDecl>(used);
    if (!variable || variable->hasLocalStorage()) return true;
    const QualType type = variable->getType();
    return (variable->getTLSKind() == VarDecl::TLS_None &&
            type.isConstant(variable->getASTContext()) && holds_only_values(type)) ||
           refuse("reads '" + variable->getNameAsString() + "', which can change");
  }

  bool allows_value_of(const ValueDecl& read) {
    return holds_only_values(read.getType()) ||
           refuse("reads '" + read.getNameAsString() + "', which may point to anything");
  }

  bool allows(const Stmt* code) {
    if (!code || isa<UnaryExprOrTypeTraitExpr, ConstantExpr>(code)) return true;
    if (const SourceLocation place = code->getBeginLoc();
        place.isValid() && !sources_.isInSystemHeader(place))
      place_ = place;
    if (isa<CXXThrowExpr>(code)) return refuse("may throw");
    if (isa<CXXNewExpr, CXXDeleteExpr, CXXBindTemporaryExpr>(code)) return refuse("may allocate");
    if (isa<CXXDynamicCastExpr, CXXInheritedCtorInitExpr, AsmStmt>(code)) return refuse(unseen);
    if (const auto* name = dyn_cast<DeclRefExpr>(code);
        name && isa<BindingDecl>(name->getDecl()) && reads_copies_ &&
        !allows(cast<BindingDecl>(name->getDecl())->getBinding()))
      return false;
    if (const auto* name = dyn_cast<DeclRefExpr>(code))
      // A local constant needs no capture, and may point or refer to a global.
      return allows_use_of(name->getDecl()) &&
             (name->isNonOdrUse() != NOUR_Constant || allows_value_of(*name->getDecl()));
    if (const auto* given = dyn_cast<CXXDefaultArgExpr>(code)) return allows(given->getExpr());
    if (const auto* given = dyn_cast<CXXDefaultInitExpr>(code)) return allows(given->getExpr());
    // The body of a generic lambda names its callees only in its instantiations.
    if (const auto* lambda = dyn_cast<LambdaExpr>(code)) {
      std::vector<const FunctionDecl*> operators;
      add_call_operators(*lambda->getLambdaClass(), operators);
      for (const FunctionDecl* each : operators) waiting_.emplace_back(each, place_);
      return llvm::all_of(lambda->capture_inits(), [&](const Expr* it) { return allows(it); });
    }
    return allows_itself(*code) &&
           llvm::all_of(code->children(), [&](const Stmt* part) { return allows(part); });
  }

  bool allows_itself(const Stmt& code) {
    if (reads_copies_ && may_leave_object(code))
      return refuse("captures by reference, and takes or converts an address");
    if (const auto* operation = dyn_cast<BinaryOperator>(&code);
        operation && operation->isPtrMemOp())
      return !reads_copies_ || refuse("captures by reference, and follows a pointer to a member");
    if (const auto* member = dyn_cast<MemberExpr>(&code)) {
      const ValueDecl* named = member->getMemberDecl();
      return isa<FieldDecl>(named) ? allows_value_of(*named) : allows_use_of(named);
    }
    if (const auto* conversion = dyn_cast<CastExpr>(&code))
      return conversion->getCastKind() != CK_IntegralToPointer ||
             refuse("makes a pointer of a number");
    if (const auto* list = dyn_cast<InitListExpr>(&code)) return allows(list->getArrayFiller());
    if (const auto* declarations = dyn_cast<DeclStmt>(&code)) {
      const auto has_destructor = [](const Decl* it) {
        return isa<VarDecl>(it) && cast<VarDecl>(it)->getType().isDestructedType();
      };
      return llvm::none_of(declarations->decls(), has_destructor) || refuse("may allocate");
    }
    if (const auto* construction = dyn_cast<CXXConstructExpr>(&code))
      waiting_.emplace_back(construction->getConstructor(), place_);
    if (const auto* call = dyn_cast<CallExpr>(&code)) {
      const auto* method = dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee());
      if (!call->getDirectCallee() || (method && method->isVirtual())) return refuse(unseen);
      waiting_.emplace_back(call->getDirectCallee(), place_);
    }
    return true;
  }

  const SourceManager& sources_;
  bool reads_copies_; ///< of variables that were captured by reference
  /// With the places of their calls.
  SmallVector<std::pair<const FunctionDecl*, SourceLocation>> waiting_;
  llvm::SetVector<const FunctionDecl*> seen_;
  SourceLocation place_; ///< the last that was met outside system headers
  std::optional<Dependence> found_;
};

} // namespace

void add_call_operators(const CXXRecordDecl& record, std::vector<const FunctionDecl*>& found) {
  const auto name = record.getASTContext().DeclarationNames.getCXXOperatorName(OO_Call);
  for (const NamedDecl* member : record.lookup(name)) {
    if (const auto* generic = dyn_cast<FunctionTemplateDecl>(member))
      llvm::copy_if(generic->specializations(), std::back_inserter(found),
                    [](const FunctionDecl* it) { return it->isUsed() || it->hasBody(); });
    else if (const auto* plain = dyn_cast<FunctionDecl>(member))
      found.push_back(plain);
  }
  for (const CXXBaseSpecifier& base : record.bases())
    add_call_operators(*base.getType()->getAsCXXRecordDecl(), found);
}

std::optional<Dependence> why_not_self_contained(QualType argument, Captures captures) {
  const QualType type = argument.getNonReferenceType();
  if (type->isFunctionType() || type->isFunctionPointerType()) return Dependence{{}, unseen};
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record) return std::nullopt;
  const SourceLocation place = record->getLocation();
  if (!record->hasDefinition()) return Dependence{place, unseen};

  std::vector<const FunctionDecl*> operators;
  add_call_operators(*record, operators);
  // A class may be called through its conversion to a function pointer.
  const auto gives_function = [](const NamedDecl* it) {
    return it->getAsFunction() && it->getAsFunction()->getReturnType()->isFunctionPointerType();
  };
  if (operators.empty() && llvm::any_of(record->getVisibleConversionFunctions(), gives_function))
    return Dependence{place, unseen};
  if (operators.empty()) return std::nullopt;
  const bool refers = !holds_only_values(type);
  if (refers && captures == Captures::values)
    return Dependence{place, "holds a pointer or reference"};
  if (!captures_only_values(type)) return Dependence{place, "holds a pointer"};
  Reach reach(operators, refers);
  if (auto found = reach.first_dependence(); found || !refers) return found;
  if (const auto write = find_write_to_capture(*record, reach.functions()))
    return Dependence{*write, "changes a variable that it has captured"};
  return std::nullopt;
}

} // namespace hpcweave::safety
