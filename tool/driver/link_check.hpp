/// Runs the link-time half of the safety check before a link.
///
/// A unit whose kernels call out of it refers to a symbol, its proof, that no file defines. The
/// check has the linker define it, so a program that was never checked does not link.
#pragma once

#include "words.hpp"

namespace hpcweave::driver {

struct LinkCheck {
  /// The linker's options that define the proofs.
  Words linker_options;
  /// The errors of the units in libraries that got no proof. They count if the link then fails.
  std::string doubts;

  Words compiler_options() const;
};

/// Prints the errors and throws if a kernel is unsafe, or calls what cannot be checked.
LinkCheck check_link(const Words& linker_words);

/// Whether this program was started through a link that has a linker's name.
bool is_linker_name(std::string_view program);

/// Checks, and then runs the linker that the compiler would have found without checked_link_flag().
int stand_in_for_linker(const std::string& program, const Words& words);

} // namespace hpcweave::driver
