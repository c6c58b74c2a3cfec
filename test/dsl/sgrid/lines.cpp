// Sweeps along lines, and kernels on faces, give what plain loops do: on any layout, under every
// aspect, and across a checkpoint.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{inputs} = %S/../../aspects/checkpoint/Inputs
// RUN: hpcweave-c++ -O2 -Wall -Wextra -Werror --aspects=mpi,omp,tile,checkpoint,%{inputs}/stop_at.ah %s -o app
// RUN: env HPCWEAVE_TILE_DEPTH=4 %layouts '1x1 1x3 2x2 5x1' ./app > expected
// RUN: FileCheck %s --implicit-check-not=wrong < expected
// RUN: %{inputs}/stop-and-resume '2x1:45 3x1:130' 1x2 %t/app --cases 12
//
// RUN: hpcweave-c++ -O2 --aspects=mpi,gpu,profile %s -o device 2> notes
// RUN: env SIMULATED_GPU_DEVICES=2 %simulate-gpu %layouts '1x1 3x1' ./device --cases 12 --n 40 2> profile | diff expected -
// RUN: sed -n 's/.*gpu: on the host, //p' profile | sort -u | FileCheck %s --check-prefix=HOST
// HOST-NOT: as
// HOST:     as it has thrown, or read beyond what the device holds
// HOST-NOT: as
#include <hpcweave/sgrid.hpp>

#include <cassert>
#include <cstdio>
#include <random>

using namespace hpcweave::sgrid;
using hpcweave::Address, hpcweave::Box;

