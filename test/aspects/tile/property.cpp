// Random grids, boundaries and chains of kernels give the serial bits, however they are cut.
// RUN: hpcweave-c++ %s -o %t.serial
// RUN: hpcweave-c++ --aspects=mpi,omp,tile,profile -O2 %s -o %t
// RUN: env HPCWEAVE_TILE_DEPTH=16 %layouts '1x1 1x3 2x1 3x2' %t --cases 25 2>%t.profile >/dev/null
// RUN: FileCheck %s < %t.profile
// RUN: env HPCWEAVE_TILE_DEPTH=5 HPCWEAVE_TILE_SHAPE=8x2x1 HPCWEAVE_TILE_CACHE_KIB=4 \
// RUN:   %layouts '1x1 1x2 4x1' %t --cases 25 --seed 2 >/dev/null
// RUN: env HPCWEAVE_TILE_DEPTH=3 HPCWEAVE_TILE_SHAPE=24x3x2 HPCWEAVE_TILE_CACHE_KIB=200 \
// RUN:   %layouts '1x1 7x1' %t --seed 3 >/dev/null
// CHECK: tile: 16 steps at a time
//
// Large grids need no setting, and then timings choose among depths and plain steps.
// RUN: %layouts '1x2 2x1' %t --cases 1 --large --steps 200 >/dev/null
#include <hpcweave/sgrid.hpp>

#include <bit>
#include <cstdio>
#include <random>

using namespace hpcweave::sgrid;

namespace {

/// It is stored by component.
struct Pair {
  double a, b;
};

double number(double value) { return value; }
double number(Pair value) { return value.a - 3 * value.b; }

/// The value at these offsets along each of the axes that the grid has.
template <class T, int D> T read(Stencil<T, D> u, Index x, Index y, Index z) {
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
        std::bit_cast<unsigned long>(number(value)) * (2 * (c.i + 1009 * (c.j + 1009 * c.k)) + 1);
  });
  std::printf(" %016lx", sum.value());
}

class Dice {
public:
  explicit Dice(long seed) : random_(seed) {}
  Index below(Index limit) { return Index(random_() % limit); }
  bool one_in(Index count) { return below(count) == 0; }

private:
  std::mt19937_64 random_;
};

template <int D> Grid<D> random_grid(Dice& dice, bool is_large) {
  Index cells[D];
  GridOptions<D> options;
  for (int axis = 0; axis < D; ++axis) {
    const Index most = axis == 0 && dice.one_in(3) ? 200 : 200 / (D * D * D - D + 1) + 10;
    cells[axis] = 1 + dice.below(dice.one_in(5) ? 4 : most);
    if (is_large) cells[axis] += D == 1 ? 160'000 : D == 2 ? 400 : 50;
    if (!dice.one_in(4)) options.block[axis] = 1 + cells[axis] / 5 + dice.below(cells[axis]);
  }
  return Grid<D>(cells, options);
}

