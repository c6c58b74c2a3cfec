// Random extents, blocks, centrings, boundaries, ranges and stencils, against a naive loop.
// RUN: hpcweave-c++ %s -o %t.serial
// RUN: hpcweave-c++ --aspects=mpi,omp -O2 %s -o %t
// RUN: %layouts '1x1 1x3 2x1 3x2 4x1' %t --cases 40 | FileCheck %s
// RUN: env HPCWEAVE_CACHE_MIB=0 %layouts '1x2 2x2 7x1' %t --cases 12 --seed 2 | FileCheck %s
// CHECK: 0 wrong
#include <hpcweave/sgrid.hpp>

#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

using namespace hpcweave::sgrid;
using hpcweave::Address;
using hpcweave::Box;
using hpcweave::for_each_address;

namespace {

enum Kind { constant, function, through_wall, gradient, even, odd, wrapping, kinds };

double boundary_function(Cell c, double time) { return c.x - 2 * c.y + 3 * c.z + time; }

/// The definitions of conditions.hpp, applied to one address at a time.
struct Naive {
  int dimensions = 0;
  Address cells, staggered;
  Box domain;
  std::array<Kind, 6> kind{};
  double time = 0;
  std::vector<double> values;

  double position(Address a, int axis) const {
    return axis < dimensions ? double(a[axis]) + (staggered[axis] ? 0 : 0.5) : 0;
  }
  double operator()(Address a) const {
    for (int axis = 0; axis < dimensions; ++axis)
      if (kind[2 * axis] == wrapping) a[axis] = (a[axis] % cells[axis] + cells[axis]) % cells[axis];
    for (int axis = 0; axis < dimensions; ++axis) {
      if (a[axis] >= 0 && a[axis] < domain.hi[axis]) continue;
      const int high = a[axis] >= 0;
      Address image = a;
      image[axis] = 2 * cells[axis] * high - a[axis] - 1 + staggered[axis];
      const double apart = std::abs(position(a, axis) - position(image, axis));
      switch (kind[2 * axis + high]) {
      case constant: return 3;
      case function:
        return boundary_function({0, 0, 0, position(a, 0), position(a, 1), position(a, 2)}, time);
      case through_wall: return 2 * 1.5 - (*this)(image);
      case gradient: return (*this)(image) + 0.25 * apart;
      case odd: return -(*this)(image);
      default: return (*this)(image);
      }
    }
    return values[domain.offset_of(a)];
  }
};

template <int D> double read(Stencil<double, D> u, Address by) {
  if constexpr (D == 1)
    return u(by.x);
  else if constexpr (D == 2)
    return u(by.x, by.y);
  else
    return u(by.x, by.y, by.z);
}

template <int D> double at(const Field<double, D>& u, Address a) {
  if constexpr (D == 1)
    return u.at(a.x);
  else if constexpr (D == 2)
    return u.at(a.x, a.y);
  else
    return u.at(a.x, a.y, a.z);
}

class Cases {
public:
  explicit Cases(long seed) : random_(seed) {}
  int wrong = 0;
  double digest = 0;

  template <int D> void run() {
    Naive naive;
    naive.dimensions = D;
    naive.cells = hpcweave::ones;
    Index cells[D];
    GridOptions<D> options;
    for (int axis = 0; axis < D; ++axis) {
      naive.cells[axis] = cells[axis] = 1 + below(below(3) == 0 ? 3 : 60 / (D * D - D + 1) + 3);
      options.block[axis] = below(4) == 0 ? 0 : 1 + below(cells[axis] + 1);
    }
    Grid<D> grid(cells, options);
    const int axis_of_faces = int(below(D + 2));
    const auto centring = axis_of_faces < D    ? Centring(1 << axis_of_faces)
                          : axis_of_faces == D ? Centring::cell
                                               : Centring::node;
    Field<double, D> u(grid, "u", centring), v(grid, "v", centring);
    naive.domain = {{}, naive.cells};
    for (int axis = 0; axis < D; ++axis) {
      naive.staggered[axis] = int(centring) >> axis & 1;
      for (const int side : {2 * axis, 2 * axis + 1})
        naive.kind[side] = Kind(below(kinds - side % 2));
      if (naive.kind[2 * axis] == wrapping) {
        u.set_boundary(Side(3 << 2 * axis), periodic());
        continue;
      }
      naive.domain.hi[axis] += naive.staggered[axis];
      for (const int side : {2 * axis, 2 * axis + 1}) impose(u, Side(1 << side), naive.kind[side]);
    }

    const auto start = [](Cell c) { return double((7 * c.i + 13 * c.j + 5 * c.k) % 17) / 8 - 1; };
    u.fill(start);
    for_each_address(naive.domain,
                     [&](Address a) { naive.values.push_back(start({a.x, a.y, a.z})); });
    std::vector<double> sums(naive.values.size());
    for (int step = 0; step < 3; ++step) {
      grid.set_time(naive.time = step);
      smooth(u, naive);
      scatter(u, v, naive, sums);
    }

    const Address beyond{2, D > 1 ? 2 : 0, D > 2 ? 2 : 0};
    for_each_address({Address{} - beyond, naive.domain.hi + beyond},
                     [&](Address a) { wrong += at(u, a) != naive(a); });
    for_each_address(naive.domain,
                     [&](Address a) { wrong += at(v, a) != sums[naive.domain.offset_of(a)]; });
  }

private:
  Index below(Index limit) { return Index(random_() % limit); }

