// Multigrid against dense solves and manufactured solutions, its pace on hard problems, and what it
// refuses. krylov.cpp runs it in parallel.
// RUN: hpcweave-c++ -Wall -Wextra -Werror %s -o %t
// RUN: %t | FileCheck %s --implicit-check-not=wrong
#include "Inputs/random_problem.hpp"

using Scalar = Field<double, 2>;

/// The same type of function for all, so that one kernel fills them.
using Formula = double (*)(Cell);

double exact(Cell c) { return std::exp(c.x) * std::sin(2 * c.y + 1); }
double exact_dy(Cell c) { return 2 * std::exp(c.x) * std::cos(2 * c.y + 1); }
double diffusivity(Cell c) { return 1 + c.x + c.y * c.y; }

/// The largest error in (1 + x) u - div(b grad u) = f, with a gradient on two sides.
// CHECK-COUNT-3: order {{1.9|2.0}}
double manufactured_error(Index n, Centring centring) {
  const Grid<2> grid({3 * n, 2 * n + 1}, {.size = {1, 2}});
  Scalar u(grid, "u", centring, wall(+exact)), f(grid, "f", centring), a(grid, "a", centring);
  Scalar b(grid, "b");
  u.set_boundary(Side::right, neumann(+exact));
  u.set_boundary(Side::bottom, neumann(Formula([](Cell c) { return -exact_dy(c); })));
  a.fill(Formula([](Cell c) { return 1 + c.x; }));
  b.fill(+diffusivity);
  f.fill(Formula(
      [](Cell c) { return (c.x + 3 * diffusivity(c)) * exact(c) - 2 * c.y * exact_dy(c); }));
  Multigrid(u, a, b).solve(u, f);

  Max<double> error;
  for_each(u.all(), u, u.cell(), error,
           [](double u, Cell c, auto error) { error.offer(std::abs(u - exact(c))); });
  return error.value();
}

/// Cells that grow along x, through a b for each axis, hold a linear solution exactly.
void check_graded_cells() {
  const Grid<1> grid({20});
  const auto edge = [](Index i) { return double(i * i) / 400; };
  Field u(grid, "u", wall(0.0)), f(grid, "f");
  Field<Vec<1>, 1> b(grid, "b");
  u.set_boundary(Side::right, wall(1.0));
  b.fill([=](Cell c) { return Vec<1>{1 / (edge(c.i + 1) - edge(c.i))}; });
  Multigrid(u, 0, b).solve(u, f);
  std::vector<double> centres(20);
  for (Index i = 0; i < 20; ++i) centres[i] = (edge(i) + edge(i + 1)) / 2;
  std::puts(agree(values_of(u), centres) ? "graded" : "wrong on graded cells");
}

template <int D, class... Coefficients>
void expect_at_most(Index most, const char* name, Field<double, D>& u, const Coefficients&... ab) {
  Field f(u.grid(), "f", u.centring());
  f.fill(Formula([](Cell c) { return noise(address_of(c), 0); }));
  const Index taken = Multigrid(u, ab...).solve(u, f, {}, Imbalance::remove).iterations;
  std::printf("%s: %ld%s\n", name, taken, taken > most ? ", wrong" : "");
}

void check_pace() {
  const Grid<2> odd({97, 61}, {.size = {97, 61}}), thin({97, 61}, {.size = {1, 100}});
  Scalar walls(odd, "u", wall(0.0)), wrapped(odd, "u", periodic()), stretched(thin, "u", neumann());
  Scalar nodes(odd, "u", Centring::node, neumann()), jumping(odd, "u", wall(0.0)), b(odd, "b");
  expect_at_most(18, "walls", walls);
  expect_at_most(18, "periodic", wrapped);
  expect_at_most(18, "stretched", stretched);
  expect_at_most(18, "nodes", nodes);
  b.fill(Formula([](Cell c) { return std::hypot(c.x - 40, c.y - 33) < 17 ? 1e4 : 1; }));
  expect_at_most(30, "jump", jumping, 0, b);

  Field line(Grid<1>({4097}), "u", wall(0.0));
  Field box(Grid<3>({25, 18, 21}), "u", wall(0.0));
  expect_at_most(18, "line", line);
  expect_at_most(18, "box", box);
}

template <class Mistake> void report(const Mistake& mistake) {
  try {
    mistake();
    std::puts("wrong: no error");
  } catch (const Error& error) {
    std::puts(error.what());
  }
}

