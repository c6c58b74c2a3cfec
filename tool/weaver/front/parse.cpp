#include "weaver/front/parse.hpp"

#include "weaver/front/compiler_view.hpp"
#include "weaver/precompile.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclGroup.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Process.h>

namespace hpcweave::weaver {
namespace {

/// What advice and slices may name of <hpcweave/weaving.hpp>, which the parser does not read.
constexpr llvm::StringLiteral prelude =
    "namespace AC { enum JPType { CALL, EXECUTION, CONSTRUCTION, DESTRUCTION, LOOP, "
    "GET, SET, REF, BUILTIN }; typedef const char* Type; struct Action { void trigger(); }; }\n"
    "#define HPCWEAVE_CONSUME(counter) HPCWEAVE_DISCARD(counter)\n"
    "#define HPCWEAVE_DISCARD(counter)\n";

class InstantiationList : public clang::ASTConsumer {
public:
  explicit InstantiationList(std::vector<const clang::Decl*>& list) : list_(list) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (const clang::Decl* declaration : group)
      if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration))
        if (function->isTemplateInstantiation()) list_.push_back(function);
    return true;
  }
  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    if (const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(tag))
      if (record->getTemplateInstantiationPattern()) list_.push_back(record);
  }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override {
    list_.push_back(variable);
  }

private:
  std::vector<const clang::Decl*>& list_;
};

/// Keeps Clang's messages, since an error may turn out to be none in a later parse.
class ErrorList : public clang::TextDiagnosticPrinter {
public:
  ErrorList(clang::CompilerInstance& compiler, llvm::raw_ostream& messages,
            const Recording& recording, Errors& errors)
      : TextDiagnosticPrinter(messages,
#if CLANG_VERSION_MAJOR < 21
                              &
#endif
                              compiler.getDiagnosticOpts()),
        recording_(recording), errors_(errors) {
  }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (level != clang::DiagnosticsEngine::Note) is_shown_ = add(diagnostic);
    if (is_shown_) TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
  }

private:
  static constexpr unsigned most_shown = 20;

  /// Whether to show it.
  bool add(const clang::Diagnostic& diagnostic) {
    if (diagnostic.hasSourceManager() && diagnostic.getLocation().isValid()) {
      const clang::SourceManager& sources = diagnostic.getSourceManager();
      const clang::SourceLocation location = sources.getExpansionLoc(diagnostic.getLocation());
      // Woven classes befriend the aspects.
      if (recording_.aspect_files.contains(sources.getFileID(location)) &&
          clang::DiagnosticIDs::getDiagnosticSFINAEResponse(diagnostic.getID()) ==
              clang::DiagnosticIDs::SFINAE_AccessControl)
        return false;
      if (sources.isInSystemHeader(location))
        errors_.in_library |= !errors_.any;
      else
        errors_.locations.push_back(location);
    }
    errors_.any = true;
    // What follows from too old a standard is noise.
    if (is_too_old_) return false;
    is_too_old_ = says_too_old(diagnostic);
    return getNumErrors() < most_shown;
  }

  static bool says_too_old(const clang::Diagnostic& diagnostic) {
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    return text.str().contains("hpcweave needs C++");
  }

  const Recording& recording_;
  Errors& errors_;
  bool is_shown_ = true;
  bool is_too_old_ = false;
};

class Action : public clang::ASTFrontendAction {
public:
  Action(const WeaveRequest& request, const Reading& reading, Diagnostics& diagnostics,
         llvm::raw_ostream& messages, llvm::function_ref<void(const Parsed&)> use)
      : request_(request), reading_(reading), diagnostics_(diagnostics), messages_(messages),
        use_(use) {}

private:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    compiler.getDiagnostics().setClient(new ErrorList(compiler, messages_, recording_, errors_));
    compiler.setVerboseOutputStream(messages_);
    for (const auto& [path, text] : reading_.overrides)
      compiler.getPreprocessorOpts().addRemappedFile(
          path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&,
                                                        llvm::StringRef) override {
    return std::make_unique<InstantiationList>(instantiations_);
  }

