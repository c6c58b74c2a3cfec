#include "lines.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace hpcweave::usgrid::detail {
namespace {

constexpr Id none = -1;

/// The next cell along an axis has its corners 0 and `shared_there` at this one's `origin` and
/// `shared_here`.
struct Axis {
  int origin, shared_here, shared_there;
};
constexpr std::array<Axis, 3> axes{{{4, 6, 2}, {3, 2, 1}, {1, 2, 3}}}; // the slowest first

/// For each cell of `block`, the places in it of those before and after on each axis. `starting_at`
/// is room for a place at each node, all `none`.
std::vector<std::array<Id, 6>> neighbours_in(std::span<const Id> block, const Rows& all,
                                             std::vector<Id>& starting_at) {
  const Rows cells = all.select(block);
  std::vector<std::array<Id, 6>> neighbours(cells.size(), {none, none, none, none, none, none});
  for (Id cell = 0; cell < cells.size(); ++cell)
    if (cells[cell][0] >= 0) starting_at[cells[cell][0]] = cell;
  for (Id cell = 0; cell < cells.size(); ++cell)
    for (std::size_t axis = cells.arity() == 8 ? 0 : 1; axis < axes.size(); ++axis) {
      const auto [origin, here, there] = axes[axis];
      const Id next = cells[cell][origin] < 0 ? none : starting_at[cells[cell][origin]];
      if (next == none || cells[next][there] != cells[cell][here]) continue;
      neighbours[cell][2 * axis + 1] = next;
      neighbours[next][2 * axis] = cell;
    }
  for (Id cell = 0; cell < cells.size(); ++cell)
    if (cells[cell][0] >= 0) starting_at[cells[cell][0]] = none;
  return neighbours;
}

/// Gives each patch of such neighbours the coordinates of a lattice, and sorts it by those.
void sort_patches(std::span<Id> block, const std::vector<std::array<Id, 6>>& neighbours) {
  struct Site {
    std::array<Id, 3> coordinates;
    Id cell;
  };
  const std::vector<Id> numbers(block.begin(), block.end());
  std::vector<bool> is_seen(block.size());
  std::vector<Site> patch;
  auto out = block.begin();
  for (Id seed = 0; seed < std::ssize(numbers); ++seed) {
    if (is_seen[seed]) continue;
    is_seen[seed] = true;
    patch = {{{}, seed}};
    for (std::size_t head = 0; head < patch.size(); ++head)
      for (int side = 0; side < 6; ++side) {
        Site next{patch[head].coordinates, neighbours[patch[head].cell][side]};
        if (next.cell == none || is_seen[next.cell]) continue;
        is_seen[next.cell] = true;
        next.coordinates[side / 2] += side % 2 == 0 ? -1 : 1;
        patch.push_back(next);
      }
    std::ranges::stable_sort(patch, {}, &Site::coordinates);
    for (const Site& site : patch) *out++ = numbers[site.cell];
  }
}

/// For each of `rows`, a row soon after it whose entries are each one more, or `none`.
std::vector<Id> continuations(const Rows& rows) {
  constexpr Id furthest = 8;
  const auto is_next = [](Id before, Id after) { return before >= 0 && after == before + 1; };
  std::vector<Id> next(rows.size(), none);
  for (Id row = 0; row < rows.size(); ++row)
    for (Id other = row + 1; other <= row + furthest && other < rows.size(); ++other)
      if (next[row] == none && std::ranges::equal(rows[row], rows[other], is_next))
        next[row] = other;
  return next;
}

} // namespace

void sort_into_lines(Order& order, const Rows& cells, Id columns, Id block) {
  if (cells.arity() != 4 && cells.arity() != 8) return;
  std::vector<Id> starting_at(columns, none);
  for (std::size_t first = 0; first < order.size(); first += block) {
    const auto part =
        std::span(order).subspan(first, std::min<std::size_t>(block, order.size() - first));
    sort_patches(part, neighbours_in(part, cells, starting_at));
  }
}

void join_runs(Order& order, const Rows& rows, std::span<const Id> positions) {
  constexpr std::size_t window = 256, shortest_run = 8;
  std::vector<Id> run;
  for (std::size_t first = 0; first < order.size(); first += window) {
    const auto part = std::span(order).subspan(first, std::min(window, order.size() - first));
    Rows placed = rows.select(part);
    for (Id& entry : placed.entries())
      if (entry >= 0) entry = positions[entry];
    const std::vector<Id> next = continuations(placed);

    std::vector<Id> waiting(part.begin(), part.end());
    auto out = part.begin();
    for (Id row = 0; row < placed.size(); ++row) {
      run.clear();
      for (Id at = row; at != none && waiting[at] != none; at = next[at]) run.push_back(at);
      if (run.size() < shortest_run && !run.empty()) run.resize(1);
      for (const Id at : run) *out++ = std::exchange(waiting[at], none);
    }
  }
}

} // namespace hpcweave::usgrid::detail
