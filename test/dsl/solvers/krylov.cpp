// Each Krylov method, with each preconditioner, on a grid and on a set, against dense solves; and
// each way to fail. These and multigrid have the same bits on any layout, on the device, and across
// a checkpoint.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ --aspects=mpi,omp,tile,checkpoint,%S/../../aspects/checkpoint/Inputs/stop_at.ah %s -o app
// RUN: %layouts '1x1 1x2 3x1' ./app | FileCheck %s --implicit-check-not=wrong
// RUN: %S/../../aspects/checkpoint/Inputs/stop-and-resume '2x1:700' 1x2 %t/app --brief
// RUN: %rest-if-thorough
// RUN: hpcweave-c++ --aspects=gpu -O1 %s -o gpu 2>&1 | count 0
// RUN: diff <(./app --brief) <(%simulate-gpu ./gpu --brief)
#include "Inputs/random_problem.hpp"

#include <hpcweave/usgrid/solvers.hpp>

namespace mesh = hpcweave::usgrid;
using Scalar = Field<double, 2>;

void print(const char* name, const Convergence& result, bool is_right) {
  std::printf("%s: %ld iterations to %a%s\n", name, result.iterations, result.residual,
              is_right && result.residual <= 1e-10 ? "" : ", wrong");
}

/// Diffusion and a wind along x, which is upwinded.
struct Transport {
  double wind = 0;

  double operator()(Stencil<double, 2> u) const {
    return 4 * u - u(1, 0) - u(-1, 0) - u(0, 1) - u(0, -1) + wind * (u - u(-1, 0));
  }
};

/// With u = 1 on the left wall, no gradient on the right one, and a period along y.
std::vector<double> solve_densely(Transport transport, Index nx, Index ny) {
  Dense system(nx * ny);
  for (Index row = 0; row < nx * ny; ++row) {
    const Index i = row % nx, j = row / nx;
    std::vector<long double>& a = system.a[row];
    system.b[row] = noise({i, j, 0}, 0) + (i == 0 ? 2 * (1 + transport.wind) : 0);
    a[row] += 4 + transport.wind;
    a[i == 0 ? row : row - 1] += (i == 0 ? 1 : -1) * (1 + transport.wind);
    a[i == nx - 1 ? row : row + 1] -= 1;
    for (const Index next : {j + 1, j + ny - 1}) a[i + next % ny * nx] -= 1;
  }
  return std::move(system).solve();
}

void check_on_grid(Index nx, Index ny, bool is_brief) {
  const Grid<2> grid({nx, ny}, {.block = {5, 4}});
  Scalar u(grid, "u", periodic()), f(grid, "f"), diagonal(grid, "diagonal");
  u.set_boundary(Side::left | Side::right, neumann());
  u.set_boundary(Side::left, wall(1.0));
  f.fill([](Cell c) { return noise(address_of(c), 0); });
  diagonal.fill(4.0);
  Multigrid multigrid(u);

  const auto check = [&](const char* name, Transport transport, const auto& solve) {
    u.fill(0.5);
    const Convergence result = solve(linear_operator(grid.cells(), operand, transport));
    print(name, result, agree(values_of(u), solve_densely(transport, nx, ny)));
    return result.iterations;
  };
  const Transport still, windy{.wind = 0.5};
  const Index with_multigrid =
      check("gmres, multigrid", windy, [&](auto a) { return gmres(a, u, f, {}, multigrid); });
  check("bicgstab, jacobi", windy, [&](auto a) { return bicgstab(a, u, f, {}, jacobi(diagonal)); });
  if (is_brief) return;
  if (check("gmres", windy, [&](auto a) { return gmres(a, u, f, {.restart = 7}); }) <
      2 * with_multigrid)
    std::puts("wrong: multigrid gains too little");
  check("gmres, jacobi", windy, [&](auto a) { return gmres(a, u, f, {}, jacobi(diagonal)); });
  check("bicgstab", windy, [&](auto a) { return bicgstab(a, u, f); });
  check("bicgstab, multigrid", windy, [&](auto a) { return bicgstab(a, u, f, {}, multigrid); });
  check("cg", still, [&](auto a) { return conjugate_gradients(a, u, f); });
  check("cg, jacobi", still,
        [&](auto a) { return conjugate_gradients(a, u, f, {}, jacobi(diagonal)); });
  check("cg, multigrid", still,
        [&](auto a) { return conjugate_gradients(a, u, f, {}, multigrid); });
}

