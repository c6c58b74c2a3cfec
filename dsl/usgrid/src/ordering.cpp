#include <hpcweave/usgrid/detail/ordering.hpp>

#include "bisection.hpp"
#include "large_array.hpp"
#include "lines.hpp"

#include <hpcweave/dsl/resumed.hpp>

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

namespace hpcweave::usgrid::detail {
namespace {

constexpr Id unplaced = -1;

/// The indices of `keys`, which lie below `limit`, stably sorted by key.
Order sorted_by(std::vector<Id> keys, Id limit) {
  return transposed(Rows(1, std::move(keys)), limit).release();
}

/// Puts two zeros before each of the low 21 bits.
std::uint64_t spread(std::uint64_t bits) {
  bits = (bits | bits << 32) & 0x001f00000000ffff;
  bits = (bits | bits << 16) & 0x001f0000ff0000ff;
  bits = (bits | bits << 8) & 0x100f00f00f00f00f;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
  return (bits | bits << 2) & 0x1249249249249249;
}

/// The vertex with the fewest neighbours, which lies on the rim of most meshes.
Id loneliest(const Rows& graph) {
  Id best = 0;
  std::ptrdiff_t fewest = max_id;
  for (Id vertex = 0; vertex < graph.size(); ++vertex) {
    const auto count = std::ranges::count_if(graph[vertex], [](Id other) { return other >= 0; });
    if (count > 0 && count < fewest) best = vertex, fewest = count;
  }
  return best;
}

/// A breadth-first order, and the graph renumbered by it, which later sweeps find in cache.
struct FirstSweep {
  Order order;
  Rows graph;
};

/// Gives up if an edge leads back into a finished component, since edges then go one way only.
std::optional<FirstSweep> sweep_first(const Rows& graph) {
  // In a shuffled graph every row and position is a cache miss, but the queue foretells them.
  constexpr Id rows_ahead = 32, positions_ahead = 16;
  const Id size = graph.size();
  std::vector<Id> positions = large_array(size, unplaced), starts;
  std::vector<Id> entries = large_array(graph.entries().size());
  Order order = large_array(size);
  Id tail = 0, component = 0, written = 0;
  const auto place = [&](Id vertex) {
    if (positions[vertex] == unplaced) order[positions[vertex] = tail++] = vertex;
    return positions[vertex];
  };

  place(loneliest(graph));
  for (Id head = 0, seed = 0; head < size; ++head) {
    if (head == tail) {
      while (positions[seed] != unplaced) ++seed;
      component = place(seed);
    }
    if (tail - head > rows_ahead) {
      __builtin_prefetch(graph[order[head + rows_ahead]].data());
      for (const Id other : graph[order[head + positions_ahead]])
        __builtin_prefetch(&positions[std::max(other, 0)]);
    }
    if (!graph.is_uniform()) starts.push_back(written);
    for (const Id other : graph[order[head]]) {
      if (other >= 0 && place(other) < component) return {};
      entries[written++] = other >= 0 ? positions[other] : other;
    }
  }
  if (graph.is_uniform()) return {{std::move(order), Rows(graph.arity(), std::move(entries))}};
  starts.push_back(written);
  return {{std::move(order), Rows(std::move(starts), std::move(entries))}};
}

/// `graph` with every edge in both directions.
Rows symmetrised(const Rows& graph) {
  const Rows reverse = transposed(graph, graph.size());
  Rows both;
  std::vector<Id> row;
  for (Id vertex = 0; vertex < graph.size(); ++vertex) {
    row.assign(graph[vertex].begin(), graph[vertex].end());
    row.insert(row.end(), reverse[vertex].begin(), reverse[vertex].end());
    both.push_back(row);
  }
  return both;
}

/// Cuts a graph in breadth-first order into slabs, sweeps each slab from one end, and cuts it
/// again, until the fronts are narrow enough for a block to span several.
class Dissection {
public:
  /// Slabs are `thickness` fronts thick.
  Dissection(const Rows& graph, Id block, Id thickness)
      : graph_(graph), block_(block), thickness_(thickness), order_(large_array(graph.size())),
        waiting_(graph.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    cut(order_, count_fronts(), 2);
  }

  const Order& order() const { return order_; }

private:
  Id count_fronts() const {
    Id fronts = 0;
    for (Id vertex = 0, front_end = 0, reached = 0; vertex < graph_.size(); ++vertex) {
      if (vertex == front_end) ++fronts, front_end = std::max(reached, vertex) + 1;
      for (const Id other : graph_[vertex]) reached = std::max(reached, other);
    }
    return fronts;
  }

  void cut(std::span<Id> piece, Id fronts, int cuts_left) {
    const std::size_t blocks_in_slab = piece.size() * thickness_ / fronts / block_;
    if (cuts_left == 0 || blocks_in_slab < 2) return;
    const std::size_t length = blocks_in_slab * block_;
    for (std::size_t begin = 0; begin < piece.size(); begin += length) {
      const auto slab = piece.subspan(begin, std::min(length, piece.size() - begin));
      // A first sweep finds a vertex at one end of the slab, from which the second starts.
      sweep(slab);
      std::ranges::reverse(slab);
      cut(slab, sweep(slab), cuts_left - 1);
    }
  }

