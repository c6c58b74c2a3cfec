/// What a set of particles keeps between the kernels that couple it to grids: plans, and room for
/// deposits on their way. All calls are collective.
#pragma once

#include <hpcweave/coupling/detail/folding.hpp>
#include <hpcweave/dsl/cutouts.hpp>

#include <list>
#include <map>

namespace hpcweave::coupling::detail {

using particle::detail::Column;

/// Fills the sheets with the values of one field.
struct Reading {
  Reading(Env& particles, FieldState& field, Sheets layout);

  /// For a device: each block's Sheet.
  dsl::BlockTable table() const;

  const Sheets sheets;
  dsl::Cutouts cutouts;
  const std::uint64_t edition = dsl::new_edition();
};

class Workshop {
public:
  // Each of these two lasts until some dozens of its kind have been asked for.

  /// Throws if the particles could read beyond a side that has no condition.
  Reading& reading(Engine& engine, FieldState& field, Shape shape, std::source_location site);
  Folding& folding(Engine& engine, FieldState& field, Shape shape, std::source_location site);

  /// For the amounts of a kernel's deposit of that `number`, each of `size` bytes.
  Column& amounts(Engine& engine, int number, std::size_t size, std::source_location site);
  /// A ragged Store with room for each block's sheet of such amounts.
  Store& sums(Engine& engine, const Sheets& sheets, std::size_t size, std::source_location site);

private:
  struct Sums {
    std::unique_ptr<Store> store;
    Index room = 0; ///< in each block
  };

  // The last used first.
  std::list<Reading> readings_;
  std::list<Folding> foldings_;
  std::map<std::pair<int, std::size_t>, Column> amounts_;
  std::map<std::size_t, Sums> sums_;
};

} // namespace hpcweave::coupling::detail
