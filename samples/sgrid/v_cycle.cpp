// Multigrid V-cycles for -∇²u = 1 in the unit square, with u = 0 on its sides: kernels that read
// fields of a finer or a coarser grid.
#include <hpcweave/sgrid.hpp>

#include <cmath>
#include <cstdio>

using namespace hpcweave::sgrid;

struct Level {
  Grid<2> grid;
  Field<double, 2> u{grid, "u", wall(0.0)}, f{grid, "f"}, residual{grid, "residual"};
};

double laplacian(Stencil<double, 2> u, double h2) {
  return (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1) - 4 * u(0, 0)) / h2;
}

void smooth(Level& level, int sweeps) {
  const double h2 = level.grid.spacing(0) * level.grid.spacing(0);
  for (int sweep = 0; sweep < sweeps; ++sweep)
    for_each(level.grid.cells(), level.u, level.f, write(level.u),
             [=](auto u, double f, double& next) { next += 0.2 * h2 * (f + laplacian(u, h2)); });
}

double find_residual(Level& level) {
  const double h2 = level.grid.spacing(0) * level.grid.spacing(0);
  Sum<double> squares;
  for_each(level.grid.cells(), level.u, level.f, write(level.residual), squares,
           [=](auto u, double f, double& residual, auto squares) {
             residual = f + laplacian(u, h2);
             squares += residual * residual * h2;
           });
  return std::sqrt(squares.value());
}

void cycle(std::span<Level> levels) {
  Level& fine = levels[0];
  if (levels.size() == 1) return smooth(fine, 40);
  Level& coarse = levels[1];
  smooth(fine, 3);
  find_residual(fine);

  for_each(coarse.grid.cells(), fine.residual.finer(2), write(coarse.f),
           [](auto r, double& f) { f = (r(0, 0) + r(1, 0) + r(0, 1) + r(1, 1)) / 4; });
  coarse.u.fill(0.0);
  cycle(levels.subspan(1));
  for_each(fine.grid.cells(), coarse.u.coarser(2), write(fine.u),
           [](double correction, double& u) { u += correction; });

  smooth(fine, 3);
}

int main(int argc, char** argv) {
  Index depth = 8, cycles = 10;
  parse_options(
      argc, argv,
      {{"depth", depth, "grids, of which the finest has 2^depth cells a side", at_least(1)},
       {"cycles", cycles, "V-cycles"}});

  const Index n = Index{1} << depth;
  std::vector<Level> levels;
  levels.push_back({Grid<2>({n, n}, {.size = {1, 1}})});
  while (std::ssize(levels) < depth) levels.push_back({levels.back().grid.coarsened(2)});

  levels[0].f.fill(1.0);
  for (Index done = 0; done < cycles; ++done) cycle(levels);
  std::printf("residual %.17g centre %.17g\n", find_residual(levels[0]),
              levels[0].u.at(n / 2, n / 2));
}