  /// Loading a precompiled header replaces the predefines, so they cannot be set any earlier.
  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    if (compiler.getLangOpts().CPlusPlus)
      preprocessor.setPredefines(prelude.str() + preprocessor.getPredefines());
    show_macros_of(request_.compiler, !reading_.libraries_see_clang, preprocessor);
    record(preprocessor, request_.aspect_files, recording_, diagnostics_);
    ASTFrontendAction::ExecuteAction();
    use_({compiler.getASTContext(), recording_, instantiations_, errors_});
  }

  const WeaveRequest& request_;
  const Reading& reading_;
  Diagnostics& diagnostics_;
  llvm::raw_ostream& messages_;
  llvm::function_ref<void(const Parsed&)> use_;
  Recording recording_;
  Errors errors_;
  std::vector<const clang::Decl*> instantiations_;
};

class Precompilation : public clang::GeneratePCHAction {
public:
  Precompilation(const std::string& text, const std::string& output,
                 std::vector<std::string>& inputs)
      : text_(text), output_(output), inputs_(inputs) {}

private:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    compiler.getDiagnostics().setClient(new clang::IgnoringDiagConsumer);
    compiler.getLangOpts().PCHInstantiateTemplates = true;
    compiler.getFrontendOpts().OutputFile = output_;
    compiler.getFrontendOpts().IncludeTimestamps = false;
    return true;
  }

  void ExecuteAction() override {
    clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.setPredefines(preprocessor.getPredefines() + text_);
    GeneratePCHAction::ExecuteAction();

    const clang::SourceManager& sources = preprocessor.getSourceManager();
    for (unsigned i = 0; i < sources.local_sloc_entry_size(); ++i) {
      const clang::SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(i);
      if (!entry.isFile() || entry.getFile().getIncludeLoc().isInvalid()) continue;
      inputs_.push_back(entry.getFile().getName().str());
      has_users_header_ |= !clang::SrcMgr::isSystem(entry.getFile().getFileCharacteristic());
    }
  }

  /// The program's own headers must be read, to be woven.
  bool shouldEraseOutputFiles() override {
    return has_users_header_ || GeneratePCHAction::shouldEraseOutputFiles();
  }

  const std::string& text_;
  const std::string& output_;
  std::vector<std::string>& inputs_;
  bool has_users_header_ = false;
};

void run_clang(llvm::ArrayRef<std::string> flags, const std::string& source,
               std::unique_ptr<clang::FrontendAction> action) {
  // The last -resource-dir counts, so the request may have its own.
  std::vector<std::string> command{"clang++",
                                   "-fsyntax-only",
                                   "-w",
                                   "-Wno-everything",
                                   "-ferror-limit=0",
                                   "-D__HPCWEAVE__",
                                   std::string("-resource-dir=") + HPCWEAVE_CLANG_RESOURCES};
  llvm::append_range(command, flags);
  command.insert(command.end(), {"--", source});
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions());
  clang::tooling::ToolInvocation(std::move(command), std::move(action), files.get()).run();
}

} // namespace

std::string parse(const WeaveRequest& request, const Reading& reading, Diagnostics& diagnostics,
                  llvm::function_ref<void(const Parsed&)> use) {
  std::vector<std::string> flags = request.parser_flags;
  for (const std::string& path : request.aspect_files)
    if (!reading.late_aspect_files.contains(path))
      flags.insert(flags.end(), {"-Xclang", "-include", "-Xclang", path});

  for (;;) {
    std::string messages;
    llvm::raw_string_ostream out(messages);
    bool has_started = false;
    const auto note_and_use = [&](const Parsed& parsed) {
      has_started = true;
      use(parsed);
    };
    run_clang(flags, request.source,
              std::make_unique<Action>(request, reading, diagnostics, out, note_and_use));
    const auto precompiled = llvm::find(flags, "-include-pch");
    if (has_started || precompiled == flags.end()) return messages;
    flags.erase(precompiled, precompiled + 2);
  }
}

std::vector<std::string> precompile(const WeaveRequest& request, const std::string& text,
                                    const std::string& output) {
  std::vector<std::string> inputs;
  // To LLVM, a full disk is a fatal error.
  const llvm::ScopedFatalErrorHandler leave(
      [](void*, const char*, bool) { llvm::sys::Process::Exit(1); });
  llvm::CrashRecoveryContext::Enable();
  llvm::CrashRecoveryContext().RunSafely([&] {
    run_clang(request.parser_flags, "/dev/null",
              std::make_unique<Precompilation>(text, output, inputs));
  });
  llvm::CrashRecoveryContext::Disable();
  return inputs;
}

} // namespace hpcweave::weaver
