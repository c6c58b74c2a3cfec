#include "weaver/weave.hpp"

#include "safety/safety.hpp"
#include "weaver/front/aspect_code.hpp"
#include "weaver/front/collect.hpp"
#include "weaver/front/digest/plain_units.hpp"
#include "weaver/output/render.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace hpcweave::weaver {
namespace {

AspectOutline outline_of_aspects(const Recording& recording, const WeaveRequest& request) {
  AspectOutline outline{{}, recording.declarations};
  for (const File& file : recording.unit.files)
    if (file.is_aspect && !file.name.starts_with(request.shipped_aspects + "/"))
      outline.files.push_back(file.name);
  // A file that follows the source has been included by its absolute path.
  for (std::string& name : outline.files)
    for (const std::string& given : request.aspect_files)
      if (llvm::sys::fs::equivalent(given, name)) name = given;
  return outline;
}

std::function<std::string()> mistake_finder(const WeaveRequest& request, Reading reading,
                                            const std::string& text, const AspectOutline& outline) {
  reading.overrides = {{request.source, text}};
  reading.is_woven = true;
  return [request, reading = std::move(reading), outline] {
    Diagnostics silence(llvm::nulls());
    return describe_errors(parse(request, reading, silence, [](const Parsed&) {}), outline,
                           OtherErrors::hidden);
  };
}

/// Parses until a parse shows nothing that another would do better, and weaves that one.
class Weaver {
public:
  explicit Weaver(const WeaveRequest& request) : request_(request) {}

  WeaveResult weave() {
    std::vector<ClangError> errors;
    for (bool again = true; std::exchange(again, false);)
      errors = parse(request_, reading_, diagnostics_,
                     [&](const Parsed& parsed) { again = !try_to_weave(parsed); });
    // After an error in an aspect, Clang's would only be its consequences.
    if (!diagnostics_.failed())
      llvm::errs() << describe_errors(errors, outline_, OtherErrors::shown);
    return std::move(result_);
  }

private:
  /// False if it has changed the reading instead.
  bool try_to_weave(const Parsed& parsed) {
    if (diagnostics_.failed()) return true;
    outline_ = outline_of_aspects(parsed.recording, request_);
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
    Rendering woven = render(parsed.recording.unit, aspects, found, diagnostics_);
    result_.text = request_.prologue + woven.text + idle_advice_.marks();
    outline_.sites = std::move(woven.sites);
    if (!outline_.files.empty())
      result_.find_mistakes = mistake_finder(request_, reading_, result_.text, outline_);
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
  AspectOutline outline_;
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
