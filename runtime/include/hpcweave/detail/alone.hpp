/// Keeps collective calls out of code that only one task runs, where they would hang.
#pragma once

#include <hpcweave/error.hpp>
#include <hpcweave/parallel_safe.hpp>

#include <utility>

namespace hpcweave::detail {

/// While one lives, its thread runs `code` that the other tasks do not.
class Alone {
public:
  static constexpr char kernel[] = "a kernel";

  HPCWEAVE_PARALLEL_SAFE explicit Alone(const char* code) : outer_(std::exchange(code_, code)) {}
  Alone(const Alone&) = delete;
  HPCWEAVE_PARALLEL_SAFE ~Alone() { code_ = outer_; }

  static bool is_in_kernel() { return code_ == kernel; }
  /// Comes before what all tasks must do together, so that a serial run fails as others would.
  static void refuse(const char* action) {
    if (code_)
      throw Error("cannot ", action, " inside ", code_,
                  ", which one task runs alone; do that before it");
  }

private:
  static inline constinit thread_local const char* code_ = nullptr;
  const char* outer_;
};

} // namespace hpcweave::detail
