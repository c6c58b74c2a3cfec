/// The values of a LatticeField that blocks read beyond their own, and the plans that bring them.
#pragma once

#include "schedule.hpp"

#include <hpcweave/dsl/reach.hpp>
#include <hpcweave/plan.hpp>
#include <hpcweave/region.hpp>
#include <hpcweave/store.hpp>

#include <deque>
#include <list>
#include <optional>

namespace hpcweave::dsl {

/// Boxes of a Store that each block of some Env gathers, from other blocks and the boundary.
class Halo {
public:
  /// Where the boxes of one block are, and the address that lands at the origin of its window.
  struct Parts {
    std::vector<Box> boxes;
    Address origin;
  };

  Halo(Env& readers, Store& store)
      : readers_(readers), store_(store), plan_(readers, store.env()) {}

  Store& store() const { return store_; }
  const Plan& plan() const { return plan_; }
  std::span<const Patches> patches() const { return patches_; }
  /// Collective. Builds the plan, which must be out of date.
  void build(const std::function<Parts(const Block&)>& parts_of);
  /// In a kernel whose step reads the Store through `plan`. Filling from local sources needs no
  /// such step, and must be completed by filling once from remote ones.
  void fill(const Block& block, Window to, Sources which = Sources::all) const;

private:
  Env& readers_;
  Store& store_;
  Plan plan_;
  std::vector<Patches> patches_; ///< for each owned block of the readers
};

/// The cells around each of the field's own blocks. They lie in the block's buffer.
class Ring : public Halo {
public:
  struct Shape {
    Reach reach = 0;
    Address end;                ///< cells are computed below this address
    Address least_block;        ///< smaller blocks count as this large
    std::optional<Box> range{}; ///< if there is one, only what its cells read is filled

    bool operator==(const Shape&) const = default;
  };

  Ring(Store& store, const Shape& shape) : Halo(store.env(), store), shape(shape) {}

  /// Collective. Makes room in the Store's buffers, and builds the plan if it is out of date.
  void prepare();
  void fill(const Block& block, Sources which) const {
    Halo::fill(block, store().current(block), which);
  }

  const Shape shape;
  /// The version of the Store with which every block's ring was last filled.
  std::uint64_t filled_version = 0;

private:
  Parts parts_of(const Block& block) const;
};

/// The image of each block of a range under a map, and the cells around that.
class Image : public Halo {
public:
  struct Shape {
    std::uint64_t readers; ///< the epoch of their Env
    Box range;
    IndexMap map;
    Reach reach = 0;

    bool operator==(const Shape&) const = default;
  };

  Image(Env& readers, Store& store, const Shape& shape) : Halo(readers, store), shape(shape) {}

  /// Collective. Builds the plan if it is out of date.
  void prepare();
  /// Into this thread's buffer for `port`. The window has its origin at the first cell's image.
  Window gather(const Block& block, std::size_t port) const;

  const Shape shape;

private:
  Box image_of(const Block& block) const { return shape.map(block.box & shape.range); }
};

/// What an ordered kernel reads just before each leg of its Schedule. It lands in the ring of the
/// leg's first block, and each block of the leg gathers it for its own share of the lines.
class Upstream {
public:
  struct Shape {
    Schedule::Shape sweep;
    Index depth; ///< in cells

    bool operator==(const Shape&) const = default;
  };

  Upstream(Store& store, const Shape& shape) : shape(shape), store_(store) {}

  /// Collective. Makes room in the Store's buffers, and builds what is out of date.
  void prepare();
  Store& store() const { return store_; }
  const Schedule& schedule() const { return *schedule_; }
  const Halo& halo(int round) const { return halos_[shape.sweep.is_shared ? round : 0]; }
  /// The cells that come just before those of `piece`.
  Box before(const Box& piece) const;

  const Shape shape;

private:
  Halo::Parts parts_of(const Block& block, int round) const;

  Store& store_;
  std::optional<Schedule> schedule_;
  std::deque<Halo> halos_;
};

/// Those of one field.
class Ghosts {
public:
  explicit Ghosts(Store& store);

  /// Changes with the rules of the field's sides, and is never that of another field.
  std::uint64_t edition() const { return edition_; }

  // Each lasts until the edition changes, or some dozens of its kind have been asked for.
  Ring& ring(const Ring::Shape& shape);
  Upstream& upstream(const Upstream::Shape& shape);
  Image& image(Env& readers, const Box& range, const IndexMap& map, Reach reach);
  /// Has each ring filled again before it is next read.
  void forget_fills();
  /// After a change of the rules. Plans last if the Store's domain and the blocks of its boundary
  /// are the same.
  void revise(bool same_blocks);

private:
  Store& store_;
  std::uint64_t edition_;
  // The last used first.
  std::list<Ring> rings_;
  std::list<Upstream> upstreams_;
  std::list<Image> images_;
};

} // namespace hpcweave::dsl
