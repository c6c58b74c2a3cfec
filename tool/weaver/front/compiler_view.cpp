#include "weaver/front/compiler_view.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace hpcweave::weaver {
namespace {

using namespace clang;

/// The compiler's macros are read under this prefix, and take their own names when they are shown.
constexpr llvm::StringLiteral disguise = "weave_compilers_";
/// What `__has_builtin(x)` and its kin expand to. It is defined anew for each use.
constexpr llvm::StringLiteral answer = "weave_answer";

std::string disguised_definitions(const Compiler& compiler) {
  std::string text;
  for (StringRef line : compiler.definitions)
    if (line.consume_front("#define ")) text += ("#define " + disguise + line + "\n").str();
  for (const std::string& test : compiler.feature_tests)
    text += ("#define " + disguise + test + "(...) " + answer + "\n").str();
  return text;
}

class CompilerView : public PPCallbacks {
public:
  CompilerView(const Compiler& compiler, bool in_libraries, Preprocessor& preprocessor)
      : compiler_(compiler), in_libraries_(in_libraries), preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()) {}

  void LexedFileChanged(FileID id, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                        FileID, SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile) {
      // The source is entered before any macro is defined, and is then left for the predefines.
      if (id == sources_.getMainFileID()) return;
      if (id == preprocessor_.getPredefinesFileID() ||
          (SrcMgr::isSystem(kind) && (!in_libraries_ || is_in_system_ || is_for_clang(id))))
        for_clang_.insert(id);
    }
    const bool is_for_clang = for_clang_.contains(id);
    is_in_system_ = is_for_clang && id != preprocessor_.getPredefinesFileID();
    if (is_shown_ == is_for_clang) exchange_macros();
  }

  void MacroExpands(const Token& name, const MacroDefinition& definition, SourceRange,
                    const MacroArgs* arguments) override {
    if (!is_shown_ || !feature_tests_.contains(definition.getMacroInfo())) return;
    std::string question = preprocessor_.getSpelling(name) + "(";
    for (const Token* it = arguments->getUnexpArgument(0); it->isNot(tok::eof); ++it)
      question += preprocessor_.getSpelling(*it);
    question += ")";
    const auto [entry, is_new] = answers_.try_emplace(question);
    if (is_new) entry->second = make_number(compiler_.evaluate(question), name.getLocation());
    define(preprocessor_.getIdentifierInfo(answer), entry->second);
  }

private:
  /// Whether a system header is part of the language's implementation.
  bool is_for_clang(FileID id) const {
    const OptionalFileEntryRef file = sources_.getFileEntryRefForID(id);
    if (!file) return true;
    const auto holds_it = [&](const std::string& folder) {
      return file->getName().starts_with(folder);
    };
    const StringRef text = sources_.getBufferData(id);
    return holds_it(preprocessor_.getHeaderSearchInfo().getHeaderSearchOpts().ResourceDir) ||
           llvm::any_of(compiler_.own_folders, holds_it) || text.contains("<features.h>") ||
           text.contains("<bits/") || text.contains("__BEGIN_DECLS");
  }

  void find_differences() {
    llvm::DenseMap<IdentifierInfo*, MacroInfo*> compilers;
    std::vector<IdentifierInfo*> clangs;
    for (const auto& entry : preprocessor_.macros()) {
      StringRef name = entry.first->getName();
      const bool is_compilers = name.consume_front(disguise);
      IdentifierInfo* identifier = preprocessor_.getIdentifierInfo(name);
      MacroInfo* macro = preprocessor_.getMacroInfo(entry.first);
      if (is_compilers) {
        compilers[identifier] = macro;
        if (llvm::is_contained(compiler_.feature_tests, name)) feature_tests_.insert(macro);
      } else if (macro && (macro->isBuiltinMacro()
                               ? llvm::is_contained(feature_test_names, name)
                               : sources_.isWrittenInBuiltinFile(macro->getDefinitionLoc()))) {
        clangs.push_back(identifier);
      }
    }
    for (IdentifierInfo* name : clangs)
      if (name->getName().starts_with("_")) compilers.try_emplace(name, nullptr);
    for (const auto& [name, macro] : compilers) {
      const MacroInfo* own = preprocessor_.getMacroInfo(name);
      if (!own || !macro || !macro->isIdenticalTo(*own, preprocessor_, /*Syntactically=*/true))
        hidden_.emplace_back(name, macro);
    }
  }

  void exchange_macros() {
    if (!std::exchange(knows_differences_, true)) find_differences();
    is_shown_ = !is_shown_;
    for (auto& [name, macro] : hidden_)
      define(name, std::exchange(macro, preprocessor_.getMacroInfo(name)));
  }

  /// A null `macro` undefines the name.
  void define(IdentifierInfo* name, MacroInfo* macro) {
    if (macro) {
      preprocessor_.appendDefMacroDirective(name, macro);
    } else if (name->hasMacroDefinition()) {
      preprocessor_.appendMacroDirective(
          name, new (preprocessor_.getPreprocessorAllocator())
                    UndefMacroDirective(sources_.getLocForStartOfFile(sources_.getMainFileID())));
    }
  }

  MacroInfo* make_number(unsigned long value, SourceLocation use) {
    Token number;
    number.startToken();
    number.setKind(tok::numeric_constant);
    preprocessor_.CreateString(std::to_string(value), number);
    MacroInfo* macro = preprocessor_.AllocateMacroInfo(sources_.getFileLoc(use));
    macro->setTokens(number, preprocessor_.getPreprocessorAllocator());
    return macro;
  }

  const Compiler& compiler_;
  const bool in_libraries_;
  Preprocessor& preprocessor_;
  const SourceManager& sources_;

  /// For each name that the compilers define differently, the definition that is not in force.
  std::vector<std::pair<IdentifierInfo*, MacroInfo*>> hidden_;
  llvm::DenseSet<const MacroInfo*> feature_tests_;
  llvm::StringMap<MacroInfo*> answers_;
  llvm::DenseSet<FileID> for_clang_;
  bool knows_differences_ = false;
  bool is_shown_ = false;
  bool is_in_system_ = false;
};

} // namespace

void show_macros_of(const Compiler& compiler, bool in_libraries, Preprocessor& preprocessor) {
  if (compiler.definitions.empty()) return;
  preprocessor.setPredefines(disguised_definitions(compiler) + preprocessor.getPredefines());
  preprocessor.addPPCallbacks(std::make_unique<CompilerView>(compiler, in_libraries, preprocessor));
}

} // namespace hpcweave::weaver
