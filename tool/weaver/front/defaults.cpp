#include "weaver/front/defaults.hpp"

#include "weaver/front/copies.hpp"
#include "weaver/front/spelling.hpp"

#include <llvm/ADT/StringExtras.h>

namespace hpcweave::weaver {

using namespace clang;

namespace {

/// Whether a `result` could point to a part of a `temporary`, or to memory that this owns.
bool may_point_into(const ASTContext& ast, QualType result, QualType temporary) {
  if (result->isRecordType() && !result.isTriviallyCopyableType(ast)) return false;
  return has_part(ast, result, [&](QualType part) {
    if (!part->isReferenceType() && !part->isPointerType()) return false;
    const QualType pointee = ast.getBaseElementType(part->getPointeeType());
    return temporary.isDestructedType() || pointee->isVoidType() ||
           has_part(ast, temporary,
                    [&](QualType it) { return ast.hasSameUnqualifiedType(it, pointee); });
  });
}

const Expr& value_of(const Expr& argument) {
  const auto* defaulted = dyn_cast<CXXDefaultArgExpr>(argument.IgnoreImplicit());
  return defaulted ? *defaulted->getExpr() : argument;
}

/// `T("text", 1)`, `T()` and `{}`.
std::optional<std::string> spell_construction(const Source& source, const Expr& written) {
  const auto* conversion = dyn_cast<CXXFunctionalCastExpr>(&written);
  const auto* made = dyn_cast<CXXConstructExpr>(
      conversion ? conversion->getSubExpr()->IgnoreImplicit() : &written);
  if (!made || made->getConstructor()->getAccess() != AS_public ||
      mobility_of(made->getType()) != Mobility::moves)
    return std::nullopt;
  const auto type = spell(source.ast, made->getType().getUnqualifiedType());
  std::vector<std::string> arguments;
  for (const Expr* argument : made->arguments()) {
    if (argument->isDefaultArgument()) break;
    const auto text = spell_constant(source, *argument);
    if (!text) return std::nullopt;
    arguments.push_back(*text);
  }
  if (!type) return std::nullopt;
  return "::weave_::Same<" + *type + ">(" + llvm::join(arguments, ", ") + ")";
}

} // namespace

std::optional<std::string> spell_constant(const Source& source, const Expr& argument) {
  const Expr& value = value_of(argument);
  const Expr* written = as_written(&value);
  const auto type = spell(source.ast, value.getType().getUnqualifiedType());
  if (!type || value.getType()->isArrayType()) return std::nullopt;
  std::string text;
  llvm::raw_string_ostream out(text);
  bool is_located = false;
  for_each_own_statement(&value, [&](const Stmt& part) { is_located |= isa<SourceLocExpr>(part); });
  Expr::EvalResult result;
  if (is_located) return std::nullopt;
  if (value.getType()->isIntegralOrEnumerationType() && written->EvaluateAsInt(result, source.ast))
    out << result.Val.getInt() << (result.Val.getInt().isUnsigned() ? "u" : "");
  else if (isa<StringLiteral, FloatingLiteral, IntegerLiteral, CXXNullPtrLiteralExpr>(written))
    written->printPretty(out, nullptr, source.ast.getPrintingPolicy());
  else if (const auto construction = spell_construction(source, *written))
    out << *construction;
  else
    return std::nullopt;
  return "static_cast<" + *type + ">(" + text + ")";
}

std::optional<ContextUse> default_location(const Source& source, const Stmt& call) {
  llvm::ArrayRef<const Expr*> arguments;
  SourceLocation closer;
  if (const auto* plain = dyn_cast<CallExpr>(&call)) {
    arguments = {plain->getArgs(), plain->getNumArgs()};
    closer = plain->getRParenLoc();
  } else if (const auto* construction = dyn_cast<CXXConstructExpr>(&call)) {
    arguments = {construction->getArgs(), construction->getNumArgs()};
    closer = construction->getParenOrBraceRange().getEnd();
  }
  std::string earlier;
  for (const Expr* argument : arguments) {
    const auto* defaulted = dyn_cast<CXXDefaultArgExpr>(argument->IgnoreImplicit());
    if (!defaulted) continue;
    const auto* value = dyn_cast<CallExpr>(as_written(defaulted->getExpr()));
    if (const auto token = source.find_token(closer); token && value && is_current_location(*value))
      return ContextUse{ContextUse::Kind::default_source_location,
                        {*token, *token},
                        source.unit.opener_of(*token),
                        earlier};
    const auto text = spell_constant(source, *argument);
    if (!text) break;
    earlier += *text + ", ";
  }
  return std::nullopt;
}

bool may_refer_to_default(const ASTContext& ast, QualType result, const Expr& argument) {
  const Expr* value = &value_of(argument);
  if (const auto* whole = dyn_cast<FullExpr>(value)) value = whole->getSubExpr();
  while (const auto* cast = dyn_cast<ImplicitCastExpr>(value)) value = cast->getSubExpr();
  const CXXRecordDecl* record = value->getType()->getAsCXXRecordDecl();
  return isa<MaterializeTemporaryExpr>(value) && may_point_into(ast, result, value->getType()) &&
         !(record && (record->isEmpty() || record->getName() == "source_location"));
}

} // namespace hpcweave::weaver
