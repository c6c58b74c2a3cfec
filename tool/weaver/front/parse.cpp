#include "weaver/front/parse.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclGroup.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Tooling.h>

namespace hpcweave::weaver {
namespace {

/// What advice and slices may name of <hpcweave/weaving.hpp>, which the parser does not read.
constexpr llvm::StringLiteral prelude =
    "namespace AC { enum JPType { CALL, EXECUTION, CONSTRUCTION, DESTRUCTION, LOOP }; }\n"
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

class Action : public clang::ASTFrontendAction {
public:
  Action(const WeaveRequest& request, const Overrides& overrides, Diagnostics& diagnostics,
         llvm::raw_ostream& messages, llvm::function_ref<void(const Parsed&)> use)
      : request_(request), overrides_(overrides), diagnostics_(diagnostics), messages_(messages),
        use_(use) {}

private:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    // An error may turn out to be none, once slices have been added.
    compiler.getDiagnostics().setClient(
        new clang::TextDiagnosticPrinter(messages_,
#if CLANG_VERSION_MAJOR < 21
                                         &
#endif
                                         compiler.getDiagnosticOpts()));
    compiler.setVerboseOutputStream(messages_);
    for (const auto& [path, text] : overrides_)
      compiler.getPreprocessorOpts().addRemappedFile(
          path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.setPredefines(prelude.str() + preprocessor.getPredefines());
    record(preprocessor, request_.aspect_files, recording_, diagnostics_);
    return std::make_unique<InstantiationList>(instantiations_);
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    clang::CompilerInstance& compiler = getCompilerInstance();
    use_({compiler.getASTContext(), recording_, instantiations_,
          compiler.getDiagnostics().hasErrorOccurred()});
  }

  const WeaveRequest& request_;
  const Overrides& overrides_;
  Diagnostics& diagnostics_;
  llvm::raw_ostream& messages_;
  llvm::function_ref<void(const Parsed&)> use_;
  Recording recording_;
  std::vector<const clang::Decl*> instantiations_;
};

} // namespace

std::string parse(const WeaveRequest& request, const Overrides& overrides, Diagnostics& diagnostics,
                  llvm::function_ref<void(const Parsed&)> use) {
  // The last -resource-dir counts, so the request may have its own.
  std::vector<std::string> command{"clang++", "-fsyntax-only", "-w", "-D__HPCWEAVE__",
                                   std::string("-resource-dir=") + HPCWEAVE_CLANG_RESOURCES};
  llvm::append_range(command, request.parser_flags);
  for (const std::string& path : request.aspect_files)
    command.insert(command.end(), {"-Xclang", "-include", "-Xclang", path});
  command.insert(command.end(), {"--", request.source});

  std::string messages;
  llvm::raw_string_ostream out(messages);
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions());
  clang::tooling::ToolInvocation(
      std::move(command), std::make_unique<Action>(request, overrides, diagnostics, out, use),
      files.get())
      .run();
  return messages;
}

} // namespace hpcweave::weaver
