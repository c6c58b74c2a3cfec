#include "loops.hpp"

#include <llvm/Remarks/Remark.h>
#include <llvm/Remarks/RemarkParser.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

#include <regex>
#include <utility>

namespace hpcweave::report {
namespace {

using llvm::StringRef;

/// Both compilers give their reasons first, and then their verdict.
class Verdicts {
public:
  void enter(StringRef symbol) {
    if (symbol != symbol_) complaints_.clear();
    symbol_ = symbol;
  }
  void complain(Place place, StringRef words) {
    complaints_.push_back({std::move(place), words.trim().str()});
  }
  void conclude(Place place, bool is_vectorised) {
    loops_[symbol_].push_back({std::move(place), is_vectorised, std::exchange(complaints_, {})});
  }
  Loops take() { return std::move(loops_); }

private:
  Loops loops_;
  std::string symbol_;
  std::vector<Complaint> complaints_;
};

Loops from_gcc_dump(const llvm::MemoryBuffer& dump) {
  const llvm::Regex message("^(.+):([0-9]+):[0-9]+: (missed|optimized): +(.*)$");
  Verdicts verdicts;
  for (llvm::line_iterator line(dump); !line.is_at_end(); ++line) {
    if (line->starts_with(";; Function "))
      verdicts.enter(line->rsplit(", funcdef_no").first.rsplit('(').second);
    llvm::SmallVector<StringRef, 5> parts;
    if (line->starts_with(" ") || !message.match(*line, &parts)) continue;
    const Place place{parts[1].str(), unsigned(std::stoul(parts[2].str()))};
    if (StringRef words = parts[4]; words.starts_with("loop vectorized"))
      verdicts.conclude(place, true);
    else if (words.starts_with("couldn't vectorize loop"))
      verdicts.conclude(place, false);
    else if (words.consume_front("not vectorized:") || words.starts_with("statement "))
      verdicts.complain(place, words);
  }
  return verdicts.take();
}

Loops from_clang_record(const llvm::MemoryBuffer& record) {
  namespace remarks = llvm::remarks;
  // The reasons for a loop that has a pragma come from a pass without a name, which LLVM's parser
  // refuses.
  const std::string named =
      std::regex_replace(record.getBuffer().str(), std::regex("\nPass: +''"), "\nPass: any");
  const auto parser = llvm::cantFail(remarks::createRemarkParser(remarks::Format::YAML, named));
  Verdicts verdicts;
  while (const auto remark = llvm::expectedToOptional(parser->next())) {
    const remarks::Remark& said = **remark;
    if (!said.Loc) continue;
    const Place place{said.Loc->SourceFilePath.str(), said.Loc->SourceLine};
    const std::string text = said.getArgsAsMsg();
    verdicts.enter(said.FunctionName);
    if (said.RemarkType == remarks::Type::Passed)
      verdicts.conclude(place, said.RemarkName == "Vectorized");
    else if (said.RemarkName == "MissedDetails" || said.RemarkType == remarks::Type::Failure)
      verdicts.conclude(place, false);
    else if (StringRef words = text; words.consume_front("loop not vectorized:"))
      verdicts.complain(place, words);
  }
  return verdicts.take();
}

} // namespace

std::vector<std::string> flags_for_loops(Dialect dialect, const std::string& path) {
  if (dialect == Dialect::gcc) return {"-fdump-tree-vect-optimized-missed=" + path};
  // The last keeps Clang from cutting off what a path shares with the working folder.
  return {"-fsave-optimization-record=yaml", "-foptimization-record-file=" + path,
          "-foptimization-record-passes=^$|loop-vectorize|transform-warning",
          "-fdebug-compilation-dir=."};
}

Loops read_loops(Dialect dialect, const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) return {};
  return dialect == Dialect::gcc ? from_gcc_dump(**file) : from_clang_record(**file);
}

} // namespace hpcweave::report
