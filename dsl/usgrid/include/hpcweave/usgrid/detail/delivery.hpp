/// How the increments of one loop reach their targets, on the present layout.
///
/// A target is *private* if only one block adds to it, on the task that holds it. That block sums
/// its terms in place while they are still in cache. The terms of all other targets are *spilled*
/// into a Store, from which a second loop gathers them. Either way a target's terms are added in
/// the order of their elements' numbers, so the bits do not depend on which targets are private.
#pragma once

#include <hpcweave/usgrid/detail/links.hpp>

#include <map>

namespace hpcweave::usgrid::detail {

/// `hpcweave::combine`, which only a program's own code may name.
using Combine = void (*)(Reduction&);

/// What one block does with its terms, of which it has one for each entry of its rows.
struct Schedule {
  /// Private targets in one block, with equally many terms.
  struct Group {
    Id ready;        ///< the terms are all in the rows before this one
    BlockId holder;  ///< of the targets
    Id first_target; ///< in that block
    Id size, terms;
  };

  std::vector<Group> groups; ///< in the order in which they are ready
  /// For each target of each group: how far it lies past the `first_target`, and then how far each
  /// of its terms lies before those of the row `ready`.
  std::vector<std::uint16_t> offsets;
  std::vector<Id> spilled; ///< entries, ascending
};

class Delivery {
public:
  /// Collective. For the `members` among the rows of `links`, or all. Unless `in_place`, no target
  /// is private.
  Delivery(const Links& links, const Members* members, bool in_place, Combine combine);

  /// False once blocks may have changed owner.
  bool is_current() const { return epochs_ == epochs_now(); }
  HPCWEAVE_PARALLEL_SAFE const Schedule& schedule(const Block& block) const {
    return schedules_[links_.readers()->env().index_of(block)];
  }
  /// For the spilled terms of a loop's argument number `argument`.
  Store& spills(int argument, std::size_t element_size);
  /// Has a row of addresses in such a Store for each target that is not private.
  Links& arrivals() { return *arrivals_; }
  /// Where in `block` the target of each of those rows lies.
  HPCWEAVE_PARALLEL_SAFE const Id* targets(const Block& block) const {
    return targets_[links_.sources()->env().index_of(block)].data();
  }

private:
  struct Arrival;

  std::pair<std::uint64_t, std::uint64_t> epochs_now() const {
    return {links_.readers()->env().epoch(), links_.sources()->env().epoch()};
  }
  void link(std::vector<Arrival> arrivals, std::vector<Id> spill_cuts);

  const Links& links_;
  std::pair<std::uint64_t, std::uint64_t> epochs_ = epochs_now();
  std::vector<Schedule> schedules_;
  std::map<std::pair<int, std::size_t>, std::shared_ptr<Store>> spills_;
  std::unique_ptr<Links> arrivals_;
  std::vector<std::vector<Id>> targets_;
};

/// Room for a block's terms. It lasts until this thread next asks for that of the same `port`.
HPCWEAVE_PARALLEL_SAFE void* room_for_terms(std::size_t port, std::size_t bytes);

} // namespace hpcweave::usgrid::detail
