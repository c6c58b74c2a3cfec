/// Running other programs, without a shell, and leaving no files behind.
#pragma once

#include "words.hpp"

#include <filesystem>

namespace hpcweave::driver {

/// Runs `command` and gives its exit status, or 128 plus the signal that ended it.
int run(const Words& command);

/// What `command` writes to its standard output and error. `input` must fit into a pipe.
std::string output_of(const Words& command, std::string_view input = "");

/// A private temporary folder. While it exists, a signal that would end this program goes to the
/// running command instead, later commands do not start, and the program ends by that signal once
/// the folder is gone. At most one may exist.
class ScratchFolder {
public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
};

/// While it exists, all that this program and its commands write to standard error goes to `file`.
/// It is passed on at the end, unless it has been replaced.
class HeldMessages {
public:
  explicit HeldMessages(std::string file);
  ~HeldMessages();
  HeldMessages(const HeldMessages&) = delete;
  HeldMessages& operator=(const HeldMessages&) = delete;

  void replace_by(std::string text) { replacement_ = std::move(text); }

private:
  std::string file_;
  std::string replacement_;
  int standard_error_;
};

} // namespace hpcweave::driver
