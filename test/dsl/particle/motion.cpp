// RUN: hpcweave-c++ -O1 %s -o %t.serial
// RUN: hpcweave-c++ --aspects=mpi,omp -O2 %s -o %t
//
// RUN: %t.serial all-pairs 200 | FileCheck %s --check-prefix=PAIRS
// RUN: %layouts '3x2' %t all-pairs 12 | FileCheck %s --check-prefix=PAIRS
// PAIRS: 2 dimensions: {{[1-9][0-9]+}} pairs agree
// PAIRS: 3 dimensions: {{[1-9][0-9]+}} pairs agree
//
// RUN: %layouts '1x3 3x1 7x2' %t chaos 1000 | FileCheck %s --check-prefix=CHAOS
// CHAOS: none lost or doubled
//
// RUN: not %mpirun -n 3 %t escape 9 2>&1 | FileCheck %s --check-prefix=ESCAPE
// ESCAPE: motion.cpp:{{[0-9]+}}: at step 4, particle 9 is at (8.5, -0.5), behind the wall at y = 0
#include <hpcweave/particle.hpp>

#include <bit>
#include <cstdio>
#include <map>
#include <set>

using namespace hpcweave::particle;
using hpcweave::Address;

namespace {

/// What a particle has learnt of its neighbours. The weight falls to zero at the cutoff.
struct Met {
  int count = 0;
  double weight = 0;

