// On seeded random grids, sides, centrings and particles, interpolation and deposits agree with
// naive loops, conserve the amounts, and have the same bits under every aspect.
//
// RUN: rm -rf %t.folder && mkdir %t.folder && cd %t.folder
// DEFINE: %{stop} = checkpoint,%root/test/aspects/checkpoint/Inputs/stop_at.ah
// RUN: hpcweave-c++ %s -o host.serial && ln -s host.serial gpu.serial
// RUN: hpcweave-c++ --aspects=mpi,omp,tile,%{stop} -O2 %s -o host
// RUN: hpcweave-c++ --aspects=mpi,gpu,profile,%{stop} %s -o gpu 2> notes
// RUN: not grep note: notes
//
// RUN: ./host random 50 | FileCheck %s
// RUN: %layouts '1x3 3x2 7x1' ./host random 6 | FileCheck %s
// CHECK-COUNT-3: dimensions: {{[1-9][0-9]+}} values agree
//
// RUN: %layouts '3x1' ./host crowd | FileCheck %s --check-prefix=CROWD
// CROWD: particles lie with their cells, and the load is even
//
// RUN: env SIMULATED_GPU_REPORT=report %simulate-gpu %layouts '1x1 3x1' ./gpu random 3 2> profile \
// RUN:   | FileCheck %s
// RUN: grep 'gpu: on the device' profile && not grep 'gpu: on the host' profile
// RUN: grep 'kernel PlaceValues ' report
//
// It is stopped between all the launches of a deposit, on the host and on the device in turn.
// RUN: ./host.serial random 1 > whole
// RUN: export HPCWEAVE_CHECKPOINT=$PWD/run.h5
// RUN: for step in $(seq 20 27); do \
// RUN:   program=$( ((step % 2)) && echo host || echo gpu); \
// RUN:   not env STOP_AT=$step %simulate-gpu ./$program random 1 2>&1 | grep 'saved step' || exit; \
// RUN: done
// RUN: not env STOP_AT=60 %mpirun -n 3 ./host random 1 2>&1 | grep 'saved step'
// RUN: %mpirun -n 2 ./host random 1 | diff whole -
#include <hpcweave/coupling.hpp>

#include <cstdio>
#include <map>

using namespace hpcweave::coupling;
using hpcweave::Address, hpcweave::Box;

namespace {

void require(bool holds, const auto&... what) {
  if (!holds) throw Error(what...);
}

/// A B-spline, at a distance in cells.
double spline(Shape shape, double distance) {
  const double d = std::abs(distance);
  switch (shape) {
  case Shape::nearest: return d < 0.5 ? 1 : 0;
  case Shape::linear: return std::max(1 - d, 0.0);
  default: return d < 0.5 ? 0.75 - d * d : d < 1.5 ? (1.5 - d) * (1.5 - d) / 2 : 0;
  }
}

/// A random problem, and the oracle for it.
template <int D> struct Problem {
  explicit Problem(Random& random) {
    const auto below = [&](Index count) { return Index(random() % count); };
    for (int axis = 0; axis < D; ++axis) {
      cells[axis] = 1 + below(D == 3 ? 9 : 30);
      options.block[axis] = 3 + below(12);
      options.origin[axis] = double(below(9) - 4);
      options.size[axis] = double(2 + below(4));
      domain.lower[axis] = options.origin[axis];
      domain.upper[axis] = options.origin[axis] + options.size[axis];
      const auto closed = [&] { return below(3) == 0 ? Condition::open : Condition::wall; };
      if (below(2) == 0) domain.sides[axis] = {closed(), closed()};
    }
    const int axis = int(below(D + 2));
    centring = axis < D ? Centring(1 << axis) : axis == D ? Centring::cell : Centring::node;
    is_over_grid = below(4) > 0;
    if (!is_over_grid || below(2) == 0)
      particles.block = is_over_grid ? 2 + below(5) : 16 << (3 - D);
    if (D > 1 && is_over_grid && below(3) == 0)
      particles = {.cutoff = 0.5, .skin = 0.4, .block = 2};
  }

  bool is_periodic(int axis) const { return domain.sides[axis].lower == Condition::periodic; }
  bool is_staggered(int axis) const { return (int(centring) >> axis & 1) != 0; }

  /// Within the walls, and now and then on one.
  Vec<D> allowed(Vec<D> x) const {
    for (int axis = 0; axis < D; ++axis) {
      const auto [lower, upper] = domain.sides[axis];
      if (lower == Condition::wall) x[axis] = std::max(x[axis], domain.lower[axis]);
      if (upper == Condition::wall) x[axis] = std::min(x[axis], domain.upper[axis]);
    }
    return x;
  }

  /// Calls `visit(index, weight)` for all values near `x`, also beyond the sides.
  void around(Shape shape, Vec<D> x, const auto& visit) const {
    Box near{{}, hpcweave::ones};
    for (int axis = 0; axis < D; ++axis) {
      const auto n = double(cells[axis]);
      x[axis] = (x[axis] - options.origin[axis]) / options.size[axis] * n;
      if (!is_periodic(axis)) x[axis] = std::clamp(x[axis], 1e-13, n - 1e-13);
      if (!is_staggered(axis)) x[axis] -= 0.5;
      near.lo[axis] = Index(std::floor(x[axis])) - 1;
      near.hi[axis] = near.lo[axis] + 4;
    }
    for_each_address(near, [&](Address at) {
      double weight = 1;
      for (int axis = 0; axis < D; ++axis) weight *= spline(shape, x[axis] - double(at[axis]));
      if (weight > 0) visit(at, weight);
    });
  }

  /// The value inside the grid that `at` is an image of.
  Address home(Address at) const {
    for (int axis = 0; axis < D; ++axis) {
      const Index n = cells[axis], between = is_staggered(axis) ? 0 : 1;
      Index& i = at[axis];
      if (is_periodic(axis)) i = (i % n + n) % n;
      while (i < 0 || i > n - between) i = (i < 0 ? 0 : 2 * n) - between - i;
    }
    return at;
  }

  Index cells[D];
  GridOptions<D> options;
  Domain<D> domain;
  Centring centring;
  ParticleOptions particles;
  bool is_over_grid;
};

template <class T, int D> T value_at(const Field<T, D>& field, Address at) {
  return [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
    return field.at(at[Axis]...);
  }(std::make_integer_sequence<int, D>());
}

struct Tally {
  /// Of the order of 1.
  void compare(double found, double expected, const char* what) {
    require(std::abs(found - expected) < 1e-10, what, " is ", found, " for ", expected);
    bits = (bits ^ std::bit_cast<std::uint64_t>(found)) * 0x100000001b3;
    ++count;
  }

