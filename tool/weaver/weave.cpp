#include "weaver/weave.hpp"

#include "weaver/front/collect.hpp"
#include "weaver/language/declared_flags.hpp"
#include "weaver/output/render.hpp"

#include <llvm/Support/MemoryBuffer.h>

namespace hpcweave::weaver {

WeaveResult weave(const WeaveRequest& request) {
  Diagnostics diagnostics(llvm::errs());
  WeaveResult result;

  const auto weave_parsed = [&](const Parsed& parsed, const Aspects& aspects) {
    if (parsed.has_errors || diagnostics.failed()) return;
    const JoinPoints found = collect_join_points(parsed, aspects, diagnostics);
    result.text = request.prologue + render(parsed.recording.unit, aspects, found, diagnostics);
    if (request.list_join_points) result.join_point_list = list_join_points(found, aspects);
    result.files_read = parsed.recording.files_read;
    result.aspect_names = aspects.names;
    result.ok = !diagnostics.failed();
  };

  // Code may use what slices add, so a source that gets any is parsed again with them.
  Overrides sliced;
  std::string messages = parse(request, {}, diagnostics, [&](const Parsed& parsed) {
    if (diagnostics.failed()) return;
    const Aspects aspects = aspects_of(parsed, diagnostics);
    sliced = add_slices(parsed, aspects, diagnostics);
    if (sliced.empty()) weave_parsed(parsed, aspects);
  });
  if (!sliced.empty() && !diagnostics.failed())
    messages = parse(request, sliced, diagnostics, [&](const Parsed& parsed) {
      weave_parsed(parsed, aspects_of(parsed, diagnostics));
    });
  // After an error in an aspect, Clang's would only be its consequences.
  if (!diagnostics.failed()) llvm::errs() << messages;
  return result;
}

std::optional<DeclaredFlags> read_declared_flags(const std::string& aspect_file) {
  Diagnostics diagnostics(llvm::errs());
  const auto file = llvm::MemoryBuffer::getFile(aspect_file);
  if (file) return parse_declared_flags(aspect_file, (*file)->getBuffer().str(), diagnostics);
  diagnostics.error({aspect_file}, "cannot read it: " + file.getError().message());
  return std::nullopt;
}

} // namespace hpcweave::weaver
