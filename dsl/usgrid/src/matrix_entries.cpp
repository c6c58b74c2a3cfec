#include <hpcweave/usgrid/detail/matrix_entries.hpp>

#include "all_tasks.hpp"

namespace hpcweave::usgrid::detail {
namespace {

std::vector<Id> entry_cuts(const Links& pattern, const Rows& placed) {
  std::vector<Id> cuts = pattern.readers()->cuts();
  for (Id& cut : cuts) cut = placed.start(cut);
  return cuts;
}

/// An entry that an element needs, and the matrix lacks. The last two are positions.
struct Gap {
  Id element, row, column;
};

/// Collective.
Id number_at(const Elements& set, Id position, Combine combine) {
  std::vector<Id> own;
  if (const Block& block = *set.env().find({position, 0, 0}); block.is_valid())
    own.push_back(set.numbers(block)[position - block.box.lo.x]);
  return from_all_tasks(own, set.env().task(), combine).front();
}

} // namespace

MatrixEntries::MatrixEntries(const Links& pattern, const Rows& placed, const Links& rows,
                             const Links& columns, std::source_location site, Combine combine)
    : links_(rows.name() + " in " + pattern.name(), rows.readers(), pattern.readers(),
             entry_cuts(pattern, placed)) {
  const Elements& elements = *rows.readers();
  std::vector<Gap> first_gap;
  const auto address_of = [&](Id element, Id row, Id column) {
    if (row < 0 || column < 0) return outside();
    const auto found = std::ranges::find(placed[row], column);
    if (found != placed[row].end()) return placed.start(row) + Id(found - placed[row].begin());
    if (first_gap.empty()) first_gap.push_back({element, row, column});
    return outside();
  };
  links_.load([&](const Block& block) {
    std::vector<Id> room_of_rows, room_of_columns, starts{0}, addresses;
    const BlockRows down = rows.rows(block).view(room_of_rows);
    const BlockRows across = columns.rows(block).view(room_of_columns);
    const std::span<const Id> numbers = elements.numbers(block);
    for (Id element = 0; element < down.size; ++element) {
      for (Id i = down.starts[element]; i < down.starts[element + 1]; ++i)
        for (Id j = across.starts[element]; j < across.starts[element + 1]; ++j)
          addresses.push_back(address_of(numbers[element], down.addresses[i], across.addresses[j]));
      starts.push_back(Id(addresses.size()));
    }
    return Rows(std::move(starts), std::move(addresses));
  });

  const std::vector<Gap> gaps = from_all_tasks(first_gap, elements.env().task(), combine);
  if (gaps.empty()) return;
  const Id row = number_at(*pattern.readers(), gaps[0].row, combine);
  const Id column = number_at(*pattern.sources(), gaps[0].column, combine);
  throw error_at(site, "element ", gaps[0].element, " of '", elements.name(), "' adds to row ", row,
                 " and column ", column, " of a matrix, but its map '", pattern.name(),
                 "' has no such entry; make that map with couplings(...)");
}

Rows couplings_of(const Rows& rows, const Rows& columns, Id size) {
  const Rows elements = transposed(rows, size);
  Rows coupled;
  std::vector<Id> row;
  for (Id i = 0; i < size; ++i) {
    row.clear();
    for (const Id element : elements[i])
      std::ranges::copy_if(columns[element], std::back_inserter(row),
                           [](Id column) { return column >= 0; });
    std::ranges::sort(row);
    coupled.push_back({row.begin(), std::unique(row.begin(), row.end())});
  }
  return coupled;
}

} // namespace hpcweave::usgrid::detail
