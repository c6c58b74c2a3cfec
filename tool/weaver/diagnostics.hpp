/// Errors and warnings, in Clang's format.
#pragma once

#include <llvm/ADT/Twine.h>
#include <llvm/Support/raw_ostream.h>

#include <set>
#include <string>

namespace hpcweave::weaver {

struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  std::string text() const {
    return line ? file + ":" + std::to_string(line) + ":" + std::to_string(column) : file;
  }
};

/// Prints each message once, however many instantiations raise it.
class Diagnostics {
public:
  explicit Diagnostics(llvm::raw_ostream& out) : out_(out) {}

  void error(const Place& place, const llvm::Twine& message) {
    failed_ = true;
    report(place, "error", message);
  }
  void warning(const Place& place, const llvm::Twine& message) {
    report(place, "warning", message);
  }
  /// Adds to the message before it.
  void note(const Place& place, const llvm::Twine& message) {
    if (last_was_printed_) out_ << place.text() << ": note: " << message << '\n';
  }

  bool failed() const { return failed_; }

private:
  void report(const Place& place, const char* severity, const llvm::Twine& message) {
    const auto [line, is_new] =
        printed_.insert((place.text() + ": " + severity + ": " + message + "\n").str());
    last_was_printed_ = is_new;
    if (is_new) out_ << *line;
  }

  llvm::raw_ostream& out_;
  std::set<std::string> printed_;
  bool last_was_printed_ = false;
  bool failed_ = false;
};

} // namespace hpcweave::weaver
