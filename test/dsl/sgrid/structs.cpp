// Fields of structs and arrays, which are stored by component, hold what a field for each of their
// numbers would: under every boundary condition, and on any layout.
// RUN: hpcweave-c++ %s -o %t.serial
// RUN: hpcweave-c++ --aspects=mpi,omp -O2 -march=native %s -o %t
// RUN: %layouts '1x1 1x3 3x1' %t | FileCheck %s
// CHECK: 0 wrong
// CHECK-NEXT: mirrored(-1) needs elements that have a unary minus
// RUN: not hpcweave-c++ -fsyntax-only -DMISUSED %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISUSED --implicit-check-not=error:
#include <hpcweave/sgrid.hpp>

#include <complex>
#include <cstdio>

using namespace hpcweave::sgrid;

namespace {

struct Gas {
  double density;
  std::array<double, 2> momentum;
};
struct Tagged {
  char tag;
  float weight;
  long count;
};

int wrong = 0;

double start(Cell c, int number) { return double((7 * c.i + 13 * c.j + 5 * number) % 17) / 8 - 1; }

template <class T> using Numbers = std::array<T, 3>;

/// `scalar(n)` is the condition that `whole` puts on number `n`.
template <class T, class Number>
void compare(const Grid<2>& grid, const auto& whole, const auto& scalar) {
  const auto numbers = [](T value) { return std::bit_cast<Numbers<Number>>(value); };
  Field<T, 2> all(grid, "all", whole);
  all.fill([](Cell c) {
    return std::bit_cast<T>(
        Numbers<Number>{Number(start(c, 0)), Number(start(c, 1)), Number(start(c, 2))});
  });
  // The second read is too far for a ring.
  all.update(2, [=](auto u) {
    Numbers<Number> next;
    for (int n = 0; n < 3; ++n) next[n] = numbers(u(n - 1, 1))[n] + numbers(u(-10, -n))[n];
    return std::bit_cast<T>(next);
  });
  all.set({2, 3}, std::bit_cast<T>(Numbers<Number>{0, 1, 2}));

  for (int n = 0; n < 3; ++n) {
    Field<Number, 2> one(grid, "one");
    one.set_boundary(Side::all, scalar(n));
    one.fill([=](Cell c) { return start(c, n); });
    one.update(2, [=](auto u) { return u(n - 1, 1) + u(-10, -n); });
    one.set({2, 3}, Number(n));
    for (Index j = -2; j < 9; ++j)
      for (Index i = -2; i < 15; ++i) wrong += numbers(all.at(i, j))[n] != one.at(i, j);
  }
}

void mirror_tagged(const Grid<2>& grid) {
  Field<Tagged, 2> cells(grid, "cells", mirrored([](Tagged image) {
                           image.count = -image.count;
                           return image;
                         }));
  cells.fill([](Cell c) { return Tagged{'a', float(c.i), c.j + 1}; });
  cells.update([](auto cells) { return cells(0, -1); });
  const Tagged edge = cells.at(5, 0), inner = cells.at(6, 4);
  wrong += edge.tag != 'a' || edge.weight != 5 || edge.count != -1 || inner.count != 4;
}

void bound_complex(const Grid<2>& grid) {
  using Complex = std::complex<float>;
  Field<Complex, 2> psi(grid, "psi", wall(Complex(1, 2)));
  psi.set_boundary(Side::right, neumann(Complex(1, -1) / float(grid.spacing(0))));
  psi.set({0, 0}, {5, 7});
  wrong += psi.at(-1, 0) != Complex(-3, -3) || std::abs(psi.at(13, 0) - Complex(1, -1)) > 1e-6;
}

// Optimised for vectors, this loads each value that the condition may choose.
void choose_offsets(const Grid<2>& grid) {
  Field u(grid, "u", periodic());
  u.fill([](Cell c) { return start(c, 0); });
  u.update([](auto u) {
    const bool is_rising = u(0, 0) > 0;
    return u(is_rising ? -3 : 2, 0) - 2 * u(1, is_rising ? 0 : -1);
  });
  const auto old = [](Index i, Index j) { return start({(i + 13) % 13, (j + 7) % 7}, 0); };
  for (Index j = 0; j < 7; ++j)
    for (Index i = 0; i < 13; ++i)
      wrong += u.at(i, j) != (old(i, j) > 0 ? old(i - 3, j) - 2 * old(i + 1, j)
                                            : old(i + 2, j) - 2 * old(i + 1, j - 1));
}

} // namespace

int main() {
  const Grid<2> grid({13, 7}, {.block = {5, 3}});
  Field<Tagged, 2> tagged(grid, "tagged", mirrored(1));
#ifdef MISUSED
  // MISUSED-DAG: error: {{.*}}wall and neumann need elements that have +, - and *
  tagged.set_boundary(Side::left, wall(Tagged{}));
  // MISUSED-DAG: error: {{.*}}mirrored takes 1 or -1; or a function
  tagged.set_boundary(Side::left, mirrored(Tagged{}));
  // MISUSED-DAG: error: {{.*}}a boundary condition is dirichlet(value)
  tagged.set_boundary(Side::left, Tagged{});
  // MISUSED-DAG: error: {{.*}}give a value of the field's type
  tagged.set_boundary(Side::left, dirichlet(0.0));
#else
  const Gas given{1, {2, 3}};
  compare<Gas, double>(grid, dirichlet(given), [](int n) { return dirichlet(n + 1.0); });
  compare<Gas, double>(grid, wall(given), [](int n) { return wall(n + 1.0); });
  compare<Gas, double>(grid, mirrored(-1), [](int) { return mirrored(-1); });
  compare<Gas, double>(grid, mirrored(Gas{1, {-1, 1}}),
                       [](int n) { return mirrored(n == 1 ? -1 : 1); });
  compare<Numbers<float>, float>(grid, neumann(Numbers<float>{1, 2, 3}),
                                 [](int n) { return neumann(float(n + 1)); });
  compare<Numbers<float>, float>(grid, periodic(), [](int) { return periodic(); });
  mirror_tagged(grid);
  choose_offsets(grid);
  bound_complex(grid);
  std::printf("%d wrong\n", wrong);
  try {
    tagged.set_boundary(Side::left, mirrored(-1));
  } catch (const Error& error) {
    std::puts(error.what());
  }
#endif
}
