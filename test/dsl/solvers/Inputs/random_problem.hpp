/// Seeded problems for multigrid, of every size, centring, side and coefficient, and their dense
/// solutions by plain finite differences.
#pragma once

#include "dense.hpp"

#include <hpcweave/sgrid/solvers.hpp>

#include <cstdio>
#include <random>

using namespace hpcweave::sgrid;
using hpcweave::Address, hpcweave::Box;

/// Between 0 and 1.
inline double noise(Address at, int salt) {
  const Index mixed = 37 * at.x + 101 * at.y + 211 * at.z + 59 * Index{salt};
  return double(mixed * mixed % 1009) / 1009;
}
inline Address address_of(Cell c) { return {c.i, c.j, c.k}; }

struct Problem {
  enum class Kind { wall, neumann, dirichlet, damped, periodic };

  Problem(int dimensions, unsigned seed) : dimensions(dimensions) {
    std::mt19937 random(seed);
    const auto draw = [&](Index low, Index high) {
      return low + Index(random() % (high - low + 1));
    };
    const Index shape = draw(0, 4), staggered = shape < 2   ? 0
                                                : shape < 4 ? 7
                                                            : 1 << draw(0, dimensions - 1);
    centring = Centring(staggered);
    varies = draw(0, 1) == 1;
    mass = std::array{0.0, 0.0, 3.0, -0.7}[draw(0, 3)];
    const bool is_closed = draw(0, 3) == 0, is_patch = draw(0, 3) == 0;
    for (int axis = 0; axis < dimensions; ++axis) {
      cells[axis] = draw(1, std::array{70, 13, 5}[dimensions - 1]);
      block[axis] = draw(2, 9);
      spacing[axis] = std::array{0.25, 0.3, 2.0}[draw(0, 2)];
      faces[axis] = staggered >> axis & 1;
      const bool wraps = draw(0, 3) == 0;
      for (const int side : {2 * axis, 2 * axis + 1}) {
        kinds[side] = wraps       ? Kind::periodic
                      : is_closed ? Kind::neumann
                                  : Kind(draw(0, faces[axis] ? 1 : 3));
        // The b at a side is known only to second order if it varies.
        values[side] = varies && kinds[side] == Kind::neumann ? 0 : double(draw(-2, 2));
      }
      all.hi[axis] = range.hi[axis] = cells[axis] + (wraps ? 0 : faces[axis]);
      if (is_patch) {
        range.lo[axis] = draw(0, all.hi[axis] / 2);
        range.hi[axis] = draw(range.lo[axis] + 1, all.hi[axis]);
      }
    }
  }

  double a(Address at) const { return varies ? mass * noise(at, 1) : mass; }
  double b(Address cell) const { return !varies ? 1.5 : noise(cell, 2) < 0.3 ? 1e4 : 1; }

  /// u, and after it the constant that a singular problem's f must lose.
  std::vector<double> solve_densely() const {
    const Index count = all.volume();
    Dense system(count + 1);
    bool is_singular = range == all;
    for (Index row = 0; row < count; ++row) {
      const Address at = all.address_at(row);
      if (const std::optional<double> value = given(at)) {
        system.a[row][row] = 1;
        system.b[row] = *value;
        is_singular = false;
        continue;
      }
      system.a[row][row] = a(at);
      system.a[row][count] = 1;
      system.b[row] = noise(at, 3);
      is_singular &= a(at) == 0;
      double weight = 1;
      for (int side = 0; side < 2 * dimensions; ++side) {
        add_difference(system, at, side);
        if (faces[side / 2] && is_on(at, side) && kinds[side] == Kind::neumann) weight /= 2;
        is_singular &= kinds[side] == Kind::neumann || kinds[side] == Kind::periodic;
      }
      system.a[count][row] = weight;
    }
    if (!is_singular) {
      std::ranges::fill(system.a[count], 0);
      system.a[count][count] = 1;
    }
    return std::move(system).solve();
  }

