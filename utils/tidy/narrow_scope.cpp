/// A plugin that keeps clang-tidy to the main file, as clangd does, or with TIDY_HEADERS set, out
/// of system headers. By itself it parses and matches every header again for each source, which is
/// most of its run time.

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include <cstdlib>

namespace {

bool is_in_scope(const clang::Decl& declaration) {
  static const bool checks_headers = std::getenv("TIDY_HEADERS") != nullptr;
  const clang::SourceManager& sources = declaration.getASTContext().getSourceManager();
  const clang::SourceLocation place = sources.getExpansionLoc(declaration.getLocation());
  if (place.isInvalid()) return false;
  return checks_headers ? !sources.isInSystemHeader(place) : sources.isWrittenInMainFile(place);
}

class Consumer : public clang::ASTConsumer {
public:
  bool shouldSkipFunctionBody(clang::Decl* function) override { return !is_in_scope(*function); }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    std::vector<clang::Decl*> ours;
    for (clang::Decl* declaration : context.getTranslationUnitDecl()->noload_decls())
      if (is_in_scope(*declaration)) ours.push_back(declaration);
    context.setTraversalScope(ours);
  }
};

class Action : public clang::PluginASTAction {
public:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    return std::make_unique<Consumer>();
  }
  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>&) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<Action> registration("narrow-scope", "");

} // namespace
