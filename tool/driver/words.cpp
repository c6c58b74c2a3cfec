#include "words.hpp"

#include "failure.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/StringSaver.h>

#include <cstdlib>

namespace hpcweave::driver {
namespace {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](char c) {
    return llvm::isAlnum(c) || !llvm::isASCII(c) || llvm::StringRef("+,-./:=@_%").contains(c);
  };
  if (!word.empty() && llvm::all_of(word, is_plain)) return word;
  return "'" + llvm::join(llvm::split(word, '\''), R"('\'')") + "'";
}

} // namespace

Words split_quoted(std::string_view text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

Words split_list(std::string_view text, char separator) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(text).split(parts, separator, -1, /*KeepEmpty=*/false);
  return {parts.begin(), parts.end()};
}

Words expand_response_files(const Words& words) {
  llvm::SmallVector<const char*> expanded;
  for (const std::string& word : words) expanded.push_back(word.c_str());
  llvm::BumpPtrAllocator memory;
  llvm::cl::ExpansionContext context(memory, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.expandResponseFiles(expanded))
    throw Failure(llvm::toString(std::move(error)));
  return {expanded.begin(), expanded.end()};
}

std::string shell_line(const Words& words) {
  return llvm::join(llvm::map_range(words, shell_word), " ");
}

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

} // namespace hpcweave::driver
