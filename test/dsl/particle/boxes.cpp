// Pair kernels meet what a loop over all pairs and images does: in boxes that lean and change, far
// beyond open sides, and among particles of very different sizes.
//
// RUN: rm -rf %t.folder && mkdir %t.folder && cd %t.folder
// RUN: hpcweave-c++ --aspects=mpi,omp -O1 %s -o %t.serial
// RUN: aspects=checkpoint,mpi,gpu,omp,%root/test/aspects/checkpoint/Inputs/stop_at.ah
// RUN: hpcweave-c++ --aspects=$aspects $(%root/utils/clang-openmp-flags) -O1 %s -o %t 2>&1 | count 0
//
// RUN: %t.serial 0 150 | FileCheck %s
// RUN: %layouts '1x1 3x2' %t.serial 6 16
// RUN: %simulate-gpu %layouts '1x1 3x2' %t 0 6 | tee whole | FileCheck %s
// CHECK: 2 dimensions: {{[1-9][0-9]+}} pairs agree
// CHECK: 3 dimensions: {{[1-9][0-9]+}} pairs agree
//
// RUN: export HPCWEAVE_CHECKPOINT=$PWD/run.h5
// RUN: not env STOP_AT=150 %simulate-gpu %mpirun -n 2 %t 0 6 2>&1 | grep 'saved step'
// RUN: not env STOP_AT=900 %simulate-gpu %t 0 6 2>&1 | grep 'saved step'
// RUN: %simulate-gpu %mpirun -n 3 %t 0 6 | diff whole -
#include <hpcweave/particle.hpp>
#include <hpcweave/particle/spline.hpp>

#include <bit>
#include <cstdio>

using namespace hpcweave::particle;
using hpcweave::Address;

namespace {

constexpr double cutoff = 1, wall_spacing = 0.4, wall_radius = 0.3;

/// Converts between points and their fractions of a box's edges.
template <int D> struct Frame {
  Vec<D> origin, edges[D], reciprocals[D];

  explicit Frame(const Domain<D>& box) : origin(box.lower) {
    for (int k = 0; k < D; ++k) edges[k] = box.edge(k);
    for (int k = 0; k < D; ++k) {
      const Vec<D> next = edges[(k + 1) % D];
      if constexpr (D == 2) reciprocals[k] = {next[1], -next[0]};
      if constexpr (D == 3) reciprocals[k] = cross(next, edges[(k + 2) % D]);
      reciprocals[k] /= dot(reciprocals[k], edges[k]);
    }
  }
  Vec<D> fractions(Vec<D> point) const {
    return Vec<D>::from([&](int k) { return dot(reciprocals[k], point - origin); });
  }
  Vec<D> vector(Vec<D> fractions) const {
    Vec<D> sum = fractions[0] * edges[0] + fractions[1] * edges[1];
    if constexpr (D == 3) sum += fractions[2] * edges[2];
    return sum;
  }
  Vec<D> point(Vec<D> fractions) const { return origin + vector(fractions); }
};

/// What a particle has learnt of its neighbours.
struct Met {
  long count = 0;
  double weight = 0;

