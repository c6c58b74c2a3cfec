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
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include <cstring>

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

/// Keeps Clang's errors, since one may turn out to be none in a later parse.
class ErrorList : public clang::DiagnosticConsumer {
public:
  ErrorList(clang::CompilerInstance& compiler, const Recording& recording, Errors& errors)
      : printer_(stream_,
#if CLANG_VERSION_MAJOR < 21
                 &
#endif
                 compiler.getDiagnosticOpts()),
        recording_(recording), errors_(errors) {
  }

  void BeginSourceFile(const clang::LangOptions& language,
                       const clang::Preprocessor* preprocessor) override {
    printer_.BeginSourceFile(language, preprocessor);
  }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    const bool is_note = level == clang::DiagnosticsEngine::Note;
    if (!is_note) is_kept_ = add(diagnostic);
    if (!is_kept_) return;
    Remark remark = remark_of(diagnostic);
    if (!is_note) {
      // What follows from too old a standard is noise.
      is_too_old_ = llvm::StringRef(remark.text).contains("hpcweave needs C++");
      errors_.list.push_back({std::move(remark)});
    } else if (is_request(remark.text)) {
      errors_.list.back().requests.push_back(std::move(remark));
    } else if (!remark.code.empty()) {
      errors_.list.back().notes.push_back(std::move(remark));
    }
    printer_.HandleDiagnostic(level, diagnostic);
    errors_.list.back().printed += std::exchange(printed_, "");
  }

private:
  static constexpr size_t most_kept = 200;

  /// Whether to keep it.
  bool add(const clang::Diagnostic& diagnostic) {
    if (has_place(diagnostic)) {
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
    return !is_too_old_ && errors_.list.size() < most_kept;
  }

  static bool has_place(const clang::Diagnostic& diagnostic) {
    return diagnostic.hasSourceManager() && diagnostic.getLocation().isValid();
  }

  /// Clang words each step of an instantiation's history in one of these ways.
  static bool is_request(llvm::StringRef note) {
    return note.starts_with("while ") || note.ends_with("requested here") ||
           note.ends_with("required here");
  }

  static Remark remark_of(const clang::Diagnostic& diagnostic) {
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    Remark remark{{}, std::string(text)};
    if (!has_place(diagnostic)) return remark;
    const clang::SourceManager& sources = diagnostic.getSourceManager();
    const clang::SourceLocation location = sources.getFileLoc(diagnostic.getLocation());
    const clang::PresumedLoc at = sources.getPresumedLoc(location);
    if (at.isInvalid()) return remark;
    remark.place = {llvm::sys::path::remove_leading_dotslash(at.getFilename()).str(), at.getLine(),
                    at.getColumn()};
    const char* code = sources.getCharacterData(location);
    if (!sources.isInSystemHeader(location) && !remark.place.file.starts_with('<'))
      remark.code.assign(code, std::strcspn(code, "\r\n"));
    return remark;
  }

  std::string printed_;
  llvm::raw_string_ostream stream_{printed_};
  clang::TextDiagnosticPrinter printer_;
  const Recording& recording_;
  Errors& errors_;
  bool is_kept_ = false;
  bool is_too_old_ = false;
};

class Action : public clang::ASTFrontendAction {
public:
  Action(const WeaveRequest& request, const Reading& reading, Diagnostics& diagnostics,
         Errors& errors, llvm::function_ref<void(const Parsed&)> use)
      : request_(request), reading_(reading), diagnostics_(diagnostics), errors_(errors),
        use_(use) {}

private:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    compiler.getDiagnostics().setClient(new ErrorList(compiler, recording_, errors_));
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
    if (compiler.getLangOpts().CPlusPlus && !reading_.is_woven)
      preprocessor.setPredefines(prelude.str() + preprocessor.getPredefines());
    show_macros_of(request_.compiler, !reading_.libraries_see_clang, preprocessor);
    if (!reading_.is_woven) record(preprocessor, request_.aspect_files, recording_, diagnostics_);
    ASTFrontendAction::ExecuteAction();
    use_({compiler.getASTContext(), recording_, instantiations_, errors_});
  }

  const WeaveRequest& request_;
  const Reading& reading_;
  Diagnostics& diagnostics_;
  Errors& errors_;
  llvm::function_ref<void(const Parsed&)> use_;
  Recording recording_;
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

std::vector<ClangError> parse(const WeaveRequest& request, const Reading& reading,
                              Diagnostics& diagnostics,
                              llvm::function_ref<void(const Parsed&)> use) {
  std::vector<std::string> flags = request.parser_flags;
  if (reading.is_woven) flags.emplace_back("-ftemplate-backtrace-limit=0");
  for (const std::string& path : request.aspect_files)
    if (!reading.is_woven && !reading.late_aspect_files.contains(path))
      flags.insert(flags.end(), {"-Xclang", "-include", "-Xclang", path});

  for (;;) {
    Errors errors;
    bool has_started = false;
    const auto note_and_use = [&](const Parsed& parsed) {
      has_started = true;
      use(parsed);
    };
    run_clang(flags, request.source,
              std::make_unique<Action>(request, reading, diagnostics, errors, note_and_use));
    const auto precompiled = llvm::find(flags, "-include-pch");
    if (has_started || precompiled == flags.end()) return std::move(errors.list);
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
