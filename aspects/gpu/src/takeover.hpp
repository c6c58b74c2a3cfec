/// Who gets the loops over blocks.
#pragma once

#include <hpcweave/layer/block_range.hpp>

#include <functional>
#include <utility>

namespace hpcweave::gpu {

/// While one lives, `offload` hands it the blocks, if there are any.
struct Takeover {
  static inline constinit Takeover* now = nullptr;

  explicit Takeover(std::function<BlockRange(const BlockRange&)> take)
      : take(std::move(take)), outer(std::exchange(now, this)) {}
  Takeover(const Takeover&) = delete;
  ~Takeover() { now = outer; }

  std::function<BlockRange(const BlockRange&)> take;
  Takeover* outer;
};

} // namespace hpcweave::gpu
