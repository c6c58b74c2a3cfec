/// Starts lifted code, and brings it what it reads of the host's memory; see gpu/code.hpp.
#pragma once

#include "device.hpp"

#include <hpcweave/aspects/gpu/form.hpp>

namespace hpcweave::gpu {

/// The pages that some code has missed before, such as those of a captured vector.
class Pages {
public:
  /// Before a launch: copies those that have changed.
  void refresh();
  /// Adds those that `status` lacks and, the later the `round`, more of those that follow them.
  /// False if that adds none, so another try would be no use.
  bool add_missing(const Status& status, int round);
  /// Whether the code reads too many to copy.
  bool are_too_many() const { return overflows_ > 1; }
  void describe(Host& host) const;

private:
  void lay_out();

  std::vector<std::uint64_t> numbers_; ///< ascending
  std::vector<std::uint64_t> copied_;  ///< what the device holds
  Buffer copies_, table_;
  std::uint64_t mask_ = 0;
  bool is_laid_out_ = false;
  int overflows_ = 0;
};

inline constinit Services services{};

/// Through which code that is running deals with the host.
struct Channel {
  Pointer status;
  const Pages& pages;
  std::size_t log_size = 0; ///< after the Status
};

/// `job` is the first parameter of the code's entry.
void start(const Call& call, const void* job, Index blocks, const Channel& channel);
/// The present values of the code's `inputs`.
Bytes inputs_of(const Call& call);
/// Of code that reads nothing of the host.
void start_service(const Code& code, const void* job, Index warps);

Index blocks_for(Index warps);

} // namespace hpcweave::gpu
