// Random grids, boundaries and loops over several kernels give the serial bits, however they are cut.
// RUN: hpcweave-c++ -O1 %s -o %t.serial
// RUN: hpcweave-c++ --aspects=mpi,omp,tile,profile -O2 %s -o %t
// RUN: env HPCWEAVE_TILE_DEPTH=16 %layouts '1x1 1x3 2x1 3x2' %t --cases 25 2>%t.profile >/dev/null
// RUN: FileCheck %s < %t.profile
// RUN: env HPCWEAVE_TILE_DEPTH=5 HPCWEAVE_TILE_SHAPE=8x2x1 HPCWEAVE_TILE_CACHE_KIB=4 \
// RUN:   %layouts '1x2 4x1' %t --cases 25 --seed 2 >/dev/null
// RUN: env HPCWEAVE_TILE_DEPTH=2 HPCWEAVE_TILE_SHAPE=24x3x2 %layouts '7x1' %t --seed 3 >/dev/null
// CHECK: tile: 16 steps at a time
#include <hpcweave/sgrid.hpp>

#include <bit>
#include <cstdio>
#include <random>

using namespace hpcweave::sgrid;

namespace {

/// The value at `by` cells along each of the axes that the grid has.
template <class T, int D> double read(Stencil<T, D> u, Index x, Index y, Index z) {
  if constexpr (D == 1)
    return u(x);
  else if constexpr (D == 2)
    return u(x, y);
  else
    return u(x, y, z);
}

template <class T, int D> void print_checksum(const Field<T, D>& field) {
  Sum<unsigned long> sum;
  for_each(field.all(), field, field.cell(), sum, [](T value, Cell c, auto sum) {
    sum +=
        std::bit_cast<unsigned long>(double(value)) * (2 * (c.i + 1009 * (c.j + 1009 * c.k)) + 1);
  });
  std::printf(" %016lx", sum.value());
}

class Cases {
public:
  explicit Cases(long seed) : random_(seed) {}

  template <int D> void run() {
    Index cells[D];
    GridOptions<D> options;
    for (int axis = 0; axis < D; ++axis) {
      cells[axis] = 1 + below(below(5) == 0 ? 4 : 200 / (D * D * D - D + 1) + 10);
      options.block[axis] = below(4) == 0 ? 0 : 1 + cells[axis] / 5 + below(cells[axis]);
    }
    Grid<D> grid(cells, options);
    const auto centring = below(2) == 0 ? Centring::cell : Centring(1 << below(D));
    Field<double, D> u(grid, "u", centring), v(grid, "v", centring);
    Field<float, D> w(grid, "w");
    for (int axis = 0; axis < D; ++axis) {
      const bool wraps = below(3) == 0;
      impose(u, axis, wraps);
      impose(v, axis, wraps);
      impose(w, axis, wraps != (below(12) == 0));
    }
    u.fill([](Cell c) { return double((7 * c.i + 13 * c.j + 5 * c.k) % 17) / 8 - 1; });
    v.fill([](Cell c) { return double((3 * c.i + c.j + 11 * c.k) % 7); });
    w.fill(0.5F);

    Range<D> part = u.all();
    for (int axis = 0; axis < D; ++axis)
      if (const Index first = below(part.end(axis)); below(2) == 0)
        part = part.slice(axis, first, first + below(part.end(axis) - first + 1));
    for (Index step = 0, steps = below(60); step < steps; ++step) {
      grid.set_time(double(step));
      take_step(grid, part, u, v, w, 0.01 * double(step));
    }
    print_checksum(u);
    print_checksum(v);
    print_checksum(w);
    std::printf("\n");
  }

private:
  Index below(Index limit) { return Index(random_() % limit); }

  template <int D>
  void take_step(const Grid<D>& grid, const Range<D>& part, Field<double, D>& u,
                 Field<double, D>& v, Field<float, D>& w, double rate) {
    switch (below(5)) {
    case 0:
      return u.update(1 + below(below(4) == 0 ? 20 : 2), [](auto u) {
        return 0.5 * read(u, -1, 0, 0) + 0.25 * read(u, 2, -1, 0) + 0.25 * read(u, 0, 1, 1);
      });
    case 1:
      return for_each(part, u, w, write(v), u.cell(), [rate](auto u, auto w, double& v, Cell c) {
        v = 0.5 * v + rate * c.x + read(u, 1, 1, -1) * 0.25 + read(w, -1, 0, 0) * 0.125;
      });
    case 2:
      return for_each(grid.cells(), v, write(w), [](auto v, float& w) {
        w = float(0.5 * w + 0.25 * (read(v, 1, 0, 0) - read(v, 0, -3, 0)));
      });
    case 3:
      return for_each(part, u, v, write(u), write(v), [](auto u, auto v, double& a, double& b) {
        a = 0.5 * (read(v, 0, 0, 1) + read(u, -1, -1, 0));
        b = 0.5 * (read(u, 1, 0, 0) - v);
      });
    default: return swap(u, v);
    }
  }

  template <class T, int D> void impose(Field<T, D>& field, int axis, bool wraps) {
    if (wraps) return field.set_boundary(Side(3 << 2 * axis), periodic());
    for (const Side side : {Side(1 << 2 * axis), Side(2 << 2 * axis)}) switch (below(6)) {
      case 0: field.set_boundary(side, dirichlet(3.0)); break;
      case 1:
        field.set_boundary(side, dirichlet([](Cell c, double t) { return c.x - c.y + c.z + t; }));
        break;
      case 2: field.set_boundary(side, wall(1.5)); break;
      case 3: field.set_boundary(side, neumann(0.25)); break;
      case 4: field.set_boundary(side, mirrored(-1)); break;
      default: field.set_boundary(side, neumann());
      }
  }

  std::mt19937_64 random_;
};

} // namespace

int main(int argc, char** argv) {
  long count = 10, seed = 1;
  parse_options(argc, argv, {{"cases", count, "per dimension"}, {"seed", seed, "of the cases"}});
  Cases cases(seed);
  for (long i = 0; i < count; ++i) {
    cases.run<1>();
    cases.run<2>();
    cases.run<3>();
  }
}
