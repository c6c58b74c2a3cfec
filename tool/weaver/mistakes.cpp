#include "weaver/mistakes.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>

namespace hpcweave::weaver {
namespace {

using llvm::StringRef;

constexpr size_t most_errors = 20, most_notes = 3;

/// Translating and weaving keep each line in its place, but not each column.
unsigned column_as_written(const Remark& remark) {
  const auto file = llvm::MemoryBuffer::getFile(remark.place.file);
  if (!file) return remark.place.column;
  llvm::line_iterator line(**file, /*SkipBlanks=*/false);
  while (!line.is_at_end() && line.line_number() < remark.place.line) ++line;
  for (StringRef code = remark.code; !line.is_at_end() && !code.empty(); code = code.drop_back())
    if (const size_t at = line->rfind(code); at != StringRef::npos) return at + 1;
  return remark.place.column;
}

/// The name of the step whose instantiation `request` asks for, if it is that of a step.
StringRef step_of(const Remark& request) {
  StringRef name = StringRef(request.text).split('\'').second.split('<').first;
  return name.consume_front("hpcweave::weaving::") && name.consume_back("::run") ? name : "";
}

/// Drops an assertion's condition if that spells out our own types.
std::string complaint_of(const ClangError& error) {
  const StringRef text = error.error.text;
  const bool is_ours = StringRef(error.error.place.file).contains("hpcweave/weaving/");
  if (!text.starts_with("static assertion failed due to") ||
      !(is_ours || text.contains("hpcweave::weaving::")))
    return text.str();
  const StringRef message = text.split("': ").second;
  if (is_ours) return message.str();
  return "static assertion failed" + (message.empty() ? "" : ": " + message.str());
}

class Describer {
public:
  explicit Describer(const AspectOutline& outline) : outline_(outline) {}

  /// False if no aspect is to blame.
  bool add(const ClangError& error) {
    const std::optional<Remark> culprit = culprit_of(error);
    // Clang gives an instantiation's history only with the first error in it.
    if (!culprit) return !lines_.empty() && error.requests.empty() && error.error.code.empty();
    if (!lines_.emplace(culprit->place.file, culprit->place.line).second) return true;
    diagnostics_.error(as_written(*culprit),
                       "in " + part_at(culprit->place) + ": " + complaint_of(error));
    if (!is_in_aspect(error.error) && !error.error.code.empty())
      diagnostics_.note(as_written(error.error), "the error shows here");
    for (const Remark& note : llvm::ArrayRef(error.notes).take_front(most_notes))
      diagnostics_.note(as_written(note), note.text);
    if (const Remark* site = site_of(error)) diagnostics_.note(site->place, "for " + site->text);
    return true;
  }

  std::string text;

private:
  /// The user's name for the aspect file that has `place`. Empty if it is in none.
  std::string aspect_file_of(const Place& place) const {
    for (const std::string& file : outline_.files)
      if (llvm::sys::fs::equivalent(file, place.file)) return file;
    return "";
  }
  bool is_in_aspect(const Remark& it) const { return !aspect_file_of(it.place).empty(); }

  Place as_written(const Remark& remark) const {
    return {is_in_aspect(remark) ? aspect_file_of(remark.place) : remark.place.file,
            remark.place.line, column_as_written(remark)};
  }

  /// The innermost code of an aspect that the error lies in or under.
  std::optional<Remark> culprit_of(const ClangError& error) const {
    if (is_in_aspect(error.error)) return error.error;
    for (const Remark& request : error.requests) {
      // A step binds the advice's parameters, and has no line of its own.
      if (const StringRef step = step_of(request); !step.empty()) return head_of_advice(step);
      if (is_in_aspect(request)) return request;
    }
    return std::nullopt;
  }

  std::optional<Remark> head_of_advice(StringRef step) const {
    for (const AdviceDeclaration& advice : outline_.declarations.advice)
      if (step.rsplit('_').first == advice.name && !aspect_file_of(advice.place).empty())
        return Remark{advice.place, ""};
    return std::nullopt;
  }

  std::string part_at(const Place& place) const {
    const auto holds = [&](const Declaration& it) {
      return it.place.line <= place.line && place.line <= it.last_line &&
             llvm::sys::fs::equivalent(it.place.file, place.file);
    };
    const Declarations& declared = outline_.declarations;
    const auto aspect = llvm::find_if(declared.aspects, holds);
    std::string owner = aspect == declared.aspects.end()
                            ? "an aspect file"
                            : "aspect '" + aspect->qualified_name() + "'";
    // Lines cannot tell apart the advice that shares one.
    if (llvm::count_if(declared.advice, holds) > 1) return "advice of " + owner;
    if (const auto advice = llvm::find_if(declared.advice, holds); advice != declared.advice.end())
      return name_of(advice->timing) + (" advice of " + owner);
    if (llvm::any_of(declared.slices, holds) || llvm::any_of(declared.slice_members, holds))
      return "a slice of " + owner;
    return owner;
  }

  /// A site is among the template arguments of its advice.
  const Remark* site_of(const ClangError& error) const {
    for (const Remark& request : error.requests) {
      llvm::SmallVector<StringRef> words;
      llvm::SplitString(request.text, words, " :<>,'");
      for (const StringRef word : words)
        if (const auto site = outline_.sites.find(word.str()); site != outline_.sites.end())
          return &site->second;
    }
    return nullptr;
  }

  const AspectOutline& outline_;
  llvm::raw_string_ostream out_{text};
  Diagnostics diagnostics_{out_};
  std::set<std::pair<std::string, unsigned>> lines_;
};

} // namespace

std::string describe_errors(llvm::ArrayRef<ClangError> errors, const AspectOutline& outline,
                            OtherErrors others) {
  Describer describer(outline);
  size_t shown = 0;
  for (const ClangError& error : errors) {
    const size_t before = describer.text.size();
    if (!describer.add(error) && others == OtherErrors::shown) describer.text += error.printed;
    if (describer.text.size() > before && ++shown == most_errors) break;
  }
  return describer.text;
}

} // namespace hpcweave::weaver
