/// All that must outlive a change of owner: each attribute is a ragged Store, in which a block's
/// particles are sorted by bucket and then by id, and a dense Store says where each bucket's are.
/// Particles without a cutoff are not sorted, and their last two Stores stay empty.
#pragma once

#include <hpcweave/particle/detail/bucket_grid.hpp>
#include <hpcweave/particle/detail/neighbour_list.hpp>
#include <hpcweave/particle/detail/sizing.hpp>
#include <hpcweave/store.hpp>

namespace hpcweave::particle::detail {

class Storage;

/// An attribute without its C++ type.
struct Column {
  /// `initial` may be null for zeros. Throws if the name is taken.
  Column(Storage& storage, std::string name, std::size_t size, const void* initial = nullptr);
  Column(const Column&) = delete;
  ~Column();

  /// Of one value, in bytes.
  std::size_t size() const { return store.element_size(); }
  /// Writes `count` initial values.
  void fill(std::byte* values, std::size_t count) const;

  Storage& storage;
  Store store;
  Bytes initial;
  /// Gives the values of the wall particles at some points. If empty, they have the initial value.
  std::function<void(std::span<const double> points, std::byte* values)> on_walls;
};

/// Where the particles of a bucket are.
struct Bucket {
  /// For `block`, in the Arithmetic blocks behind the walls.
  static constexpr BlockId wall = -1;

  BlockId block = 0;
  SlotRange slots;
};

class Storage {
public:
  /// The id of a particle that the next migration drops.
  static constexpr Id removed = -1;

  Storage(const BucketGrid& grid, Env& env);

  HPCWEAVE_PARALLEL_SAFE Slot count(const Block& block) const {
    return Slot(id.store.elements(block).hi.x);
  }
  /// Of each owned block.
  std::vector<Index> counts() const;
  /// `store` must be that of a column.
  const Column& column_of(const Store& store) const;
  /// Throws if `column` is of other particles.
  void check_owns(const Column& column, std::source_location site) const;

  /// In a kernel that writes a new `column`.
  void initialise(const Block& block, Column& column) const;

  const BucketGrid& grid;
  Env& env;
  std::vector<Column*> columns;
  Sizing sizing;
  Column id, position;
  Store anchor;  ///< The positions when the particles were last sorted into buckets.
  Store buckets; ///< Its boundary holds the periodic images and the walls.
};

/// "file:line: ", to start a message with.
std::string place(std::source_location site);

/// `size`, or an error if a block cannot hold that many particles.
Slot checked_slots(Index size);

/// The indices into `ids`, from that of the least to that of the greatest.
std::vector<std::size_t> order_by_id(std::span<const Id> ids);

} // namespace hpcweave::particle::detail
