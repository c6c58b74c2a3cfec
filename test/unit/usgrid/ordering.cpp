#include "support.hpp"

#include <hpcweave/usgrid/detail/ordering.hpp>

#include <set>

namespace hpcweave::usgrid::testing {
namespace {

using namespace detail;

bool is_permutation(Order order, Id size) {
  std::ranges::sort(order);
  for (Id i = 0; i < Id(order.size()); ++i)
    if (order[i] != i) return false;
  return Id(order.size()) == size;
}

/// How many vertices the blocks read from each other, for each vertex that they hold.
double ghost_share(const Rows& graph, const Order& order, Id block) {
  EXPECT_TRUE(is_permutation(order, graph.size()));
  const std::vector<Id> positions = inverse(order);
  std::set<std::pair<Id, Id>> ghosts;
  for (Id vertex = 0; vertex < graph.size(); ++vertex)
    for (const Id other : graph[vertex])
      if (other >= 0 && positions[other] / block != positions[vertex] / block)
        ghosts.emplace(positions[vertex] / block, other);
  return double(ghosts.size()) / graph.size();
}

// Cubes of 8 in a lattice of 32 read both sides of 3 planes on each of 3 axes.
constexpr double cubes = 18.0 / 32;
const std::vector<Id> number = shuffled(32 * 32 * 32);
const Rows cube = lattice(3, 32, number);

TEST(Ordering, ZOrderMakesCubes) {
  std::vector<Vec3> points(number.size());
  for (Id site = 0; site < cube.size(); ++site)
    points[number[site]] = {double(site & 31), double(site >> 5 & 31), double(site >> 10)};
  EXPECT_EQ(ghost_share(cube, z_order(points), 512), cubes);
  EXPECT_EQ(z_order(std::vector<Vec3>(3)), (Order{0, 1, 2}));
}

TEST(Ordering, GraphOrderMakesCompactBlocks) {
  EXPECT_LT(ghost_share(cube, graph_order(cube, 512), 512), 1.3 * cubes);
}

TEST(Ordering, ATasksBorderDoesNotGrowWithTheJob) {
  // Each task has about 64 x 64 cells. As squares they would read 4 / 64 for each that they hold,
  // and as strips of the largest mesh five times that.
  constexpr Id block = 256, task = 16 * block;
  for (const Id side : {256, 512, 777, 1024}) {
    const Rows square = lattice(2, side, shuffled(side * side));
    EXPECT_LT(ghost_share(square, graph_order(square, block), task), 1.5 * 4 / 64) << side;
  }
}

TEST(Ordering, GraphOrderFollowsEdgesThatGoOneWay) {
  Rows upwind = cube;
  for (Id cell = 0; cell < upwind.size(); ++cell)
    for (const int k : {1, 3, 5}) upwind[cell][k] = outside();
  EXPECT_LT(ghost_share(cube, graph_order(upwind, 512), 512), 1.3 * cubes);
}

TEST(Ordering, OrdersOneSetThroughAnother) {
  Rows edge_cells;
  for (Id cell = 0; cell < cube.size(); ++cell)
    for (const Id other : cube[cell])
      if (other > cell) edge_cells.push_back({cell, other});
  const Order edges = shared_column_order(edge_cells, cube.size(), 1536);
  ASSERT_TRUE(is_permutation(edges, edge_cells.size()));
  const Order cells = order_like_rows(edge_cells, inverse(edges), cube.size());
  // A block of cells straddles two blocks of edges. As numbered, the share is over 5.
  EXPECT_LT(ghost_share(cube, cells, 512), 2 * cubes);
  EXPECT_EQ(order_like_columns(Rows(2, {0, 1, -1, -1, 2, -1}), std::vector{2, 1, 0}),
            (Order{2, 0, 1}));
}

TEST(Ordering, AnyGraphGetsAPermutation) {
  std::mt19937 random(1);
  for (Id size = 0; size < 300; size += 1 + size / 4) {
    Rows graph;
    for (Id vertex = 0; vertex < size; ++vertex) {
      std::vector<Id> row(random() % 4);
      for (Id& other : row) other = Id(random() % (size + 1)) - 1;
      graph.push_back(row);
    }
    EXPECT_TRUE(is_permutation(graph_order(graph, 4), size));
    EXPECT_TRUE(is_permutation(shared_column_order(graph, size, 4), size));
  }
}

TEST(Ordering, PutsShuffledSquaresIntoLines) {
  constexpr Id side = 100, nodes = (side + 1) * (side + 1);
  const std::vector<Id> numbers = shuffled(nodes);
  Rows squares;
  for (const Id square : shuffled(side * side)) {
    const Id a = square + square / side;
    squares.push_back({numbers[a], numbers[a + 1], numbers[a + side + 2], numbers[a + side + 1]});
  }
  const Order order = shared_column_order(squares, nodes, 512);
  ASSERT_EQ(std::set(order.begin(), order.end()).size(), std::size_t{side} * side);
  Id in_line = 0;
  for (std::size_t i = 1; i < order.size(); ++i)
    in_line += squares[order[i]][0] == squares[order[i - 1]][1];
  EXPECT_GT(in_line, 0.8 * side * side);
}

} // namespace
} // namespace hpcweave::usgrid::testing