/// Springs between random nodes, of which some are held, and one that leads outside.
void check_on_set(mesh::Id count) {
  std::mt19937 random(count);
  std::vector<mesh::Id> pairs{1, mesh::outside()};
  for (mesh::Id node = 0; node < count; ++node)
    pairs.insert(pairs.end(), {node, (node + 1) % count, node, mesh::Id(random() % count)});
  const mesh::Set nodes("nodes", count), springs("springs", std::ssize(pairs) / 2);
  const mesh::Map ends(springs, nodes, mesh::Rows(2, pairs));
  const mesh::Subset free = ~mesh::Subset(nodes, std::vector<mesh::Id>{0, 5});

  Dense system(count);
  std::ranges::fill(system.b, 1);
  system.a[1][1] = 1;
  system.b[1] += 3;
  for (std::size_t k = 2; k < pairs.size(); ++k) {
    system.a[pairs[k]][pairs[k]] += 1;
    system.a[pairs[k]][pairs[k ^ 1]] -= 1;
  }
  std::vector<double> degrees(count);
  for (mesh::Id node = 0; node < count; ++node) degrees[node] = double(system.a[node][node]);
  for (const int held : {0, 5}) {
    std::ranges::fill(system.a[held], 0);
    system.a[held][held] = 1;
    system.b[held] = 2;
  }
  const std::vector<double> expected = std::move(system).solve();

  using Values = mesh::Field<double>;
  Values x(nodes, "x"), load(nodes, "load"), diagonal(nodes, "diagonal", degrees);
  x.set_outside(3.0);
  load.fill(1.0);
  const auto stiffness = linear_operator(free, [&](const Values& x, Values& y) {
    for_each(springs, x[ends], add(y, ends), [](mesh::Around<double> x, mesh::RowOf<double> y) {
      y[0] += x[0] - x[1];
      y[1] += x[1] - x[0];
    });
  });
  const auto divide = [&](const Values& r, Values& z) {
    for_each(nodes, r, diagonal, write(z), [](double r, double d, double& z) { z = r / d; });
  };
  const auto check = [&](const char* name, const auto& solve) {
    x.fill(2.0);
    const Convergence result = solve();
    print(name, result, agree(x.values(), expected));
  };
  check("set, cg", [&] { return conjugate_gradients(stiffness, x, load, {}, jacobi(diagonal)); });
  check("set, bicgstab", [&] { return bicgstab(stiffness, x, load, {}, divide); });
  check("set, gmres", [&] { return gmres(stiffness, x, load); });
}

template <class Solve> void report(const Solve& solve) {
  try {
    const Convergence result = solve();
    std::printf("returned after %ld at %.3g\n", result.iterations, result.residual);
  } catch (const SolveError& error) {
    std::printf("cause %d after %ld: %s\n", int(error.cause()), error.reached().iterations,
                error.what());
  } catch (const Error& error) {
    std::puts(error.what());
  }
}

void check_failures() {
  const Grid<2> grid({8, 6}, {.block = {4, 3}});
  Scalar u(grid, "u", wall(0.0)), closed(grid, "closed", periodic()), f(grid, "f"),
      zero(grid, "zero");
  f.fill([](Cell c) { return noise(address_of(c), 0); });
  const Transport still, windy{.wind = 50};
  const auto a = linear_operator(grid.cells(), operand, still);

  // CHECK: cause 3 after 4: {{.*}}krylov.cpp:[[@LINE+1]]: conjugate gradients for field 'u' gave up after 4 iterations, at a residual of 0.{{[0-9]+}} where 1e-10 is wanted
  report([&] { return conjugate_gradients(a, u, f, {.max_iterations = 4}); });
  // CHECK-NEXT: returned after 2 at 0.0{{[0-9]+}}
  report([&] { return gmres(a, u, f, {.stop_after = 2}); });
  // CHECK-NEXT: returned after 0 at 0{{$}}
  report([&] { return bicgstab(a, u, zero); });
  // CHECK-NEXT: cause 2 after 0: {{.*}} met a NaN or an infinity
  report([&] { return conjugate_gradients(a, u, f, {}, jacobi(zero)); });
  // CHECK-NEXT: cause 0 after {{[0-9]+}}: {{.*}} stalled {{.*}} not halved in 40 iterations; {{.*}} use gmres
  report([&] {
    return conjugate_gradients(linear_operator(grid.cells(), operand, windy), u, f,
                               {.patience = 40});
  });

  // The sources of a closed box do not balance.
  // CHECK-NEXT: cause 0 after {{[0-9]+}}: {{.*}} GMRES for field 'closed' stalled {{.*}} at a residual of 0.8{{.*}} see that a solution exists
  report([&] { return gmres(a, closed, f, {.patience = 9, .restart = 3}); });
  // CHECK-NEXT: cause 1 after {{[0-9]+}}: {{.*}} diverged {{.*}} at a residual of {{[0-9.]+e\+[0-9]+}}
  report([&] { return conjugate_gradients(a, closed, f); });
  closed.fill(0.0);
  f.fill(1.0);
  // CHECK-NEXT: cause 0 after 0: {{.*}} BiCGStab for field 'closed' broke down
  report([&] { return bicgstab(a, closed, f); });

  f.fill(1e-200);
  u.fill(0.0);
  // CHECK-NEXT: the right-hand side for field 'u' is too small to be squared
  report([&] { return conjugate_gradients(a, u, f); });
  // CHECK-NEXT: a Multigrid preconditions only an operator on its unknowns()
  report([&] { return gmres(a, u, f, {}, Multigrid(closed)); });
}

int main(int argc, char** /*argv*/) {
  const bool is_brief = argc > 1;
  // They vary, and have nodes, gradients, periods and patches among them.
  for (unsigned seed = 0; seed < (is_brief ? 3 : 12); ++seed) check_random_problem<2>(seed);
  check_on_grid(is_brief ? 6 : 13, is_brief ? 3 : 9, is_brief);
  check_on_set(is_brief ? 8 : 60);
  if (!is_brief) check_failures();
}
