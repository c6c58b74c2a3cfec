#include "weaver/language/declared_flags.hpp"

#include "weaver/language/words.hpp"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace hpcweave::weaver {
namespace {

/// The rest of the logical line that `text` starts in, without a comment that follows a space.
std::string rest_of_line(llvm::StringRef text) {
  std::string line;
  for (bool continues = true; continues;) {
    auto [part, rest] = text.split('\n');
    part.consume_back("\r");
    continues = part.consume_back("\\");
    line += part;
    text = rest;
  }
  return line.substr(0, std::min({line.find(" //"), line.find("\t//"), line.find(" /*")}));
}

} // namespace

std::optional<DeclaredFlags> parse_declared_flags(const std::string& path, const std::string& text,
                                                  Diagnostics& diagnostics) {
  DeclaredFlags flags;
  const Words words = split_into_words(text);
  for (const std::vector<Word>& directive : words.directives) {
    if (directive.size() < 3 || directive[1].text != "pragma" || directive[2].text != "hpcweave")
      continue;
    const Word& kind = directive[std::min<size_t>(3, directive.size() - 1)];
    std::vector<std::string>* list = kind.text == "cxxflags"   ? &flags.cxxflags
                                     : kind.text == "libs"     ? &flags.libs
                                     : kind.text == "compiler" ? &flags.compiler
                                                               : nullptr;
    if (!list) {
      diagnostics.error({path, kind.line, kind.column},
                        "expected 'cxxflags', 'libs' or 'compiler' after '#pragma hpcweave'");
      return std::nullopt;
    }
    llvm::BumpPtrAllocator allocator;
    llvm::StringSaver saver(allocator);
    llvm::SmallVector<const char*> arguments;
    llvm::cl::TokenizeGNUCommandLine(rest_of_line(llvm::StringRef(text).substr(kind.end())), saver,
                                     arguments);
    list->insert(list->end(), arguments.begin(), arguments.end());
  }
  return flags;
}

} // namespace hpcweave::weaver
