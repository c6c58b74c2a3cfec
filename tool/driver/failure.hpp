/// How the two programs report what stops them.
#pragma once

#include <cstdio>
#include <stdexcept>

namespace hpcweave::driver {

struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Thrown once the weaver has printed its own diagnostics.
struct AlreadyReported {};

/// The status that `work` returns, or 1 after printing why it threw.
template <class Work> int exit_status_of(const char* program, Work work) {
  try {
    return work();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: error: %s\n", program, error.what());
    return 1;
  } catch (const AlreadyReported&) {
    return 1;
  }
}

} // namespace hpcweave::driver
