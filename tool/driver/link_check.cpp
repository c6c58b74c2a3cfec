#include "link_check.hpp"

#include "failure.hpp"
#include "link_inputs.hpp"
#include "process.hpp"
#include "safety/program.hpp"
#include "weaver/idle_advice.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

namespace hpcweave::driver {
namespace {

namespace fs = std::filesystem;

/// Marks a library that holds units without a summary, beside any that have one.
constexpr llvm::StringLiteral partly_opaque = "hpcweave_holds_unsummarised_units";

/// Spells each complaint once, however many instantiations raise it.
class Report {
public:
  void add(const std::vector<safety::Complaint>& complaints) {
    for (const auto& [error, notes] : complaints) {
      const std::string line = error.place + ": error: " + error.text + "\n";
      if (!lines_.insert(line).second) continue;
      text_ += line;
      for (const safety::Remark& note : notes) text_ += note.place + ": note: " + note.text + "\n";
    }
  }
  const std::string& text() const { return text_; }

private:
  llvm::StringSet<> lines_;
  std::string text_;
};

struct Unit {
  safety::Summary summary;
  /// The linker may not need it, or it may have its proof from an earlier link.
  bool is_in_library;
};

std::string real_linker(const std::string& program) {
  const std::string folders = environment_value("COMPILER_PATH") + ":" + environment_value("PATH");
  for (const fs::path folder : split_list(folders, ':')) {
    const fs::path candidate = folder / fs::path(program).filename();
    if (llvm::sys::fs::can_execute(candidate.string()) &&
        fs::canonical(candidate).filename() != "hpcweave")
      return candidate;
  }
  throw Failure("cannot find the linker '" + fs::path(program).filename().string() + "'");
}

} // namespace

Words LinkCheck::compiler_options() const {
  Words options;
  for (const std::string& option : linker_options) options.push_back("-Wl," + option);
  return options;
}

LinkCheck check_link(const Words& linker_words) {
  const std::vector<LinkInput> inputs = read_link_inputs(linker_words);
  std::vector<Unit> units;
  std::vector<safety::OpaqueFile> opaque_files;
  bool copies_opaque_unit = false;
  weaver::IdleAdvice idle_advice;
  for (const LinkInput& input : inputs) {
    const llvm::StringRef bytes = input.contents->getBuffer();
    if (!input.is_stock) idle_advice.read_marks(bytes);
    std::vector<safety::Summary> summaries = safety::embedded_summaries(bytes);
    if (!input.is_stock && (summaries.empty() || bytes.contains(partly_opaque))) {
      opaque_files.push_back({input.name, bytes});
      copies_opaque_unit |= !input.is_shared_library;
    }
    for (safety::Summary& summary : summaries)
      units.push_back({std::move(summary), input.is_in_archive || input.is_shared_library});
  }

  const bool is_whole = !llvm::is_contained(linker_words, "-shared");
  if (is_whole) llvm::errs() << idle_advice.warnings();
  std::vector<const safety::Summary*> summaries;
  summaries.reserve(units.size());
  for (const Unit& unit : units) summaries.push_back(&unit.summary);
  const safety::Program program(std::move(summaries), std::move(opaque_files), is_whole);

  LinkCheck check;
  const auto define = [&](const std::string& symbol) {
    check.linker_options.push_back("--defsym=" + symbol + "=1");
  };
  Report errors, doubts;
  for (const Unit& unit : units) {
    const safety::Program::Verdict verdict = program.check(unit.summary);
    errors.add(verdict.faults);
    // A shared library's doubts wait for the program that links it.
    (is_whole && !unit.is_in_library ? errors : doubts).add(verdict.doubts);
    if (verdict.doubts.empty() && !unit.summary.proof.empty()) define(unit.summary.proof);
  }
  if (!errors.text().empty()) {
    llvm::errs() << errors.text();
    throw AlreadyReported();
  }
  if (!is_whole && copies_opaque_unit && !units.empty()) define(partly_opaque.str());
  check.doubts = doubts.text();
  return check;
}

bool is_linker_name(std::string_view program) { return fs::path(program).stem() == "ld"; }

int stand_in_for_linker(const std::string& program, const Words& words) {
  const Words expanded = expand_response_files(words);
  const LinkCheck check = llvm::is_contained(expanded, "-r") ? LinkCheck() : check_link(expanded);
  Words command{real_linker(program)};
  append(command, words);
  append(command, check.linker_options);
  const int status = run(command);
  if (status != 0) llvm::errs() << check.doubts;
  return status;
}

} // namespace hpcweave::driver
