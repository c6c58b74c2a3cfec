/// When to move the blocks of an Env between ranks, and where to. Every rank decides alike.
#pragma once

#include <hpcweave/dsl/partition.hpp>
#include <hpcweave/reduction.hpp>

#include <functional>

namespace hpcweave::mpi {

class Balancer {
public:
  using Measured = detail::Load::Measured;
  /// Merges and finishes a reduction over all ranks.
  using Combine = std::function<void(Reduction&)>;

  /// Collective, after each `window`. Each rank's first block under a clearly better division, if
  /// there is one.
  std::optional<std::vector<BlockId>> review(detail::Partition& blocks, const Measured& window,
                                             const Combine& combine);

private:
  bool stays_uneven(const Measured& window, int ranks, const Combine& combine);
  std::optional<std::vector<BlockId>> divide_anew(detail::Partition& blocks, Measured window,
                                                  const Combine& combine);
  double tolerance() const;

  bool is_charged_ = false; ///< on any rank
  int quiet_windows_ = 0, uneven_reviews_ = 0;
};

} // namespace hpcweave::mpi
