// What the property test does not draw: other element types, mixed centrings, and what is learned.
// RUN: hpcweave-c++ --aspects=mpi,omp -O2 -Wall -Wextra -Werror %s -o %t
// RUN: %layouts '1x1 2x2 3x1' %t | FileCheck %s
#include <hpcweave/sgrid.hpp>

#include <cstdio>

using namespace hpcweave::sgrid;

struct State {
  float density;
  std::int16_t tag;
  char mark;
};

int main() {
  const Grid<2> grid({10, 6}, {.size = {5, 3}, .origin = {1, 0}, .block = {3, 4}});
  hpcweave::Env& env = grid.state()->env;
  // Ranks must agree on the outcome of a kernel whose reach the compiler has not proved.
  int unproved = 0;

  Field<State, 2> state(grid, "state", periodic());
  state.fill([](Cell c) { return State{float(c.x), std::int16_t(10 * c.j + c.i), 'x'}; });
  state.update(3, [](auto state) { return state(1, -1); });
  unproved += env.step().needs_agreement();
  const State moved = state.at(8, 0);
  std::printf("state %g %d %c\n", moved.density, moved.tag, moved.mark);
  // CHECK: state 1.75 31 x

  // The divergence of the gradient of x^2, through faces, is 2.
  const auto square = [](Cell c) { return c.x * c.x; };
  Field<double, 2> p(grid, "p", dirichlet(square)), q(grid, "q");
  Field<double, 2> flux(grid, "flux", Centring::x_face);
  p.fill(square);
  for_each(flux.all(), p, write(flux),
           [](auto p, double& flux) { flux = (p(0, 0) - p(-1, 0)) / 0.5; });
  unproved += env.step().needs_agreement();
  for_each(q.all(), flux, write(q),
           [](auto flux, auto& q) { q = (flux(1, 0) - flux(0, 0)) / 0.5; });
  unproved += env.step().needs_agreement();
  Min<double> least;
  Max<double> greatest;
  Sum<int> count;
  for_each(grid.cells(), q, least, greatest, count,
           [](double q, auto least, auto greatest, auto count) {
             least.offer(q);
             greatest.offer(q);
             count += 1;
           });
  std::printf("laplacian %g to %g on %d cells\n", least.value(), greatest.value(), count.value());
  // CHECK-NEXT: laplacian 2 to 2 on 60 cells

  // So far the compiler has proved every reach, and nothing has run twice.
  std::printf("%d unproved, %d repeats\n", unproved, int(env.statistics().repeats));
  // CHECK-NEXT: 0 unproved, 0 repeats

  // A kernel that starts to read further misses once, and its write in place is not made twice.
  for (int step = 0; step < 100; ++step)
    for_each(q.all(), state, write(q),
             [step](auto state, double& q) { q += state(0, step / 50 * 3).mark == 'x'; });
  std::printf("late %g, %d repeats\n", q.at(4, 4), int(env.statistics().repeats));
  // CHECK-NEXT: late 102, 1 repeats

  // A field without conditions can be read wherever it has cells.
  for_each(q.all(), q, q.cell(), write(q),
           [](auto q, Cell c, double& next) { next = c.i > 0 ? q(-1, 0) + 1 : 0; });
  std::printf("guarded %g %g\n", q.at(0, 5), q.at(9, 5));
  // CHECK-NEXT: guarded 0 103

  swap(p, q);
  q.set({9, 5}, -1);
  std::printf("swapped %s %g %g %g\n", p.name().c_str(), p.at(9, 5), p.at(-1, 0), q.at(9, 5));
  // CHECK-NEXT: swapped p 103 0.5625 -1

  // A pointwise update takes no second buffer.
  const Grid<1> line({3'000'000});
  Field<double, 1> big(line, "big");
  const std::size_t peak = hpcweave::pools()[0]->peak();
  big.update(2, [](double u) { return u + 1; });
  std::printf("in place %d %g\n", hpcweave::pools()[0]->peak() < peak + 100000, big.at(2'999'999));
  // CHECK-NEXT: in place 1 2
}
