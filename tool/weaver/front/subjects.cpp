#include "weaver/front/subjects.hpp"

#include "weaver/front/data.hpp"
#include "weaver/front/spelling.hpp"

namespace hpcweave::weaver {

using namespace clang;
using Kind = Pointcut::Kind;
using Role = ImplicitMemberSyntax::Role;

namespace {

/// The static type of the object that `member` is used on.
QualType class_of(const Expr& object, const Decl& member) {
  QualType type = object.IgnoreImpCasts()->getType();
  if (type->isPointerType()) type = type->getPointeeType();
  return type->isRecordType() ? type : type_of(*cast<TagDecl>(member.getDeclContext()));
}

} // namespace

bool is_access(const Occurrence& occurrence) {
  return is_about_data(occurrence.kind) && occurrence.kind != Kind::builtin;
}

Subject subject_of(const Occurrence& occurrence) {
  Subject subject{occurrence.kind, occurrence.function, occurrence.statement, occurrence.owner,
                  this_type(*occurrence.owner)};
  if (occurrence.kind == Kind::loop) return subject;
  if (is_access(occurrence)) {
    const auto& use = *cast<Expr>(occurrence.statement);
    const auto [variable, name] = *named_variable(use);
    subject.entity = variable;
    if (isa<FieldDecl>(variable))
      subject.target = class_of(*cast<MemberExpr>(name)->getBase(), *variable);
    if (occurrence.kind == Kind::set)
      subject.arguments = {use.getType()};
    else
      subject.result = occurrence.kind == Kind::get
                           ? use.getType()
                           : variable->getASTContext().getLValueReferenceType(use.getType());
    return subject;
  }
  const FunctionDecl& function = *occurrence.function;
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  for (const ParmVarDecl* parameter : function.parameters())
    subject.arguments.push_back(parameter->getType());
  subject.result = function.getReturnType();
  if (occurrence.kind != Kind::call) {
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(function)) subject.entity = method->getParent();
  } else if (isa<CXXConstructorDecl>(function)) {
    subject.result = type_of(*method->getParent());
  } else if (method && !method->isStatic()) {
    const auto& call = *cast<CallExpr>(occurrence.statement);
    const auto* member = dyn_cast<CXXMemberCallExpr>(&call);
    subject.target =
        class_of(*(member ? member->getImplicitObjectArgument() : call.getArg(0)), *method);
  }
  if (const auto* call = dyn_cast_or_null<CallExpr>(occurrence.statement);
      call && function.isVariadic())
    for (const Expr* extra : llvm::drop_begin(call->arguments(), function.getNumParams()))
      subject.arguments.push_back(extra->getType());
  return subject;
}

bool is_implicit(const CXXRecordDecl& record, Role role) {
  if (role == Role::destructor) {
    const CXXDestructorDecl* declared = record.getDestructor();
    return !declared || (!declared->isUserProvided() && !declared->isDeleted());
  }
  for (const CXXConstructorDecl* constructor : record.ctors())
    if (role == Role::default_constructor ? constructor->isDefaultConstructor()
        : role == Role::copy_constructor  ? constructor->isCopyConstructor()
                                          : constructor->isMoveConstructor())
      if (!constructor->isImplicit())
        return !constructor->isUserProvided() && !constructor->isDeleted();
  // The same in every unit, whether or not this one has used the member.
  if (role == Role::default_constructor) return !record.hasUserDeclaredConstructor();
  return !record.hasUserDeclaredMoveOperation() &&
         (role == Role::copy_constructor ||
          !(record.hasUserDeclaredCopyConstructor() || record.hasUserDeclaredCopyAssignment() ||
            record.hasUserDeclaredDestructor()));
}

Subject subject_of(const CXXRecordDecl& record, Role role) {
  const ASTContext& ast = record.getASTContext();
  const QualType type = type_of(record);
  const Kind kind = role == Role::destructor ? Kind::destruction : Kind::construction;
  Subject subject{kind, &record, nullptr, &record, type, {}, ast.VoidTy};
  if (role == Role::copy_constructor)
    subject.arguments = {ast.getLValueReferenceType(type.withConst())};
  if (role == Role::move_constructor) subject.arguments = {ast.getRValueReferenceType(type)};
  return subject;
}

std::string implicit_signature(const CXXRecordDecl& record, Role role) {
  const std::string type = name_of_class(record);
  return type + (role == Role::destructor ? "::~" : "::") + record.getName().str() + "(" +
         (role == Role::copy_constructor   ? "const " + type + " &"
          : role == Role::move_constructor ? type + " &&"
                                           : "") +
         ")";
}

} // namespace hpcweave::weaver