  Index count = 0;
  std::uint64_t bits = 0;
};

/// One kernel reads a field of vectors, moves the particles, and deposits on two fields.
template <int D, Shape Read, Shape Spread> void check(std::uint64_t seed, Tally& tally) {
  constexpr Shape other = Shape(6 - int(Read) - int(Spread));
  Random random(seed, D);
  const Problem<D> problem(random);
  const Grid<D> grid(problem.cells, problem.options);
  Field<Vec2, D> flow(grid, "flow", problem.centring), current(grid, "current", problem.centring);
  Field rho(grid, "rho", problem.centring);
  for (int axis = 0; axis < D; ++axis) {
    const auto lower = Side(1 << 2 * axis), upper = Side(2 << 2 * axis);
    flow.set_boundary(lower, wall(Vec2{1, 2}));
    flow.set_boundary(upper, dirichlet([](Cell c) { return Vec2{c.x, c.y - c.z}; }));
    if (!problem.is_periodic(axis)) continue;
    flow.set_boundary(lower | upper, periodic());
    current.set_boundary(lower | upper, periodic());
    rho.set_boundary(lower | upper, periodic());
  }
  flow.fill([](Cell c) { return Vec2{double((c.i * 7 + c.j * 3 + c.k) % 11), c.x * c.y}; });

  Particles<D> particles = problem.is_over_grid
                               ? Particles<D>(over(grid, problem.domain.sides), problem.particles)
                               : Particles<D>(problem.domain, problem.particles);
  Attribute<Vec<D>> goal(particles, "goal");
  Attribute<Vec2> seen(particles, "seen");
  const auto charge_of = [](Id id) { return double(id % 5) - 1.5; };
  std::map<Id, Vec<D>> positions;
  std::map<Address, std::pair<double, Vec2>> deposited;
  double charge = 0;

  for (int round = 0; round < 4; ++round) {
    // Most particles drift, and a few jump by several domains.
    const auto moved = [&](Vec<D> x, double reach) {
      for (int axis = 0; axis < D; ++axis) x[axis] += random.uniform(-reach, reach);
      return problem.allowed(x);
    };
    const Vec<D> middle = (problem.domain.lower + problem.domain.upper) / 2;
    std::vector<Id> ids;
    std::vector<Vec<D>> points;
    for (Id id = 1000 * round; round % 2 == 0 && id < 1000 * round + 140; ++id) {
      ids.push_back(id);
      points.push_back(positions[id] = moved(middle, 2.5));
    }
    particles.add(ids, points);
    if (round == 2) {
      const auto is_doomed = [](Id id) { return id % 3 == 0; };
      const auto removed =
          std::erase_if(positions, [&](auto entry) { return is_doomed(entry.first); });
      require(remove_if(particles, particles.id(), is_doomed) == Index(removed), "removed others");
    }
    std::vector<Vec<D>> goals(3000);
    for (const auto& [id, x] : positions)
      goals[id] = moved(x, round == 3 && id % 8 == 0 ? 20 : 0.15);
    goal.fill([&](Id id) { return goals[id]; });

    for_each(particles, particles.id(), write(particles.position()), goal, write(seen),
             interpolate<Read>(flow), deposit<Spread>(rho), deposit<other>(current),
             [=](Id id, Vec<D>& x, Vec<D> goal, Vec2& seen, Vec2 flow, double& rho, Vec2& current) {
               seen = flow;
               x = goal;
               rho += charge_of(id);
               if (id % 2 == 0) current += Vec2{1, charge_of(id)};
             });

    const std::vector<Vec2> found = seen.values();
    const std::vector<Vec<D>> places = particles.position().values();
    require(found.size() == positions.size(), "particles were lost or doubled");
    for (std::size_t i = 0; auto& [id, x] : positions) {
      Vec2 expected{};
      problem.around(Read, x,
                     [&](Address at, double weight) { expected += weight * value_at(flow, at); });
      for (const int k : {0, 1}) tally.compare(found[i][k], expected[k], "an interpolated value");

      x = goals[id];
      for (int axis = 0; axis < D; ++axis) {
        const double apart = places[i][axis] - x[axis], period = problem.options.size[axis];
        tally.compare(problem.is_periodic(axis) ? std::remainder(apart, period) : apart, 0,
                      "a move");
        if (problem.is_periodic(axis) && problem.particles.cutoff == 0)
          require(places[i][axis] >= problem.domain.lower[axis] &&
                      places[i][axis] < problem.domain.upper[axis],
                  "a position is not wrapped");
      }
      const double amount = charge_of(id), is_even = id % 2 == 0;
      charge += amount;
      problem.around(Spread, x, [&](Address at, double weight) {
        deposited[problem.home(at)].first += weight * amount;
      });
      problem.around(other, x, [&](Address at, double weight) {
        deposited[problem.home(at)].second += weight * is_even * Vec2{1, amount};
      });
      ++i;
    }
  }

  double total = 0;
  for_each_address(rho.all().box(), [&](Address at) {
    total += value_at(rho, at);
    tally.compare(value_at(rho, at), deposited[at].first, "a deposit");
    for (const int k : {0, 1})
      tally.compare(value_at(current, at)[k], deposited[at].second[k], "a deposited vector");
  });
  tally.compare(total, charge, "the total charge");
}

template <int D, Shape Read, Shape Spread> void check_all(int cases) {
  Tally tally;
  for (int seed = 0; seed < cases; ++seed) try {
      check<D, Read, Spread>(seed, tally);
    } catch (const Error& error) {
      throw Error(D, " dimensions, seed ", seed, ": ", error.what());
    }
  std::printf("%d dimensions: %ld values agree, %016lx\n", D, tally.count, tally.bits);
}

/// Particles crowd into one end of a grid whose blocks have another shape than theirs.
void check_crowd() {
  const Grid<2> grid({64, 48}, {.block = {64, 4}});
  Field rho(grid, "rho", periodic());
  Particles<2> particles(over(grid));
  particles.add_lattice({0, 0}, {64, 48}, 0.5);
  for_each(particles, write(particles.position()), [](Vec2& x) { x[1] /= 4; });
  for (int step = 0; step < 24; ++step)
    for_each(particles, deposit<Shape::nearest>(rho), [](double& rho) { rho += 1; });
  require(rho.at(5, 11) == 24 * 16 && rho.at(5, 12) == 0, "the deposits are wrong");

  const hpcweave::Env &blocks = particles.engine().env, &cells = grid.state()->env;
  for_each_address(grid.cells().box(), [&](Address at) {
    require(blocks.find(at)->dm_tid == cells.find(at)->dm_tid, "they have parted at ", at);
  });
  for (int rank = 0; rank < cells.task().count; ++rank)
    require(cells.find({0, 4 * rank, 0})->dm_tid == rank, "rank ", rank, " has no particles");
  std::puts("particles lie with their cells, and the load is even");
}

} // namespace

int main(int /*argc*/, char** argv) {
  const std::string mode = argv[1];
  if (mode == "crowd") return check_crowd(), 0;
  const int cases = std::atoi(argv[2]);
  check_all<1, Shape::nearest, Shape::linear>(cases);
  check_all<2, Shape::linear, Shape::quadratic>(cases);
  check_all<3, Shape::quadratic, Shape::nearest>(cases);
}