void check_refusals() {
  const Grid<2> grid({9, 7});
  Scalar u(grid, "u", neumann()), f(grid, "f"), open(grid, "open"), b(grid, "b");
  Scalar nodes(grid, "nodes", Centring::node, dirichlet(0.0));
  f.fill(Formula([](Cell) { return 0.1; }));
  Multigrid closed(u);
  // CHECK: multigrid.cpp:[[@LINE+1]]: multigrid for field 'u' cannot get further after 0 iterations, at a residual of 1 {{.*}} their mean is 0.1; to subtract that, pass Imbalance::remove
  report([&] { closed.solve(u, f); });
  // CHECK-NEXT: nothing left: 0 iterations, 0
  const Index taken = closed.solve(u, f, {}, Imbalance::remove).iterations;
  std::printf("nothing left: %ld iterations, %g\n", taken, u.at(3, 3));

  u.set_boundary(Side::left, wall(1.0));
  // CHECK-NEXT: field 'u' has other kinds of boundary condition than this Multigrid was made for
  report([&] { closed.solve(u, f); });
  Multigrid solver(u);
  // CHECK-NEXT: stalled after {{[0-9]+}} iterations, at a residual of {{.*}}e-1{{[3-7]}} where 1e-30 is wanted: rounding
  report([&] { solver.solve(u, f, {.tolerance = 1e-30}); });
  // CHECK-NEXT: again: 0 iterations
  std::printf("again: %ld iterations\n", solver.solve(u, f).iterations);
  // CHECK-NEXT: field 'nodes' must have the grid and the centring of the unknown field
  report([&] { solver.solve(u, nodes); });
  // CHECK-NEXT: field 'u' is both unknown and right-hand side
  report([&] { solver.solve(u, u); });
  // CHECK-NEXT: a solve's tolerance is 0 or more, not -1
  report([&] { solver.solve(u, f, {.tolerance = -1}); });

  // CHECK-NEXT: multigrid.cpp:[[@LINE+1]]: field 'open' has no condition on its left side
  report([&] { Multigrid{open}; });
  // CHECK-NEXT: field 'nodes' has values that lie on its left side; there multigrid takes wall
  report([&] { Multigrid{nodes}; });
  open.set_boundary(Side::all, mirrored([](double image) { return std::abs(image); }));
  // CHECK-NEXT: field 'open' is not linear in its image beyond its left side
  report([&] { Multigrid{open}; });
  b.fill(Formula([](Cell c) { return c.i == 4 && c.j == 2 ? 0.0 : 1.0; }));
  // CHECK-NEXT: b must be positive and finite, and is not in the cell (4, 2
  report([&] { Multigrid{u, 0, b}; });
  // CHECK-NEXT: b must be positive and finite, not -1
  report([&] { Multigrid{u, 0, Vec2{1, -1}}; });
  // CHECK-NEXT: a must be finite, not nan
  report([&] { Multigrid{u, std::nan(""), 1}; });

  // A failed solve leaves nothing behind that would spoil the next.
  f.set({2, 2}, std::nan(""));
  // CHECK-NEXT: met a NaN or an infinity after 0 iterations, at a residual of nan
  report([&] { solver.solve(u, f); });
  f.set({2, 2}, 1);
  // CHECK-NEXT: recovered 1
  std::printf("recovered %d\n", solver.solve(u, f).residual <= 1e-10);

  // A source that is lost in the rounding of the first guess is still the measure of the residual.
  Scalar faint(grid, "faint", wall(0.0));
  f.fill(Formula([](Cell) { return 1e-30; }));
  Multigrid walled(faint);
  const Convergence cold = walled.solve(faint, f, {.tolerance = 1e-8});
  faint.fill(Formula([](Cell c) { return noise(address_of(c), 0); }));
  // CHECK-NEXT: as without a guess: 1
  std::printf("as without a guess: %d\n",
              walled.solve(faint, f, {.tolerance = 1e-8}).residual == cold.residual);
}

int main() {
  for (unsigned seed = 0; seed < 50; ++seed) {
    check_random_problem<1>(seed);
    check_random_problem<2>(seed);
    check_random_problem<3>(seed);
  }

  for (const Centring centring : {Centring::cell, Centring::node, Centring::y_face}) {
    const double gain = manufactured_error(16, centring) / manufactured_error(32, centring);
    std::printf("order %.1f\n", std::log2(gain));
  }
  check_graded_cells();
  check_pace();
  check_refusals();
}
