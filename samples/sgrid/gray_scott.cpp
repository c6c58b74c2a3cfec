// Two chemicals react and diffuse (Gray and Scott), and form holes, mazes or spots.
#include <hpcweave/sgrid.hpp>

#include <cstdio>

using namespace hpcweave::sgrid;

double laplacian(Stencil<double, 2> f) {
  return f(1, 0) + f(-1, 0) + f(0, 1) + f(0, -1) - 4 * f(0, 0);
}

int main(int argc, char** argv) {
  Index steps = 4000;
  parse_options(argc, argv, {{"steps", steps, "time steps"}});

  Grid<2> grid({768, 256});
  Field u(grid, "u", neumann()), v(grid, "v", neumann()), decay(grid, "decay");
  u.fill(1.0);
  v.fill([](Cell c) { return Random(1, c.i / 6, c.j / 6).uniform() < 0.1 ? 0.5 : 0.0; });
  decay.fill([](Cell c) { return 0.092 + 0.009 * c.x / 768; });

  for (Index step = 0; step < steps; ++step)
    for_each(grid.cells(), u, v, decay, write(u), write(v),
             [](auto u, auto v, double decay, double& next_u, double& next_v) {
               next_u = u + 0.2 * laplacian(u) - u * v * v + 0.035 * (1 - u);
               next_v = v + 0.1 * laplacian(v) + u * v * v - decay * v;
             });

  Sum<double> total;
  for_each(grid.cells(), v, total, [](double v, auto total) { total += v; });
  std::printf("total %.17g\n", total.value());
  write_png("gray_scott.png", v);
}
