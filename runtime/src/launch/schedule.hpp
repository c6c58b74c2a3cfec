/// Which lines of an ordered kernel are computed where, and in which round of its step. It is pure.
///
/// The blocks that the same lines cross are a *column*, and those of a column that one task owns
/// are a *leg*. A column's lines are cut into *batches*, which move on by one leg in each round, so
/// that its tasks work at the same time. Within a leg, each block stands for a *share* of the
/// batch, and the thread that is handed the block takes those lines through the whole leg.
#pragma once

#include <hpcweave/dsl/partition.hpp>

namespace hpcweave::dsl {

class Schedule {
public:
  struct Shape {
    Box range;
    int first_side; ///< at which the lines start
    /// If not, each block is a leg by itself and there is one batch, whatever the layout.
    bool is_shared;

    int axis() const { return first_side / 2; }
    bool is_backwards() const { return first_side % 2 == 1; }
    bool operator==(const Shape&) const = default;
  };
  struct Leg {
    std::vector<const Block*> blocks; ///< in the order of the sweep
    int number;                       ///< within its column
  };

  Schedule(const hpcweave::detail::Partition& env, const Shape& shape);

  /// The same on every task, and at least 1.
  int rounds() const { return most_legs_ + batches_ - 1; }
  /// Null if the owned `block` has no cell of the range.
  const Leg* leg_of(const Block& block) const;
  /// Whole lines of the range, perhaps none.
  Box share_of(const Block& block, int round) const;
  /// The blocks `in_hand` whose shares adjoin and so can be computed together, in wider rows. Empty
  /// unless `block` is the first of them.
  std::vector<const Block*> sharers(const Block& block, int round,
                                    std::span<Block* const> in_hand) const;

private:
  struct Place {
    int leg = -1;
    Index position = 0;
  };

  void add_column(std::span<const Block* const> blocks);
  int choose_batches() const;

  const hpcweave::detail::Partition& env_;
  Shape shape_;
  std::vector<Leg> legs_;     ///< of this task
  std::vector<Place> places_; ///< for each owned block
  int most_legs_ = 1, batches_ = 1;
};

} // namespace hpcweave::dsl