  /// Puts `piece` in breadth-first order from its first vertex, and counts the fronts.
  Id sweep(std::span<Id> piece) {
    const std::vector<Id> seeds(piece.begin(), piece.end());
    for (const Id vertex : seeds) waiting_[vertex] = true;
    auto tail = piece.begin(), front_end = tail;
    const auto visit = [&](Id vertex) {
      if (vertex < 0 || !waiting_[vertex]) return;
      waiting_[vertex] = false;
      *tail++ = vertex;
    };
    Id fronts = 0;
    auto seed = seeds.begin();
    for (auto head = piece.begin(); head != piece.end(); ++head) {
      while (head == tail) visit(*seed++);
      if (head == front_end) ++fronts, front_end = tail;
      for (const Id other : graph_[*head]) visit(other);
    }
    return fronts;
  }

  const Rows& graph_;
  Id block_, thickness_;
  Order order_;
  std::vector<std::uint8_t> waiting_;
};

/// Near the side of a block in a solid, and thin enough for long rows in a plane.
Id slab_thickness(Id block) { return Id(std::ceil(1.5 * std::cbrt(block))); }

Order dissected(const Rows& neighbours, Id block, Id thickness) {
  if (neighbours.entries().empty()) return sorted_by(std::vector<Id>(neighbours.size()), 1);
  std::optional<FirstSweep> first = sweep_first(neighbours);
  if (!first) first = sweep_first(symmetrised(neighbours));
  std::vector<Id> blocks =
      blocks_by_bisection(first->graph, Dissection(first->graph, block, thickness).order(), block);
  first->graph = {};
  Order order = sorted_by(std::move(blocks), neighbours.size() / block + 1);
  for (Id& vertex : order) vertex = first->order[vertex];
  return order;
}

} // namespace

Id block_length(Id size) {
  return Id(std::bit_floor(unsigned(std::clamp(8 * std::sqrt(size), 1.0, 16384.0))));
}

std::vector<Id> inverse(std::span<const Id> order) {
  std::vector<Id> positions = large_array(order.size());
  constexpr std::size_t ahead = 64;
  for (std::size_t position = 0; position < order.size(); ++position) {
    if (position + ahead < order.size()) __builtin_prefetch(&positions[order[position + ahead]]);
    positions[order[position]] = Id(position);
  }
  return positions;
}

Order z_order(std::span<const Vec3> points) {
  if (points.empty()) return {};
  Vec3 low = points[0];
  for (const Vec3& point : points)
    for (int axis = 0; axis < 3; ++axis) low[axis] = std::min(low[axis], point[axis]);
  double side = 0;
  for (const Vec3& point : points) side = std::max(side, std::ranges::max(point - low));

  std::vector<std::pair<std::uint64_t, Id>> keys;
  keys.reserve(points.size());
  for (const Vec3& point : points) {
    std::uint64_t key = 0;
    for (int axis = 0; axis < 3; ++axis) {
      // Not a number where all points coincide or one is not finite.
      const double share = (point[axis] - low[axis]) / side;
      if (share > 0 && share <= 1) key |= spread(std::uint64_t(share * 0x1fffff)) << axis;
    }
    keys.emplace_back(key, Id(keys.size()));
  }
  std::ranges::sort(keys);
  Order order(keys.size());
  std::ranges::transform(keys, order.begin(), [](const auto& key) { return key.second; });
  return order;
}

Order node_order(std::span<const Vec3> points, const Rows& cells) {
  std::vector<Id> valences(points.size());
  for (const Id node : cells.entries()) ++valences[node];
  Order order = z_order(points);
  const Id stretch = std::min(256, block_length(Id(order.size())));
  for (auto begin = order.begin(), end = begin; begin != order.end(); begin = end) {
    std::ranges::advance(end, stretch, order.end());
    std::ranges::stable_sort(begin, end, {}, [&](Id node) { return valences[node]; });
  }
  return order;
}

Order graph_order(const Rows& neighbours, Id block) {
  return dissected(neighbours, block, slab_thickness(block));
}

Order shared_column_order(const Rows& rows, Id columns, Id block) {
  // One graph of the rows and, numbered after them, the columns. Its fronts alternate between them.
  Rows graph = rows;
  for (Id& column : graph.entries())
    if (column >= 0) column += rows.size();
  const Rows reverse = transposed(rows, columns);
  for (Id column = 0; column < columns; ++column) graph.push_back(reverse[column]);
  const double per_row = double(graph.size()) / std::max(rows.size(), 1);
  Order order = dissected(graph, Id(std::clamp<double>(block * per_row, 1, max_id)),
                          2 * slab_thickness(block));
  std::erase_if(order, [&](Id vertex) { return vertex >= rows.size(); });
  if (!dsl::began_in_version_1) sort_into_lines(order, rows, columns, block);
  return order;
}

Order order_like_columns(const Rows& rows, std::span<const Id> positions) {
  const auto last = Id(positions.size());
  std::vector<Id> keys(rows.size(), last);
  for (Id i = 0; i < rows.size(); ++i)
    for (const Id column : rows[i])
      if (column >= 0) keys[i] = std::min(keys[i], positions[column]);
  Order order = sorted_by(std::move(keys), last + 1);
  if (!dsl::began_in_version_1) join_runs(order, rows, positions);
  return order;
}

Order order_like_rows(const Rows& rows, std::span<const Id> positions, Id columns) {
  std::vector<Id> keys(columns, rows.size());
  for (Id i = 0; i < rows.size(); ++i)
    for (const Id column : rows[i])
      if (column >= 0) keys[column] = std::min(keys[column], positions[i]);
  return sorted_by(std::move(keys), rows.size() + 1);
}

} // namespace hpcweave::usgrid::detail
