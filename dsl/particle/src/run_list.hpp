/// Makes a block's transfers from the runs of slots that it gathers.
///
/// A transfer costs as much as copying some ten particles, and sparse buckets hold fewer. So short
/// runs are picked one by one, in a single transfer for each source.
#pragma once

#include <hpcweave/dsl/transfer.hpp>
#include <hpcweave/particle/detail/neighbour_list.hpp>

namespace hpcweave::particle::detail {

class RunList {
public:
  /// The slots `from` of block `source` are to land at `to` and up.
  void add(BlockId source, SlotRange from, Slot to) {
    if (source != source_ || from.first != from_.first + from_.count || to != to_ + from_.count) {
      end_run();
      source_ = source, from_ = {from.first, 0}, to_ = to;
    }
    from_.count += from.count;
  }
  std::vector<Transfer> finish();

private:
  void end_run();

  BlockId source_ = 0;
  SlotRange from_;
  Slot to_ = 0;
  std::vector<Transfer> runs_, picks_; ///< The picks are in the order of their sources.
};

} // namespace hpcweave::particle::detail
