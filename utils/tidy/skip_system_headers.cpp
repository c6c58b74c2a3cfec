/// A plugin that keeps clang-tidy out of system headers, as clangd does. clang-tidy 19 parses and
/// matches all of them and then discards what it found there, which is most of its run time.

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace {

bool is_in_system_header(const clang::Decl& declaration) {
  const clang::SourceManager& sources = declaration.getASTContext().getSourceManager();
  const clang::SourceLocation place = sources.getExpansionLoc(declaration.getLocation());
  return place.isInvalid() || sources.isInSystemHeader(place);
}

class Consumer : public clang::ASTConsumer {
public:
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    return is_in_system_header(*function);
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    std::vector<clang::Decl*> ours;
    for (clang::Decl* declaration : context.getTranslationUnitDecl()->decls())
      if (!is_in_system_header(*declaration)) ours.push_back(declaration);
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

const clang::FrontendPluginRegistry::Add<Action> registration("skip-system-headers", "");

} // namespace
