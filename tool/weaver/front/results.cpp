#include "weaver/front/results.hpp"

#include "weaver/front/spelling.hpp"

#include <llvm/ADT/StringExtras.h>

namespace hpcweave::weaver {

using namespace clang;
using llvm::is_contained;

namespace {

/// The tokens of a result type, without the specifiers and attributes among them. Empty if the
/// type wraps around the function's name.
std::string without_specifiers(const Unit& unit, Span span) {
  std::string text;
  for (TokenIndex at = span.first; at <= span.last; ++at) {
    const llvm::StringRef word = unit.text(at);
    if (word == "__attribute__" || word == "__declspec") {
      at = unit.closer_of(at + 1);
    } else if (word == "[" && unit.text(at + 1) == "[") {
      at = unit.closer_of(at);
    } else if (!is_contained({"static", "inline", "__inline", "__inline__", "virtual", "constexpr",
                              "friend", "extern", "\"C\"", "\"C++\"", "__extension__"},
                             word)) {
      const TokenIndex last = word == "(" || word == "{" ? unit.closer_of(at) : at;
      if (last > span.last) return "";
      if (!text.empty() && (unit.tokens[at].follows_space || llvm::isAlpha(word[0]))) text += ' ';
      text += unit.spelling({at, last});
      at = last;
    }
  }
  return text;
}

/// Whether it is that of a member which the body can see, and the function's head not yet.
bool names_later_member(const FunctionDecl& function, llvm::StringRef name) {
  const ASTContext& ast = function.getASTContext();
  const auto is_later = [&](const NamedDecl* member) {
    return !ast.getSourceManager().isBeforeInTranslationUnit(member->getLocation(),
                                                             function.getLocation());
  };
  for (const DeclContext* scope = function.getLexicalDeclContext(); scope->isRecord();
       scope = scope->getLexicalParent())
    if (llvm::any_of(scope->lookup(&ast.Idents.get(name)), is_later)) return true;
  return false;
}

/// Whether a name in front of a function would mean something else inside it.
bool is_hidden_inside(const FunctionDecl& function, llvm::StringRef name) {
  if (llvm::any_of(function.parameters(), [&](auto* it) { return it->getName() == name; }))
    return true;
  if (names_later_member(function, name)) return true;
  const DeclarationName identifier(&function.getASTContext().Idents.get(name));
  for (const DeclContext* scope = function.getDeclContext();
       function.isOutOfLine() && scope && !scope->Encloses(function.getLexicalDeclContext());
       scope = scope->getParent())
    if (scope->isLookupContext() && !scope->lookup(identifier).empty()) return true;
  return false;
}

} // namespace

std::optional<std::string> spell_result(const Source& source, Occurrences occurrences) {
  std::optional<std::string> text;
  for (const Occurrence* occurrence : occurrences) {
    const auto& function = *cast<FunctionDecl>(occurrence->owner);
    const auto here =
        spell(source.ast, function.getReturnType(), &function, function.getBody()->getBeginLoc());
    if (!here || (text && text != here)) return std::nullopt;
    text = here;
  }
  return text;
}

bool has_no_result_type(const FunctionDecl& function) {
  return isa<CXXConstructorDecl, CXXDestructorDecl>(function);
}

std::string result_type(const Source& source, Occurrences occurrences) {
  const FunctionDecl& function = written_definition(*cast<FunctionDecl>(occurrences[0]->owner));
  const Unit& unit = source.unit;
  const FunctionTypeLoc type = function.getFunctionTypeLoc();
  const auto is_qualifier = [&](TokenIndex at) {
    return is_contained({"const", "volatile"}, unit.text(at));
  };
  const auto has_hidden_name = [&](Span span, auto is_hidden) {
    for (TokenIndex at = span.first; at <= span.last; ++at)
      if (unit.text(at - 1) != "::" && is_hidden(function, unit.text(at))) return true;
    return false;
  };
  if (type && function.getType()->castAs<FunctionProtoType>()->hasTrailingReturn()) {
    Span span = source.span(type.getReturnLoc().getSourceRange());
    while (unit.text(span.first - 1) != "->") --span.first;
    while (is_qualifier(span.last + 1)) ++span.last;
    const auto canonical = has_hidden_name(span, names_later_member)
                               ? spell_result(source, occurrences)
                               : std::nullopt;
    return canonical.value_or(unit.spelling(span));
  }
  if (is_in_lambda_class(function)) return "auto";
  const TokenIndex name = source.token(function.getLocation());
  if (type && isa<CXXConversionDecl>(function))
    return unit.spelling({name + 1, source.token(type.getLParenLoc()) - 1});

  const Span span{
      source.token(function.getInnerLocStart()),
      (function.getQualifier() ? source.token(function.getQualifierLoc().getBeginLoc()) : name) -
          1};
  std::string written = without_specifiers(unit, span);
  if (written.empty() || has_hidden_name(span, is_hidden_inside))
    if (const auto canonical = spell_result(source, occurrences)) return *canonical;
  if (written.empty()) throw Unweavable{"its result type has no name; write it after '->'"};
  return written;
}

} // namespace hpcweave::weaver