template <int D> class Case {
public:
  Case(Dice& dice, bool is_large) : dice_(dice), grid_(random_grid<D>(dice, is_large)) {
    for (int axis = 0; axis < D; ++axis) {
      wraps_[axis] = dice.one_in(3);
      impose(u_, axis, wraps_[axis]);
      impose(v_, axis, wraps_[axis]);
      impose(w_, axis, wraps_[axis] != dice.one_in(12));
      impose(pairs_, axis, wraps_[axis]);
    }
    u_.fill([](Cell c) { return double((7 * c.i + 13 * c.j + 5 * c.k) % 17) / 8 - 1; });
    v_.fill([](Cell c) { return double((3 * c.i + c.j + 11 * c.k) % 7); });
    w_.fill(0.5F);
  }

  void run(Index steps) {
    Range<D> part = u_.all();
    for (int axis = 0; axis < D; ++axis)
      if (const Index first = dice_.below(part.end(axis)); dice_.one_in(2))
        part = part.slice(axis, first, first + dice_.below(part.end(axis) - first + 1));
    for (Index step = 0; step < steps; ++step) {
      grid_.set_time(double(step));
      rate_ = 0.01 * double(step);
      take_step(part);
    }
    print_checksum(u_);
    print_checksum(v_);
    print_checksum(w_);
    print_checksum(pairs_);
    std::printf("\n");
  }

private:
  void take_step(const Range<D>& part) {
    if (dice_.one_in(20)) return reduce(part);
    switch (dice_.below(7)) {
    case 0:
      return u_.update(1 + dice_.below(dice_.one_in(4) ? 20 : 2), [](auto u) {
        return 0.5 * read(u, -1, 0, 0) + 0.25 * read(u, 2, -1, 0) + 0.25 * read(u, 0, 1, 1);
      });
    case 1:
      return for_each(
          part, u_, w_, write(v_), u_.cell(), [this](auto u, auto w, double& v, Cell c) {
            v = 0.5 * v + rate_ * c.x + read(u, 1, 1, -1) * 0.25 + read(w, -1, 0, 0) * 0.125;
          });
    case 2:
      return for_each(grid_.cells(), v_, pairs_, write(w_), [](auto v, auto pairs, float& w) {
        w = float(0.25 * (w + read(pairs, 1, 1, 1).b + read(v, 1, 0, 0) - read(v, 0, -3, 0)));
      });
    case 3:
      return for_each(part, u_, v_, write(u_), write(v_), [](auto u, auto v, double& a, double& b) {
        a = 0.5 * (read(v, 0, 0, 1) + read(u, -1, -1, 0));
        b = 0.5 * (read(u, 1, 0, 0) - v);
      });
    case 4:
      return for_each(pairs_.all(), u_, pairs_, write(pairs_), [](auto u, auto pairs, Pair& out) {
        const auto upwind = [&](auto field) { return read(field, u > 0 ? -1 : 0, 0, 0); };
        out = {0.5 * (upwind(u) + read(pairs, 0, 1, -1).b), 0.5 * (out.a - upwind(pairs).b)};
      });
    case 5:
      if (const int axis = int(dice_.below(D)); !wraps_[axis])
        dice_.one_in(2) ? impose(u_, axis, false) : impose(pairs_, axis, false);
      return;
    default: return swap(u_, v_);
    }
  }

  void reduce(const Range<D>& part) {
    Sum<double> total;
    Min<double> least;
    for_each(part, u_, write(v_), total, least, [](auto u, double& v, auto total, auto least) {
      v = (v + read(u, 1, -1, 0)) / 3;
      total += v;
      least.offer(v);
    });
    const auto [x, y, z] = least.location();
    std::printf(" %a %a %ld", total.value(), least.value(), least.found() ? long(x + y + z) : -1);
  }

  template <class T> void impose(Field<T, D>& field, int axis, bool wraps) {
    if (wraps) return field.set_boundary(Side(3 << 2 * axis), periodic());
    for (const Side side : {Side(1 << 2 * axis), Side(2 << 2 * axis)})
      if (dice_.one_in(3) || std::is_class_v<T>)
        field.set_boundary(side, mirrored(dice_.one_in(2) ? 1 : -1));
      else if constexpr (!std::is_class_v<T>)
        impose_values(field, side);
  }

  template <class T> void impose_values(Field<T, D>& field, Side side) {
    switch (dice_.below(4)) {
    case 0: return field.set_boundary(side, dirichlet(3.0));
    case 1: return field.set_boundary(side, wall(1.5));
    case 2: return field.set_boundary(side, neumann(0.25));
    default:
      field.set_boundary(side, dirichlet([](Cell c, double t) { return c.x - c.y + c.z + t; }));
    }
  }

  Dice& dice_;
  Grid<D> grid_;
  std::array<bool, D> wraps_{};
  double rate_ = 0;
  Centring centring_ = dice_.one_in(2) ? Centring::cell : Centring(1 << dice_.below(D));
  Field<double, D> u_{grid_, "u", centring_}, v_{grid_, "v", centring_};
  Field<float, D> w_{grid_, "w"};
  Field<Pair, D> pairs_{grid_, "pairs", Centring::node};
};

} // namespace

int main(int argc, char** argv) {
  long count = 10, seed = 1, steps = 60;
  bool large = false;
  parse_options(argc, argv,
                {{"cases", count, "per dimension"},
                 {"seed", seed, "of the cases"},
                 {"steps", steps, "at most, in a case"},
                 {"large", large, "use grids that outgrow a cache"}});
  Dice dice(seed);
  const auto run = [&](auto&& one) { one.run(large ? steps : dice.below(steps)); };
  for (long i = 0; i < count; ++i) {
    run(Case<1>(dice, large));
    run(Case<2>(dice, large));
    run(Case<3>(dice, large));
  }
}