  template <int D> void add(Vec<D> r, double tag) {
    ++count;
    weight += (1 - dot(r, r)) * (tag + r[0] + 3 * r[1] + 7 * r[D - 1]);
  }
};

constexpr double wall_spacing = 0.5;
template <int D> double wall_tag(Vec<D> /*position*/) { return -5; }

/// The oracle: a map from id to position, and a loop over all pairs and images.
template <int D> struct Model {
  Domain<D> box;
  std::map<Id, Vec<D>> positions;

  double length(int k) const { return box.upper[k] - box.lower[k]; }
  bool periodic(int k) const { return box.sides[k].lower == Condition::periodic; }

  Vec<D> kept_inside(Vec<D> x) const {
    for (int k = 0; k < D; ++k) {
      if (box.sides[k].lower == Condition::wall) x[k] = std::max(x[k], box.lower[k]);
      if (box.sides[k].upper == Condition::wall) x[k] = std::min(x[k], box.upper[k]);
    }
    return x;
  }

  void meet_particles(Id id, Met& met) const {
    for (const auto& [other, position] : positions) {
      const Vec<D> apart = positions.at(id) - position;
      hpcweave::Box images{{}, hpcweave::ones};
      for (int k = 0; k < D; ++k)
        if (periodic(k)) {
          images.lo[k] = Index(std::ceil((apart[k] - 1) / length(k)));
          images.hi[k] = Index(std::floor((apart[k] + 1) / length(k))) + 1;
        }
      for_each_address(images, [&, other = other](Address n) {
        const auto r = apart - Vec<D>::from([&](int k) { return double(n[k]) * length(k); });
        if (dot(r, r) < 1 && (other != id || n != Address{})) met.add(r, double(other));
      });
    }
  }

  void meet_walls(Vec<D> x, Met& met) const {
    hpcweave::Box near{{}, hpcweave::ones};
    for (int k = 0; k < D; ++k) {
      near.lo[k] = Index(std::floor((x[k] - 1 - box.lower[k]) / wall_spacing));
      near.hi[k] = near.lo[k] + 5;
    }
    for_each_address(near, [&](Address i) {
      const auto at = Vec<D>::from([&](int k) { return (double(i[k]) + 0.5) * wall_spacing; });
      std::set<Condition> passed;
      for (int k = 0; k < D; ++k)
        if (at[k] < 0 || at[k] > length(k))
          passed.insert(at[k] < 0 ? box.sides[k].lower : box.sides[k].upper);
      const Vec<D> r = x - (box.lower + at);
      if (passed.contains(Condition::wall) && !passed.contains(Condition::open) && dot(r, r) < 1)
        met.add(r, wall_tag(at));
    });
  }
};

/// Unless `exact` is false, all lengths are multiples of 1/64. Then nothing is rounded, and many
/// pairs are exactly a cutoff apart.
template <int D> class Trial {
public:
  explicit Trial(int seed) : seed_(seed), random_(seed, D), exact_(seed % 5 != 4) {}

  Index run() {
    ParticleOptions options{.cutoff = 1, .skin = pick({0, 0.125, 0.25, 1}), .block = 1 + seed_ % 3};
    if (seed_ % 7 == 6) options.max_buckets = 5;
    if (choose_box()) options.wall_spacing = wall_spacing;
    Particles<D> particles(model_.box, options);
    Attribute<double> tag(particles, "tag");
    particles.on_walls(tag, wall_tag<D>);

    for (int round = 0; round < 8; ++round) {
      if (round == 1 || round == 5) add(particles, tag, *options.skin);
      if (round == 6) remove(particles);
      if (round > 1) move(particles, round, round == 4 ? 16 : 1.0 / 64);
      check(particles, tag, options.wall_spacing.has_value());
    }
    return pairs_;
  }

private:
  double pick(std::initializer_list<double> all) { return all.begin()[random_() % all.size()]; }

  /// Whether it has a wall.
  bool choose_box() {
    constexpr Sides kinds[] = {Condition::periodic,
                               Condition::periodic,
                               Condition::wall,
                               Condition::open,
                               {Condition::wall, Condition::open},
                               {Condition::open, Condition::wall}};
    bool walled = false;
    for (int k = 0; k < D; ++k) {
      model_.box.lower[k] = pick({0, -2.5, 100});
      model_.box.upper[k] = model_.box.lower[k] + pick({0.5, 1, 1.5, 2, 3, 4.5, 6, 9});
      const Sides sides = model_.box.sides[k] = kinds[random_() % std::size(kinds)];
      walled |= sides.lower == Condition::wall || sides.upper == Condition::wall;
    }
    return walled;
  }

  double coordinate(int k, double skin) {
    const double lower = model_.box.lower[k], length = model_.length(k);
    const double buckets = std::max(std::ceil(length / (1 + skin)) - 1, 1.0);
    switch (seed_ % 5) {
    case 0: return lower + std::round(random_.uniform() * length * 4) / 4; // edges, often
    case 1: return lower + std::round(random_.uniform() * 16) / 64;        // one bucket
    case 4: {                                                              // an edge, or nearly
      const double edge = lower + std::round(random_.uniform() * buckets) * length / buckets;
      return std::nextafter(edge, edge + pick({-1, 0, 1}));
    }
    default: return lower + std::round(random_.uniform(-0.2, 1.2) * length * 64) / 64;
    }
  }

  void add(Particles<D>& particles, Attribute<double>& tag, double skin) {
    std::vector<Id> ids;
    std::vector<Vec<D>> positions;
    for (auto left = random_() % 40; left > 0; --left) {
      const Id id = Id(random_() % 1000);
      const auto x = model_.kept_inside(Vec<D>::from([&](int k) { return coordinate(k, skin); }));
      if (!model_.positions.emplace(id, x).second) continue;
      ids.push_back(id);
      positions.push_back(x);
    }
    particles.add(ids, positions, with(tag, std::vector<double>(ids.begin(), ids.end())));
  }

  void remove(Particles<D>& particles) {
    const auto doomed = [every = 1 + seed_ % 4](Id id) { return id % every == 0; };
    const Index removed = remove_if(particles, particles.id(), doomed);
    expect(removed == Index(std::erase_if(model_.positions,
                                          [&](const auto& entry) { return doomed(entry.first); })),
           "the number removed");
  }

  void move(Particles<D>& particles, int round, double unit) {
    const auto kick = [&](Id id, Vec<D>& x) {
      Random random(seed_, id, round);
      x += Vec<D>::from([&](int) { return unit * (double(random() % 5) - 2); });
      x = model_.kept_inside(x);
    };
    for_each(particles, particles.id(), write(particles.position()), kick);
    for (auto& [id, x] : model_.positions) kick(id, x);
  }

  void check(Particles<D>& particles, const Attribute<double>& tag, bool walled) {
    Attribute<Met> met(particles, "met");
    for_each(particles.pairs(), tag, write(met),
             [](Pair<D> pair, auto tag, Met& met) { met.add(pair.r, tag.other); });
    const std::vector<Id> ids = particles.id().values();
    const std::vector<Met> found = met.values();
    expect(ids.size() == model_.positions.size() && particles.size() == std::ssize(ids), "size");
    std::size_t i = 0;
    for (const auto& [id, x] : model_.positions) {
      Met expected;
      model_.meet_particles(id, expected);
      if (walled) model_.meet_walls(x, expected);
      expect(ids[i] == id, "an id");
      expect(found[i].count == expected.count || !exact_, "a count of neighbours");
      expect(std::abs(found[i].weight - expected.weight) < 1e-6, "a sum over neighbours");
      pairs_ += found[i++].count;
    }
  }

  void expect(bool holds, const char* what) const {
    if (!holds) throw Error(what, " is wrong for seed ", seed_, " in ", D, " dimensions");
  }

  int seed_;
  Random random_;
  bool exact_;
  Model<D> model_;
  Index pairs_ = 0;
};

template <int D> void compare_with_all_pairs(int trials) {
  Index pairs = 0;
  for (int seed = 0; seed < trials; ++seed) pairs += Trial<D>(seed).run();
  std::printf("%d dimensions: %ld pairs agree\n", D, pairs);
}

/// A hot drop of Lennard-Jones liquid flies through a periodic box, and trades atoms with outside.
void chaos(int steps) {
  constexpr double dt = 0.004;
  Particles<3> atoms({{0, 0, 0}, {20, 9, 6}}, {.cutoff = 2, .block = 2});
  Attribute<Vec3> v(atoms, "velocity");
  atoms.add_lattice({0, 0, 0}, {7, 9, 6}, 1.1);
  for_each(atoms, atoms.id(), write(v), [](Id id, Vec3& v) {
    Random random(1, id);
    v = {4 + random.uniform(-2, 2), random.uniform(-2, 2), random.uniform(-2, 2)};
  });
  std::set<Id> expected;
  for (Id id = 1; id <= 6 * 8 * 5; ++id) expected.insert(id);

  Sum<double> virial;
  for (int step = 1; step <= steps; ++step) {
    for_each(atoms.pairs(), write(v), virial, [](Pair<3> pair, Vec3& v, auto virial) {
      const double s2 = 1 / std::max(pair.r2, 0.8), s6 = s2 * s2 * s2;
      v += dt * 48 * s6 * (s6 - 0.5) * s2 * pair.r;
      virial += s6;
    });
    for_each(atoms, write(atoms.position()), v, [](Vec3& x, Vec3 v) { x += dt * v; });
    if (step % 200 != 0) continue;
    remove_if(atoms, atoms.id(), [step](Id id) { return id == step / 10; });
    expected.erase(step / 10);
    atoms.add({{10, 4, 3}}, with(v, {0, 1, 0}));
    expected.insert(*expected.rbegin() + 1);
  }

  std::uint64_t hash = 0;
  for (const Vec3& x : atoms.position().values())
    for (const double along : x.components) hash = 31 * hash + std::bit_cast<std::uint64_t>(along);
  std::printf("positions %lx virial %a\n", hash, virial.value());
  if (std::ranges::equal(atoms.id().values(), expected)) std::puts("none lost or doubled");
}

void escape(Id runaway) {
  Particles<2> discs({{0, 0}, {40, 1}, {Condition::periodic, Condition::wall}},
                     {.cutoff = 1, .block = 2});
  discs.add_lattice({0, 0}, {40, 1}, 1);
  for (int step = 1; step <= 9; ++step)
    for_each(discs, discs.id(), write(discs.position()),
             [=](Id id, Vec2& x) { x[1] -= step == 4 && id >= runaway ? 1 : 0; });
}

} // namespace

int main(int /*argc*/, char** argv) {
  const std::string mode = argv[1];
  const int number = std::stoi(argv[2]);
  if (mode == "all-pairs") compare_with_all_pairs<2>(number), compare_with_all_pairs<3>(number);
  if (mode == "chaos") chaos(number);
  if (mode == "escape") escape(number);
}
