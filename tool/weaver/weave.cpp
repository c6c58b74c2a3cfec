#include "weaver/weave.hpp"

#include "safety/safety.hpp"
#include "weaver/front/aspect_code.hpp"
#include "weaver/front/collect.hpp"
#include "weaver/front/digest/plain_units.hpp"
#include "weaver/output/render.hpp"

#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace hpcweave::weaver {
namespace {

/// Parses until a parse shows nothing that another would do better, and weaves that one.
class Weaver {
public:
  explicit Weaver(const WeaveRequest& request) : request_(request) {}

  WeaveResult weave() {
    std::string messages;
    for (bool again = true; std::exchange(again, false);)
      messages = parse(request_, reading_, diagnostics_,
                       [&](const Parsed& parsed) { again = !try_to_weave(parsed); });
    // After an error in an aspect, Clang's would only be its consequences.
    if (!diagnostics_.failed()) llvm::errs() << messages;
    return std::move(result_);
  }

private:
  /// False if it has changed the reading instead.
  bool try_to_weave(const Parsed& parsed) {
    if (diagnostics_.failed()) return true;
    if (!parsed.ast.getLangOpts().CPlusPlus17) {
      diagnostics_.error({request_.source}, "weaving needs C++17 or later: give -std=c++17");
      return true;
    }
    if (aspect_order_.empty())
      for (const AspectDeclaration& aspect : parsed.recording.declarations.aspects)
        aspect_order_.push_back(aspect.qualified_name());
    const Aspects aspects = aspects_of(parsed, aspect_order_, diagnostics_);
    if (diagnostics_.failed()) return true;
    if (improve_reading(parsed, aspects)) return diagnostics_.failed();
    if (!parsed.errors.any && !diagnostics_.failed()) write_result(parsed, aspects);
    return true;
  }

  bool improve_reading(const Parsed& parsed, const Aspects& aspects) {
    // Code may use what slices add.
    if (!std::exchange(has_slices_, true)) {
      reading_.overrides = add_slices(parsed, aspects, idle_advice_, diagnostics_);
      if (!reading_.overrides.empty()) return true;
    }
    const std::vector<std::string> needy =
        aspect_files_that_need_the_program(parsed, request_.aspect_files);
    bool has_moved = false;
    for (const std::string& path : needy) {
      if (!reading_.late_aspect_files.insert(path).second) continue;
      const File& source = parsed.recording.unit.files.front();
      reading_.overrides.try_emplace(source.name, source.text).first->second +=
          "\n\n#include \"" + std::filesystem::absolute(path).lexically_normal().string() + "\"\n";
      has_moved = true;
    }
    return has_moved ||
           (parsed.errors.in_library && !std::exchange(reading_.libraries_see_clang, true));
  }

  void write_result(const Parsed& parsed, const Aspects& aspects) {
    JoinPoints found = collect_join_points(parsed, aspects, idle_advice_, diagnostics_);
    found.aspects_follow_source = !reading_.late_aspect_files.empty();
    result_.text = request_.prologue + render(parsed.recording.unit, aspects, found, diagnostics_) +
                   idle_advice_.marks();
    if (request_.list_join_points) result_.join_point_list = list_join_points(found, aspects);
    result_.files_read = parsed.recording.files_read;
    result_.aspect_names = aspects.names;
    result_.ok = !diagnostics_.failed();
    if (result_.ok && request_.warns_of_idle_advice && found.is_whole_program)
      llvm::errs() << idle_advice_.warnings();
  }

  const WeaveRequest& request_;
  Diagnostics diagnostics_{llvm::errs()};
  Reading reading_;
  bool has_slices_ = false;
  /// As the request has them, wherever their files end up.
  std::vector<std::string> aspect_order_;
  IdleAdvice idle_advice_;
  WeaveResult result_;
};

} // namespace

WeaveResult weave(const WeaveRequest& request) { return Weaver(request).weave(); }

std::string summary_of_plain_unit(const WeaveRequest& request) {
  Diagnostics silence(llvm::nulls());
  Reading reading;
  std::string summary;
  for (bool again = true; std::exchange(again, false);)
    parse(request, reading, silence, [&](const Parsed& parsed) {
      if (!parsed.errors.any)
        summary = safety::UnitCheck(parsed.ast).summary_text() + plain_unit_listing(parsed);
      again = parsed.errors.in_library && !std::exchange(reading.libraries_see_clang, true);
    });
  return summary;
}

std::optional<DeclaredFlags> read_declared_flags(const std::string& aspect_file) {
  Diagnostics diagnostics(llvm::errs());
  const auto file = llvm::MemoryBuffer::getFile(aspect_file);
  if (file) return parse_declared_flags(aspect_file, (*file)->getBuffer().str(), diagnostics);
  diagnostics.error({aspect_file}, "cannot read it: " + file.getError().message());
  return std::nullopt;
}

} // namespace hpcweave::weaver
