#include "weaver/front/aspect_code.hpp"

#include "weaver/front/names.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>

namespace hpcweave::weaver {

using namespace clang;

namespace {

/// In advice that is a template, a call of an unknown function is no error yet.
void add_calls_of_later_functions(const ASTContext& ast, const Stmt* code,
                                  std::vector<SourceLocation>& locations) {
  if (!code) return;
  if (const auto* name = dyn_cast<UnresolvedLookupExpr>(code))
    if (name->getNumDecls() == 0 && !look_up(ast, name->getName().getAsString()).empty())
      locations.push_back(name->getNameLoc());
  for (const Stmt* child : code->children()) add_calls_of_later_functions(ast, child, locations);
}

/// The file that the command line names, and that holds or includes `location`.
OptionalFileEntryRef outermost_file(const SourceManager& sources, SourceLocation location) {
  OptionalFileEntryRef outermost;
  for (location = sources.getExpansionLoc(location); location.isValid();
       location = sources.getIncludeLoc(sources.getFileID(location)))
    if (const auto file = sources.getFileEntryRefForID(sources.getFileID(location)))
      outermost = file;
  return outermost;
}

/// Reports the aspects whose one instance cannot be made.
void check_instances(const Parsed& parsed, const Aspects& aspects, Diagnostics& diagnostics) {
  for (const AspectDeclaration& aspect : parsed.recording.declarations.aspects) {
    const std::string name = aspect.qualified_name();
    if (!llvm::is_contained(aspects.names, name)) continue;
    const std::vector<const NamedDecl*> found = look_up(parsed.ast, name);
    const auto* record = found.empty() ? nullptr : dyn_cast<CXXRecordDecl>(found.front());
    if (!record || !record->hasDefinition()) continue;
    // The weaver's own `aspectof` is a template.
    const bool makes_its_own = llvm::any_of(record->methods(), [](const CXXMethodDecl* it) {
      return it->getIdentifier() && it->getName().equals_insensitive("aspectof");
    });
    if (!makes_its_own && !record->hasDefaultConstructor())
      diagnostics.error(aspect.place,
                        "aspect '" + name +
                            "' has no default constructor to make its instance with; "
                            "add one, or a static 'aspectof()' that returns the instance");
  }
}

/// Also those in pointcuts that nothing uses.
void check_matchers(const Parsed& parsed, Diagnostics& diagnostics) {
  const Declarations& declared = parsed.recording.declarations;
  AstMatchers matchers(parsed.ast, diagnostics);
  for (const PointcutDeclaration& named : declared.pointcuts)
    if (named.definition) matchers.check(*named.definition);
  for (const AdviceDeclaration& advice : declared.advice) matchers.check(advice.pointcut);
  for (const OrderDeclaration& order : declared.orders) matchers.check(order.pointcut);
  for (const IntroductionDeclaration& it : declared.introductions) matchers.check(it.pointcut);
}

} // namespace

Aspects aspects_of(const Parsed& parsed, llvm::ArrayRef<std::string> order,
                   Diagnostics& diagnostics) {
  const auto is_abstract = [&](const std::string& name) {
    return llvm::any_of(look_up(parsed.ast, name), [](const NamedDecl* found) {
      const auto* record = dyn_cast<CXXRecordDecl>(found);
      return record && record->hasDefinition() && record->isAbstract();
    });
  };
  Aspects aspects = resolve_aspects(parsed.recording.declarations, order, is_abstract, diagnostics);
  check_matchers(parsed, diagnostics);
  if (!parsed.errors.any) check_instances(parsed, aspects, diagnostics);
  return aspects;
}

const FunctionDecl* function_of(const ASTContext& ast, const AdviceDeclaration& advice) {
  const std::vector<const NamedDecl*> found = look_up(ast, advice.qualified_name());
  return found.empty() ? nullptr : found.front()->getAsFunction();
}

std::optional<Lack> find_lack(const BodyFacts& advice, const Subject& subject) {
  using Kind = Pointcut::Kind;
  const auto needs = [&](const char* member) { return advice.needed.contains(member); };
  const bool is_body = !subject.statement;
  if (advice.arguments_needed > subject.arguments.size())
    return Lack{"arg<" + std::to_string(advice.arguments_needed - 1) + ">()",
                "select them with args()", std::to_string(subject.arguments.size())};
  if (needs("that") && subject.that.isNull()) return Lack{"that()", "select them with that()"};
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(subject.entity);
  if (needs("target") && (is_body ? subject.that : subject.target).isNull() && (is_body || !method))
    return Lack{"target()", "select them with target()"};
  if (needs("result") && (subject.result.isNull() || subject.result->isVoidType()))
    return Lack{"result()", "leave those out with !result(\"void\")"};
  if (needs("entity") && !llvm::is_contained({Kind::get, Kind::set, Kind::ref}, subject.kind))
    return Lack{"entity()", "only get, set and ref have one"};
  if (needs("range") && subject.kind != Kind::loop) return Lack{"a range", "only a loop has one"};
  return std::nullopt;
}

std::vector<std::string>
aspect_files_that_need_the_program(const Parsed& parsed, llvm::ArrayRef<std::string> aspect_files) {
  std::vector<SourceLocation> locations = parsed.errors.locations;
  for (const AdviceDeclaration& advice : parsed.recording.declarations.advice)
    if (const auto* function =
            advice.body.uses_join_point ? function_of(parsed.ast, advice) : nullptr)
      add_calls_of_later_functions(parsed.ast, function->getBody(), locations);

  std::set<llvm::sys::fs::UniqueID> needy;
  for (const SourceLocation location : locations)
    if (const auto file = outermost_file(parsed.ast.getSourceManager(), location))
      needy.insert(file->getUniqueID());
  std::vector<std::string> paths;
  for (const std::string& path : aspect_files)
    if (llvm::sys::fs::UniqueID id; !llvm::sys::fs::getUniqueID(path, id) && needy.contains(id))
      paths.push_back(path);
  return paths;
}

std::vector<TokenIndex> classes_open_to_aspects(const Source& source, const Program& program) {
  llvm::StringSet<> words;
  for (const Token& token : source.unit.tokens)
    if (source.unit.files[token.file].is_aspect) words.insert(token.text);

  std::set<TokenIndex> braces;
  for (const CXXRecordDecl* record :
       llvm::concat<const CXXRecordDecl* const>(program.classes, program.class_templates)) {
    const auto brace = source.find_token(record->getBraceRange().getEnd());
    if (!brace || !record->getIdentifier()) continue;
    // Constructors, operators and bases are used without their names.
    const bool is_named = words.contains(record->getName()) || words.contains("That");
    const auto is_wanted = [&](const Decl* member) {
      const auto* named = dyn_cast<NamedDecl>(member);
      return named && !named->isImplicit() && named->getAccessUnsafe() != AS_public &&
             (named->getIdentifier() ? words.contains(named->getName()) : is_named);
    };
    const auto is_hidden = [](const CXXBaseSpecifier& base) {
      return base.getAccessSpecifier() != AS_public;
    };
    if (llvm::any_of(record->decls(), is_wanted) ||
        (is_named && llvm::any_of(record->bases(), is_hidden)))
      braces.insert(*brace);
  }
  return {braces.begin(), braces.end()};
}

} // namespace hpcweave::weaver
