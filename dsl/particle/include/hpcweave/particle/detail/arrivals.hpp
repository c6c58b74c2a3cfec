/// Particles on their way into a Storage. Each joins a block at or near its place, and the
/// migration that follows puts it in order.
#pragma once

#include <hpcweave/detail/hand_over.hpp>
#include <hpcweave/particle/detail/storage.hpp>
#include <hpcweave/reduction.hpp>

namespace hpcweave::particle::detail {

using hpcweave::detail::digest_of, hpcweave::detail::receive;

/// What `with` returns: the new particles' values of one attribute.
struct Given {
  const Column* column;
  const void* values;
  std::optional<std::size_t> count; ///< Absent if there is one value for them all.
  std::uint64_t (*digest)(const Given&) = nullptr;
};

template <class T> std::uint64_t digest_values(const Given& given) {
  return digest_of(std::span(static_cast<const T*>(given.values), given.count.value_or(1)));
}

inline std::uint64_t digest_given(std::initializer_list<Given> all) {
  std::uint64_t digest = 0;
  for (const Given& given : all) digest = digest_of(digest, given.digest(given));
  return digest;
}

/// The middles of the equal cells that fill a box.
struct Lattice {
  Lattice(std::span<const double> lower, std::span<const double> upper, double spacing,
          std::source_location site);

  std::array<double, 3> point(Address cell) const;

  std::array<double, 3> lower{}, spacing{};
  Box cells{{}, ones};
};

/// It refers to the arrays that it is given. Its constructors throw for what cannot be added.
class Arrivals {
public:
  Arrivals(Storage& storage, std::span<const Id> ids, std::span<const double> points,
           std::vector<Given> given, std::source_location site);
  Arrivals(Storage& storage, Id first_id, const Lattice& lattice, std::vector<Given> given,
           std::source_location site);

  Index size() const { return size_; }
  Id least_id() const { return least_id_; }
  Id greatest_id() const { return greatest_id_; }

  /// In a kernel: offers the block's ids that a new particle has too.
  void find_taken(const Block& block, Min<Id>& taken) const;
  /// In a kernel that writes every column. Returns how many particles the block then has.
  Slot append_to(const Block& block) const;

private:
  void check_point(Id id, const double* point, std::source_location site) const;
  void check_values(std::source_location site) const;
  /// The numbers of the particles that join `block`.
  std::vector<Index> joining(const Block& block) const;
  void write(const Column& column, std::span<const Index> numbers, std::byte* values) const;

  Storage& storage_;
  std::vector<Given> given_;
  Index size_;
  Id least_id_ = 0, greatest_id_ = 0;

  std::optional<Lattice> lattice_;
  // Without a lattice:
  std::vector<Id> sorted_ids_;
  std::vector<std::pair<BlockId, Index>> blocks_; ///< Each particle's block and number, in order.
};

} // namespace hpcweave::particle::detail