  template <int D> void add(Vec<D> r, double tag) {
    ++count;
    weight += tag + r[0] + 3 * r[1] + 7 * r[D - 1];
  }
};

template <int D> std::uint64_t hash_of(Id from, Id to, Vec<D> r) {
  std::uint64_t hash = 1000 * from + to;
  for (int k = 0; k < D; ++k)
    hash = std::rotl((hash ^ std::bit_cast<std::uint64_t>(r[k] + 0.0)) * 0x9e3779b97f4a7c15, 31);
  return hash;
}

double curve(int self, int other, double r) { return self + r * (other - 3 * self * r); }
double tag_of(Tangent self, Tangent other) {
  return self.value + 5 * self.slope + 11 * other.value;
}

PairSplines make_splines() {
  std::vector<std::vector<Spline>> rows(2);
  for (const int self : {1, 2})
    for (const int other : {1, 2})
      rows[self - 1].push_back(
          Spline::of([=](double r) { return curve(self, other, r); }, -0.5, 1.5, 21));
  return PairSplines(rows);
}

template <int D> class Trial {
public:
  explicit Trial(int seed)
      : seed_(seed), random_(seed, D), first_box_(choose_box()),
        particles_(first_box_, choose_options()) {}

  void run(long& pairs, std::uint64_t& bits) {
    add();
    for (int round = 0; round < 10; ++round) {
      if (round % 3 != 0) change_box(round);
      move(round);
      if (round % 5 == 0) resize(round);
      check(seed_ % 2 == 1 && round != 7, pairs, bits);
    }
  }

private:
  double pick(std::initializer_list<double> all) { return all.begin()[random_() % all.size()]; }
  bool periodic(int k) const { return first_box_.sides[k].lower == Condition::periodic; }
  bool has_wall_particles() const {
    return seed_ % 4 < 2 && std::ranges::any_of(first_box_.sides, [](Sides sides) {
             return sides.lower == Condition::wall || sides.upper == Condition::wall;
           });
  }

  Domain<D> choose_box() {
    constexpr Sides kinds[] = {Condition::periodic, Condition::periodic,
                               Condition::periodic, Condition::wall,
                               Condition::open,     {Condition::wall, Condition::open}};
    Domain<D> box{};
    for (int k = 0; k < D; ++k) {
      box.lower[k] = pick({0, -2.3, 100.1});
      box.upper[k] = box.lower[k] + pick({1.7, 2.3, 3.4, 4.7, 7.9});
      box.sides[k] = kinds[random_() % std::size(kinds)];
    }
    for (int k = 0; k < D && seed_ % 3 != 0; ++k)
      for (int along = 0; along < D; ++along) {
        const double most = along < k ? 0.7 : along > k && seed_ % 3 == 2 ? 0.1 : 0;
        box.tilt[k][along] =
            random_.uniform(-most, most) * std::min(box.edge(along)[along], box.edge(k)[k]);
      }
    return box;
  }

  ParticleOptions choose_options() {
    ParticleOptions options{.cutoff = cutoff, .block = 1 + seed_ % 3};
    if (seed_ % 5 < 3) options.skin = pick({0, 0.1, 0.3});
    if (seed_ % 7 == 5) options.max_buckets = 2;
    if (has_wall_particles()) options.wall_spacing = wall_spacing;
    return options;
  }

  void add() {
    const Frame<D> frame(first_box_);
    std::vector<Vec<D>> positions(70);
    for (Vec<D>& position : positions)
      position = frame.point(Vec<D>::from([&](int) { return random_.uniform(0.01, 0.99); }));
    particles_.add(positions);
    type_.fill([](Id id) { return 1 + int(id % 2); });
  }

  /// Sizes span three orders of magnitude.
  void resize(int round) {
    radius_.fill([seed = seed_, round](Id id) {
      const double size = Random(seed, id, round).uniform();
      return id % 9 == 0 ? cutoff / 2 : size * size * cutoff / 2;
    });
  }

  /// Most changes are too small for a sort. Walls that leave the particles alone move outwards.
  void change_box(int round) {
    const Domain<D> old = particles_.domain();
    Domain<D> box = old;
    const double strain = pick({0.01, 0.03, 0.25});
    const bool is_periodic = periodic(0) && periodic(1) && periodic(D - 1);
    const bool carries = round % 3 == 1 || (!is_periodic && old.is_triclinic());
    for (int k = 0; k < D; ++k) {
      const double length = old.edge(k)[k], least = carries || periodic(k) ? -strain : 0;
      box.lower[k] -= random_.uniform(least, strain / 2) * length / 2;
      box.upper[k] += random_.uniform(least, strain / 2) * length / 2;
    }
    if (seed_ % 3 != 0) box.tilt[1][0] += 2 * strain * std::min(old.edge(0)[0], old.edge(1)[1]);

    const std::vector<Vec<D>> before = particles_.position().values();
    carries ? particles_.deform(box) : particles_.set_domain(box);
    const std::vector<Vec<D>> after = particles_.position().values();
    const Frame<D> from(carries ? old : box), to(box);
    for (std::size_t i = 0; i < before.size(); ++i)
      for (int k = 0; k < D; ++k) {
        const double moved = to.fractions(after[i])[k] - from.fractions(before[i])[k];
        expect(std::abs(moved - (periodic(k) ? std::round(moved) : 0)) < 1e-7, "a new position");
      }
  }

  /// In one round, half of the particles leave together through each open side.
  void move(int round) {
    Vec<D> least, most, flight{};
    for (int k = 0; k < D; ++k) {
      const Sides sides = first_box_.sides[k];
      least[k] = sides.lower == Condition::wall ? 1e-6 : -1e9;
      most[k] = sides.upper == Condition::wall ? 1 - 1e-6 : 1e9;
      if (round == 4 && sides.upper == Condition::open)
        flight[k] = pick({0.6, 3.3, first_box_.is_triclinic() ? 100.0 : 2000});
      if (sides.lower == Condition::open) flight[k] *= pick({-1, 1});
    }
    const double step = round == 8 ? 3 : 0.012;
    for_each(particles_, particles_.id(), write(particles_.position()),
             [=, frame = Frame<D>(particles_.domain()), seed = seed_](Id id, Vec<D>& x) {
               Random random(seed, id, round);
               x += Vec<D>::from([&](int) { return random.uniform(-step, step); });
               const Vec<D> at = frame.fractions(x) + double(id % 2) * flight;
               x = frame.point(
                   Vec<D>::from([&](int k) { return std::clamp(at[k], least[k], most[k]); }));
             });
  }

  /// Calls `visit(whole numbers)` for all that are within a cutoff of `fractions`, and more.
  void for_each_near(const Frame<D>& frame, Vec<D> fractions, Vec<D> per_edge, auto visit) const {
    hpcweave::Box near{{}, hpcweave::ones};
    for (int k = 0; k < D; ++k) {
      const double reach = cutoff * norm(frame.reciprocals[k]);
      near.lo[k] = Index(std::ceil((fractions[k] - reach) * per_edge[k] - 0.5));
      near.hi[k] = Index(std::floor((fractions[k] + reach) * per_edge[k])) + 1;
    }
    for_each_address(near,
                     [&](Address n) { visit(Vec<D>::from([&](int k) { return double(n[k]); })); });
  }

  std::vector<Met> meet_all(bool by_size) const {
    const Frame<D> frame(particles_.domain());
    const std::vector<Vec<D>> x = particles_.position().values();
    const std::vector<double> radii = radius_.values();
    const std::vector<int> types = type_.values();
    std::vector<Met> all(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const auto meet = [&](Vec<D> r, double radius, int type) {
        const double distance = norm(r);
        if (distance >= (by_size ? radii[i] + radius : cutoff)) return;
        const Tangent self{curve(types[i], type, distance), type - 6 * types[i] * distance};
        all[i].add(r, tag_of(self, {curve(type, types[i], distance), 0}));
      };
      const auto periods = Vec<D>::from([&](int k) { return periodic(k) ? 1.0 : 0.0; });
      for (std::size_t j = 0; j < x.size(); ++j)
        for_each_near(frame, frame.fractions(x[i]) - frame.fractions(x[j]), periods, [&](Vec<D> n) {
          if (i != j || n != Vec<D>{}) meet(x[i] - x[j] - frame.vector(n), radii[j], types[j]);
        });
      if (has_wall_particles())
        for_each_wall_point(frame, x[i], [&](Vec<D> at) { meet(x[i] - at, wall_radius, 2); });
    }
    return all;
  }

  void for_each_wall_point(const Frame<D>& frame, Vec<D> near, auto visit) const {
    const auto counts =
        Vec<D>::from([&](int k) { return std::round(norm(first_box_.edge(k)) / wall_spacing); });
    for_each_near(frame, frame.fractions(near), counts, [&](Vec<D> n) {
      const auto at = Vec<D>::from([&](int k) { return (n[k] + 0.5) / counts[k]; });
      const auto has_passed = [&](Condition side) {
        for (int k = 0; k < D; ++k)
          if ((at[k] < 0 && first_box_.sides[k].lower == side) ||
              (at[k] > 1 && first_box_.sides[k].upper == side))
            return true;
        return false;
      };
      if (has_passed(Condition::wall) && !has_passed(Condition::open)) visit(frame.point(at));
    });
  }

  void check(bool by_size, long& pairs, std::uint64_t& bits) {
    static const PairSplines splines = make_splines();
    Sum<std::uint64_t> lopsided;
    const auto meet_in = [&](const auto& range) {
      for_each(range, particles_.id(), at_distance(splines, type_), from_zero(met_), lopsided,
               [](Pair<D> pair, auto id, auto table, Met& met, auto lopsided) {
                 met.add(pair.r, tag_of(table.self, table.other));
                 if (pair.wall) return;
                 lopsided +=
                     hash_of(id.self, id.other, pair.r) - hash_of(id.other, id.self, -pair.r);
               });
    };
    by_size ? meet_in(particles_.pairs(radius_)) : meet_in(particles_.pairs());
    expect(lopsided.value() == 0, "the antisymmetry of a separation");

    const std::vector<Met> found = met_.values(), expected = meet_all(by_size);
    for (std::size_t i = 0; i < found.size(); ++i) {
      expect(found[i].count == expected[i].count, "a count of neighbours");
      expect(std::abs(found[i].weight - expected[i].weight) < 1e-6, "a sum over neighbours");
      pairs += found[i].count;
      bits = 31 * bits + std::bit_cast<std::uint64_t>(found[i].weight);
    }
  }

  void expect(bool holds, const char* what) const {
    if (!holds) throw Error(what, " is wrong for seed ", seed_, " in ", D, " dimensions");
  }

  int seed_;
  Random random_;
  Domain<D> first_box_;
  Particles<D> particles_;
  Attribute<double> radius_{particles_, "radius", wall_radius};
  Attribute<int> type_{particles_, "type", 2};
  Attribute<Met> met_{particles_, "met"};
};

template <int D> void compare_with_all_pairs(int first_seed, int end) {
  long pairs = 0;
  std::uint64_t bits = 0;
  for (int seed = first_seed; seed < end; ++seed) Trial<D>(seed).run(pairs, bits);
  std::printf("%d dimensions: %ld pairs agree, with the bits %lx\n", D, pairs, bits);
}

} // namespace

int main(int /*argc*/, char** argv) {
  compare_with_all_pairs<2>(std::stoi(argv[1]), std::stoi(argv[2]));
  compare_with_all_pairs<3>(std::stoi(argv[1]), std::stoi(argv[2]));
}