  int dimensions;
  Address cells = hpcweave::ones, block, faces;
  Box all{{}, hpcweave::ones}, range = all;
  std::array<double, 3> spacing{};
  Centring centring;
  std::array<Kind, 6> kinds{};
  std::array<double, 6> values{};
  bool varies;
  double mass;

private:
  bool is_on(Address at, int side) const {
    return at[side / 2] == (side % 2 == 0 ? 0 : all.hi[side / 2] - 1);
  }
  std::optional<double> given(Address at) const {
    if (!range.contains(at)) return noise(at, 4);
    for (int side = 2 * dimensions; side-- > 0;)
      if (faces[side / 2] && is_on(at, side) && kinds[side] == Kind::wall) return values[side];
    return std::nullopt;
  }
  /// The mean of b over the cells at `cell` or, along staggered axes but `axis`, just below it.
  double b_around(Address cell, int axis) const {
    Address reach = faces;
    reach[axis] = 0;
    const Box around{cell - reach, cell + hpcweave::ones};
    double sum = 0;
    for (Index k = 0; k < around.volume(); ++k) {
      Address at = around.address_at(k);
      for (int each = 0; each < dimensions; ++each)
        at[each] = kinds[2 * each] == Kind::periodic
                       ? (at[each] + cells[each]) % cells[each]
                       : std::clamp<Index>(at[each], 0, cells[each] - 1);
      sum += b(at);
    }
    return sum / double(around.volume());
  }
  /// Adds b (u - its neighbour towards `side`) / h^2 to the row.
  void add_difference(Dense& system, Address at, int side) const {
    const int axis = side / 2;
    const Index step = side % 2 == 0 ? -1 : 1, row = all.offset_of(at);
    const double h = spacing[axis], value = values[side];
    Address next = at;
    next[axis] += step;
    const double between = faces[axis] ? b_around(hpcweave::lower(at, next), axis)
                                       : 2 / (1 / b_around(at, axis) + 1 / b_around(next, axis));
    double factor = 1, constant = 0;
    if (kinds[side] == Kind::periodic) {
      next[axis] = (next[axis] + cells[axis]) % cells[axis];
    } else if (is_on(at, side)) {
      next[axis] = at[axis] - step * faces[axis];
      const auto kind = std::size_t(kinds[side]);
      factor = std::array{-1.0, 1.0, 0.0, 0.5}[kind];
      constant = value * std::array{2.0, h * double(1 + faces[axis]), 1.0, 1.0}[kind];
    }
    const long double link = between / (h * h);
    system.a[row][row] += link;
    system.a[row][all.offset_of(next)] -= link * factor;
    system.b[row] += link * constant;
  }
};

template <int D> Grid<D> make_grid(Address cells, const GridOptions<D>& options) {
  Index extents[D];
  for (int axis = 0; axis < D; ++axis) extents[axis] = cells[axis];
  return Grid<D>(extents, options);
}

template <int D> std::vector<double> values_of(const Field<double, D>& u) {
  const Box all = u.all().box();
  std::vector<double> values;
  for (Index k = 0; k < all.volume(); ++k) {
    const Address at = all.address_at(k);
    if constexpr (D == 1) values.push_back(u.at(at.x));
    if constexpr (D == 2) values.push_back(u.at(at.x, at.y));
    if constexpr (D == 3) values.push_back(u.at(at.x, at.y, at.z));
  }
  return values;
}

/// Prints the solve's numbers, in all their bits, and "wrong" unless it agrees with the dense one.
template <int D> void check_random_problem(unsigned seed) {
  using Kind = Problem::Kind;
  const Problem problem(D, seed);
  GridOptions<D> options;
  for (int axis = 0; axis < D; ++axis) {
    options.size[axis] = problem.spacing[axis] * double(problem.cells[axis]);
    options.block[axis] = problem.block[axis];
  }
  const Grid<D> grid = make_grid<D>(problem.cells, options);
  Field u(grid, "u", problem.centring), f(grid, "f", problem.centring);
  Field a(grid, "a", problem.centring), b(grid, "b");
  Range<D> range = u.all();
  for (int side = 0; side < 2 * D; ++side) {
    const double value = problem.values[side];
    const int axis = side / 2;
    switch (const auto one = Side(1 << side); problem.kinds[side]) {
    case Kind::wall: u.set_boundary(one, wall(value)); break;
    case Kind::neumann: u.set_boundary(one, neumann(value)); break;
    case Kind::dirichlet: u.set_boundary(one, dirichlet(value)); break;
    case Kind::damped:
      u.set_boundary(one, mirrored([value](double image) { return image / 2 + value; }));
      break;
    case Kind::periodic: u.set_boundary(Side(3 << 2 * axis), periodic());
    }
    range = range.slice(axis, problem.range.lo[axis], problem.range.hi[axis]);
  }
  const auto fill = [&](Field<double, D>& field, int which) {
    field.fill([problem, which](Cell c) {
      const Address at = address_of(c);
      return which == 1 ? problem.a(at) : which == 2 ? problem.b(at) : noise(at, which);
    });
  };
  fill(a, 1);
  fill(b, 2);
  fill(f, 3);
  fill(u, 4);

  Multigrid solver =
      problem.varies ? Multigrid(range, u, a, b) : Multigrid(range, u, problem.mass, 1.5);
  const Convergence result = solver.solve(u, f, {}, Imbalance::remove);
  std::printf("%d-D seed %u: %ld iterations to %a%s\n", D, seed, result.iterations, result.residual,
              agree(values_of(u), problem.solve_densely()) ? "" : ", wrong");
}
