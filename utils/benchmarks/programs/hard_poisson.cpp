// The iterations that multigrid takes in two dimensions, with its default tolerance.
#include <hpcweave/sgrid/solvers.hpp>

#include <cmath>
#include <cstdio>

using namespace hpcweave::sgrid;
using Coefficient = Vec2 (*)(Cell);

double noise(Index i, Index j) { return Random(1, i, j).uniform(); }
Vec2 high_if(bool is_high) { return is_high ? Vec2{1e4, 1e4} : Vec2{1, 1}; }

/// Cells whose height grows by this factor from the bottom to the top.
template <int Growth> Vec2 graded(Cell c) {
  const double height = std::pow(Growth, c.y - 1);
  return {height, 1 / height};
}

void solve(const char* name, const Grid<2>& grid, Coefficient coefficient) {
  Field u(grid, "u", wall(0.0)), f(grid, "f");
  Field<Vec2, 2> b(grid, "b");
  f.fill([](Cell c) { return noise(c.i, c.j); });
  b.fill(coefficient);
  std::printf("%s at %ld x %ld: %ld\n", name, grid.extent(0), grid.extent(1),
              Multigrid(u, 0, b).solve(u, f).iterations);
}

int main() {
  for (const auto [nx, ny] : {std::array<Index, 2>{97, 61}, {500, 500}}) {
    const Grid<2> grid({nx, ny}, {.size = {1, 1}}), flat({nx, ny}, {.size = {1000, 1}});
    const Coefficient uniform = [](Cell) { return Vec2{1, 1}; };
    solve("uniform", grid, uniform);
    solve("cells stretched by 1000", flat, uniform);
    solve("a disc", grid,
          [](Cell c) { return high_if(std::hypot(c.x - 0.45, c.y - 0.52) < 0.27); });
    solve("13 layers", grid, [](Cell c) { return high_if(Index(13 * c.x) % 2 == 1); });
    solve("a 7 x 7 chequerboard", grid,
          [](Cell c) { return high_if((Index(7 * c.x) + Index(7 * c.y)) % 2 == 1); });
    solve("random cells", grid, [](Cell c) { return high_if(noise(c.j, c.i) < 0.3); });
    solve("graded by 10", grid, graded<10>);
    solve("graded by 100", grid, graded<100>);
  }
}
