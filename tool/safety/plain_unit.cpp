#include "plain_unit.hpp"

#include "safety.hpp"

#include <clang/Frontend/ASTUnit.h>
#include <clang/Tooling/Tooling.h>

namespace hpcweave::safety {

std::string summary_text_of_plain_unit(const std::string& text, const std::string& path,
                                       std::vector<std::string> parser_flags) {
  using namespace clang::tooling;
  parser_flags.insert(parser_flags.end(),
                      {"-Wno-everything", "-D__HPCWEAVE__",
                       std::string("-resource-dir=") + HPCWEAVE_CLANG_RESOURCES});
  clang::IgnoringDiagConsumer silence;
  const std::unique_ptr<clang::ASTUnit> unit = buildASTFromCodeWithArgs(
      text, parser_flags, path, "clang", std::make_shared<clang::PCHContainerOperations>(),
      getClangStripDependencyFileAdjuster(), {}, &silence);
  if (!unit || unit->getDiagnostics().hasErrorOccurred()) return "";
  return UnitCheck(unit->getASTContext()).summary_text();
}

} // namespace hpcweave::safety