namespace {

/// Arithmetic that wraps, so that no mistake fades along a line.
using Word = std::uint64_t;
struct Pair {
  Word first, second;
  bool operator==(const Pair&) const = default;
};

std::mt19937 engine(1);
Index draw(Index low, Index high) { return low + Index(engine() % (high - low + 1)); }

Word initial(Address at) { return 1 + at.x + 1009 * at.y + 1'000'003 * at.z; }
Address address_of(Cell c) { return {c.i, c.j, c.k}; }
Address unit(int axis, Index length) {
  Address offset;
  offset[axis] = length;
  return offset;
}

/// A field's values for plain loops.
template <class T> struct Plain {
  Plain(Address cells, const auto& value) : box{{}, cells} {
    for_each_address(box, [&](Address at) { values.push_back(value(at)); });
  }
  T& operator[](Address at) { return values[box.offset_of(at)]; }
  T wrapped(Address at) const {
    for (int axis = 0; axis < 3; ++axis) at[axis] = (at[axis] + 9 * box.hi[axis]) % box.hi[axis];
    return values[box.offset_of(at)];
  }

  Box box;
  std::vector<T> values;
};

template <class T, int D>
void compare(const char* what, Field<T, D>& field, const Plain<T>& plain) {
  Sum<Index> wrong;
  for_each(field.all(), field, field.cell(), wrong, [&](T found, Cell c, auto wrong) {
    wrong += found != plain.values[plain.box.offset_of(address_of(c))];
  });
  if (wrong.value() > 0) std::printf("%s: %ld cells are wrong\n", what, long(wrong.value()));
}

/// Calls `visit` for each cell of `box`, slice by slice.
void in_order(const Box& box, int axis, Index step, const auto& visit) {
  for (Index n = 0; n < box.shape()[axis]; ++n) {
    Box slice = box;
    slice.lo[axis] = step > 0 ? box.lo[axis] + n : box.hi[axis] - 1 - n;
    slice.hi[axis] = slice.lo[axis] + 1;
    for_each_address(slice, visit);
  }
}

Grid<3> random_grid() {
  return Grid<3>({draw(1, 40), draw(1, 20), draw(1, 6)},
                 {.block = {draw(0, 1) * draw(5, 20), draw(1, 9), draw(1, 4)}});
}

Range<3> random_range(const Grid<3>& grid) {
  Range<3> range = grid.cells();
  for (int axis = 0; axis < 3; ++axis)
    if (const Index begin = draw(0, grid.extent(axis) / 2); draw(0, 1) == 1)
      range = range.slice(axis, begin, draw(grid.extent(axis) / 2, grid.extent(axis)));
  return range;
}

/// Two recurrences, with a stencil on a third field whose reach is learned on the way.
void check_random_sweep(int axis, Index step) {
  const Grid<3> grid = random_grid();
  const Range<3> range = random_range(grid);
  const Address cells = grid.cells().box().hi;
  const auto pair_at = [](Address at) { return Pair{initial(at), 5 * initial(at)}; };
  Field<Word, 3> u(grid, "u", periodic()), f(grid, "f", periodic());
  Field<Pair, 3> pair(grid, "pair", dirichlet([=](Cell c) { return pair_at(address_of(c)); }));
  for_each(grid.cells(), grid.cell(), write(u), write(f), write(pair),
           [=](Cell c, Word& u, Word& f, Pair& pair) {
             u = f = initial(address_of(c));
             pair = pair_at(address_of(c));
           });
  const int across = int(draw(0, 2));
  for_each(step > 0 ? forwards(range, axis) : backwards(range, axis), f, line_index(), previous(u),
           previous<2>(u), previous(pair), write(u), write(pair),
           [=](auto f, Index i, Word before, Word earlier, Pair last, Word& u, Pair& pair) {
             u += 3 * before + 7 * earlier + last.second + f.along(across, i % 3 - 1);
             pair = {pair.first + last.first * u, last.first + Word(i)};
           });

  const Plain<Word> old(cells, initial);
  Plain<Word> plain_u = old;
  Plain<Pair> plain_pair(cells, pair_at);
  in_order(range.box(), axis, step, [&](Address at) {
    const Address one = at - unit(axis, step), two = one - unit(axis, step);
    const auto u_at = [&](Address a) {
      return range.box().contains(a) ? plain_u[a] : old.wrapped(a);
    };
    const Pair last = range.box().contains(one) ? plain_pair[one] : pair_at(one);
    plain_u[at] += 3 * u_at(one) + 7 * u_at(two) + last.second +
                   old.wrapped(at + unit(across, at[axis] % 3 - 1));
    plain_pair[at] = {plain_pair[at].first + last.first * plain_u[at], last.first + Word(at[axis])};
  });
  compare("a random sweep", u, plain_u);
  compare("its structs", pair, plain_pair);
}

/// Slices that read what they write: across themselves alone, and sideways too.
void check_random_faces(int axis) {
  const Grid<3> grid = random_grid();
  Field<Word, 3> u(grid, "u", periodic());
  u.fill([](Cell c) { return initial(address_of(c)); });
  Plain<Word> plain(grid.cells().box().hi, initial);
  const auto follow = [&](const Range<3>& range, Address one, Address other) {
    const Plain<Word> old = plain;
    for_each_address(range.box(), [&](Address at) {
      plain[at] += 3 * old.wrapped(at + one) + 7 * old.wrapped(at + other);
    });
  };
  for (const Index at : {Index{0}, draw(0, grid.extent(axis) - 1), grid.extent(axis) - 1}) {
    const Range<3> slice =
        random_range(grid).slice(axis, at, at + draw(at + 1 == grid.extent(axis), 1));
    for_each(slice, u, write(u),
             [](auto u, Word& out) { out += 3 * u(-1, 0, 0) + 7 * u(2, 0, 0); });
    follow(slice, {-1, 0, 0}, {2, 0, 0});
    for_each(slice, u, write(u),
             [](auto u, Word& out) { out += 3 * u(0, 1, 0) + 7 * u(0, 1, -1); });
    follow(slice, {0, 1, 0}, {0, 1, -1});
  }
  compare("faces", u, plain);
}

/// Thomas's algorithm for (1 + 2r) x[i] - r (x[i - 1] + x[i + 1]) = 1. At the default size, ranks
/// pass on the lines in several batches.
void check_tridiagonal(Index n, int axis) {
  constexpr double r = 50;
  const Grid<2> grid({n, n + 3});
  Field c(grid, "c", dirichlet(0.0)), x(grid, "x", dirichlet(0.0));
  x.fill(1.0);
  for_each(forwards(grid.cells(), axis), previous(c), previous(x), write(c), write(x),
           [](double c_before, double x_before, double& c, double& x) {
             const double pivot = 1 + 2 * r + r * c_before;
             c = -r / pivot;
             x = (x + r * x_before) / pivot;
           });
  for_each(backwards(grid.cells(), axis), c, previous(x), write(x),
           [](double c, double x_after, double& x) { x -= c * x_after; });

  Max<double> residual;
  for_each(grid.cells(), x, residual, [=](auto x, auto residual) {
    residual.offer(std::abs((1 + 2 * r) * x - r * (x.along(axis, -1) + x.along(axis, 1)) - 1));
  });
  if (!(residual.value() < 1e-12)) std::printf("wrong by %g along %d\n", residual.value(), axis);
}

void attempt(const auto& action) {
  try {
    action();
  } catch (const std::exception& error) {
    std::printf("caught: %s\n", error.what());
  }
}

/// A table, a coarser grid, and differences that are one-sided where a field has no condition.
void check_closures(int axis, Index step) {
  const Grid<2> grid({13, 13}, {.block = {4, 6}}), coarse = grid.coarsened(2);
  Field<Word, 2> u(grid, "u", dirichlet(Word{1})), f(grid, "f"), g(coarse, "g");
  const auto value = [](Cell c) { return initial(address_of(c)); };
  f.fill(value), g.fill(value);
  std::vector<Word> table(13);
  for (Word& entry : table) entry = 2 * engine();
  const Lines<2> lines = step > 0 ? forwards(u.all(), axis) : backwards(u.all(), axis);
  for_each(lines, f, g.coarser(2), u.cell(), line_index(), previous(u), write(u),
           [&](auto f, Word g, Cell c, Index i, Word before, Word& u) {
             // The field starts as zeros, which no cell may be shown as its predecessor's value.
             assert(before % 2 == 1);
             u = 3 * before +
                 table[i] * (g + (c.i < 11 ? f(2, 0) : f(-1, 0)) * (c.j > 0 ? f(0, -1) : 1));
           });

  Plain<Word> plain({13, 13, 1}, initial);
  in_order(plain.box, axis, step, [&](Address at) {
    const Address last = at - unit(axis, step);
    const Word product =
        initial(at + unit(0, at.x < 11 ? 2 : -1)) * (at.y > 0 ? initial(at - unit(1, 1)) : 1);
    plain[at] = 3 * (plain.box.contains(last) ? plain[last] : 1) +
                table[at[axis]] * (initial({at.x / 2, at.y / 2, 0}) + product);
  });
  compare("closures", u, plain);
}

void check_one_line() {
  const Grid<1> grid({100}, {.block = {7}});
  Field<Word, 1> u(grid, "u", Centring::x_face, neumann());
  u.fill([](Cell c) { return Word(c.i + 1); });
  const auto add_up = [](Word before, Word& u) { u += before; };
  for_each(backwards(u.all(), 0), previous(u), write(u), add_up);
  // The mirror image of face 99 is at 101.
  // CHECK: sums 201 5251
  std::printf("sums %ld %ld\n", long(u.at(100)), long(u.at(0)));

  // CHECK-NEXT: caught: at 40
  // CHECK-NEXT: sums 201 5251
  attempt([&] {
    for_each(backwards(u.all(), 0), line_index(), previous(u), write(u),
             [](Index i, Word before, Word& u) {
               if (i == 40) throw std::range_error("at 40");
               if (i == 10) throw std::range_error("at 10");
               u = before + 1;
             });
  });
  std::printf("sums %ld %ld\n", long(u.at(100)), long(u.at(0)));

  Field<Word, 1> open(grid, "open");
  // CHECK-NEXT: lines.cpp:[[#@LINE+1]]: the sweep starts from values beyond the left side of field 'open'
  attempt([&] { for_each(forwards(grid.cells(), 0), previous(open), write(open), add_up); });
  // CHECK-NEXT: reads the previous values of field 'u', but does not write it
  attempt([&] { for_each(forwards(grid.cells(), 0), previous(u), write(open), add_up); });
  // CHECK-NEXT: a grid of 1 dimensions has no axis 1
  attempt([&] { for_each(forwards(grid.cells(), 1), previous(u), write(u), add_up); });
  const auto look_ahead = [](auto other, Word before, Word& u) { u = before + other(1); };
  // CHECK-NEXT: reads other cells of field 'u', which it is writing
  attempt([&] { for_each(forwards(grid.cells(), 0), u, previous(u), write(u), look_ahead); });
  const auto look_far = [](auto other, Word before, Word& u) { u = before + other(-20); };
  // CHECK-NEXT: reads other cells of field 'u', which it is writing
  attempt([&] { for_each(forwards(grid.cells(), 0), u, previous(u), write(u), look_far); });
  // CHECK-NEXT: no block holds the address {{.100.*}} of field 'open'
  attempt([&] { for_each(forwards(grid.cells(), 0), open, previous(u), write(u), look_ahead); });
  // CHECK-NEXT: sums 201 5251
  std::printf("sums %ld %ld\n", long(u.at(100)), long(u.at(0)));
}

} // namespace

int main(int argc, char** argv) {
  Index cases = 60, n = 600;
  parse_options(argc, argv, {{"cases", cases, "random ones"}, {"n", n, "size of the solves"}});
  for (Index i = 0; i < cases; ++i) {
    check_random_sweep(int(i % 3), i % 2 == 0 ? 1 : -1);
    check_random_faces(int(i % 3));
  }
  for (const int axis : {0, 1}) check_tridiagonal(n, axis);
  for (int way = 0; way < 4; ++way) check_closures(way / 2, way % 2 == 0 ? 1 : -1);
  check_one_line();
}
