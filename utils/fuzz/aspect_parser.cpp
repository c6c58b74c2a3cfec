// Any text is an aspect file or an error: parsing and resolving it must neither crash nor hang.
#include "weaver/language/aspects.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hpcweave::weaver;
  const std::string text(reinterpret_cast<const char*>(data), size);
  Diagnostics diagnostics(llvm::nulls());
  if (const auto file = parse_aspect_file("fuzzed.ah", text, diagnostics))
    resolve_aspects(file->declarations, {}, [](const std::string&) { return false; }, diagnostics);
  return 0;
}