  template <int D> static void impose(Field<double, D>& u, Side side, Kind kind) {
    switch (kind) {
    case constant: return u.set_boundary(side, dirichlet(3.0));
    case function:
      return u.set_boundary(side,
                            dirichlet([](Cell c, double t) { return boundary_function(c, t); }));
    case through_wall: return u.set_boundary(side, wall(1.5));
    case gradient: return u.set_boundary(side, neumann(0.25));
    case odd: return u.set_boundary(side, mirrored(-1));
    default: return u.set_boundary(side, neumann());
    }
  }

  /// Constant offsets, whose reach the compiler proves.
  template <int D> static void smooth(Field<double, D>& u, Naive& naive) {
    const auto rule = [](const auto& u) {
      return 0.5 * u({-1, 0, 0}) + 0.25 * u({2, D > 1 ? -1 : 0, 0}) + 0.25 * u({0, 0, D > 2});
    };
    u.update([rule](auto u) { return rule([u](Address by) { return read(u, by); }); });
    const Naive old = naive;
    for_each_address(naive.domain, [&](Address a) {
      naive.values[naive.domain.offset_of(a)] = rule([&](Address by) { return old(a + by); });
    });
  }

  /// Offsets from run time, chosen by the data, on a sub-range, with writes in place and reductions.
  template <int D>
  void scatter(Field<double, D>& u, Field<double, D>& v, Naive& naive, std::vector<double>& sums) {
    std::array<Address, 3> offsets{};
    const Index reach = 1 + below(below(3) == 0 ? 25 : 4);
    for (Address& offset : offsets)
      for (int axis = 0; axis < D; ++axis) offset[axis] = below(2) * (below(2 * reach + 1) - reach);
    Range<D> range = u.all();
    for (int axis = 0; axis < D; ++axis)
      if (const Index first = below(range.end(axis)); below(2) == 0)
        range = range.slice(axis, first, first + below(range.end(axis) - first + 1));
    const auto rule = [offsets](const auto& u) {
      return 0.3 * u(offsets[0]) + 0.6 * u(u({}) > 0.2 ? offsets[1] : offsets[2]);
    };

    Sum<double> total;
    Max<double> greatest;
    for_each(range, u, write(u), write(v), total, greatest,
             [rule](auto u, double& next, double& v, auto total, auto greatest) {
               next = rule([u](Address by) { return read(u, by); });
               v += next;
               total += next;
               greatest.offer(next);
             });

    const Naive old = naive;
    double sum = 0, magnitude = 0, most = -INFINITY;
    Address where;
    for_each_address(range.box(), [&](Address a) {
      const double next = rule([&](Address by) { return old(a + by); });
      naive.values[naive.domain.offset_of(a)] = next;
      sums[naive.domain.offset_of(a)] += next;
      sum += next;
      magnitude += std::abs(next);
      if (next > most) where = a;
      most = std::max(most, next);
    });
    wrong += std::abs(total.value() - sum) > 1e-13 * magnitude;
    wrong += greatest.value() != most || (range.size() > 0 && greatest.location() != where);
    digest = 0.5 * digest + total.value();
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
  std::printf("%d wrong, digest %a\n", cases.wrong, cases.digest);
}
