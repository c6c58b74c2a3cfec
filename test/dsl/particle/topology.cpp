// Connections, exclusions and the states of contacts agree with naive loops while particles move,
// jump, leave and come back. They have the same bits on any layout, on a GPU and after a resume.
//
// RUN: rm -rf %t.folder && mkdir %t.folder && cd %t.folder
// RUN: hpcweave-c++ --aspects=checkpoint,%S/../../aspects/checkpoint/Inputs/stop_at.ah -O0 %s \
// RUN:   -o %t.serial
// RUN: hpcweave-c++ --aspects=checkpoint,mpi,gpu,omp,profile,%S/../../aspects/checkpoint/Inputs/stop_at.ah \
// RUN:   $(%root/utils/clang-openmp-flags) %s -o %t 2> notes
// RUN: not grep note: notes
//
// RUN: %t.serial 24 | FileCheck %s
// CHECK: {{[1-9][0-9]+}} connections, {{[1-9][0-9]+}} of them far
// CHECK: {{[1-9][0-9]+}} bonded pairs
// CHECK: {{[1-9][0-9]+}} contacts went on, {{[1-9][0-9]+}} of them with walls
//
// RUN: %simulate-gpu %layouts '3x2' %t 3 > whole 2> profile
// RUN: not grep 'gpu: on the host' profile
//
// RUN: %t.serial misuse | FileCheck %s --check-prefix=MISUSE
//
// RUN: export HPCWEAVE_CHECKPOINT=$PWD/run.h5
// RUN: not env STOP_AT=150 %simulate-gpu %mpirun -n 2 %t 3 2>&1 | grep 'saved step'
// RUN: not env STOP_AT=400 %t.serial 3 2>&1 | grep 'saved step'
// RUN: %simulate-gpu %mpirun -n 3 %t 3 2> profile | diff whole -
#include <hpcweave/particle.hpp>
#include <hpcweave/particle/connections.hpp>
#include <hpcweave/particle/contact.hpp>

#include <cstdio>
#include <map>
#include <set>

using namespace hpcweave::particle;
using Site = std::source_location;

namespace {

void check(bool holds, Site site = Site::current()) {
  if (!holds) throw Error("the check on line ", site.line(), " fails");
}
void check_near(double found, double expected, double tolerance = 1e-9,
                Site site = Site::current()) {
  if (!(std::abs(found - expected) <= tolerance * (1 + std::abs(expected))))
    throw Error("line ", site.line(), " finds ", found, ", not ", expected);
}

struct Tally {
  long connections = 0, far = 0, bonded_pairs = 0, lasting = 0, lasting_on_walls = 0;
  double bits = 0;
} tally;

constexpr double cutoff = 1.3, wall_spacing = 0.8;
constexpr std::size_t types = 3;

template <int D> Vec<D> draw(Random& random, double most) {
  Vec<D> drawn{};
  for (double& along : drawn) along = random.uniform(-most, most);
  return drawn;
}

/// Seeded particles, and what serial code knows of them.
template <int D> struct World {
  explicit World(int seed)
      : random(seed, D), has_wall(seed % 3 == 1), box(draw_box(seed)),
        particles(box, {.cutoff = cutoff,
                        .skin = random.uniform(0, 0.4),
                        .wall_spacing = has_wall ? std::optional(wall_spacing) : std::nullopt,
                        .block = 1 + seed % 4}) {
    std::vector<Id> ids(20 * std::size_t{D});
    for (Id id = 0; id < std::ssize(ids); ++id) ids[id] = id * id * id;
    add(ids);
  }

  Domain<D> draw_box(int seed) {
    Domain<D> drawn{{}, {}};
    for (double& upper : drawn.upper) upper = random.uniform(3.8, 6);
    if (seed % 3 == 0) drawn.tilt[D - 1][0] = random.uniform(-0.6, 0.6);
    if (seed % 3 == 1) drawn.sides[1] = {Condition::wall, Condition::open};
    if (seed % 3 == 2) drawn.sides[0] = Condition::open;
    return drawn;
  }

  void add(const std::vector<Id>& ids) {
    std::vector<Vec<D>> points(ids.size());
    for (Vec<D>& point : points)
      for (int k = 0; k < D; ++k) point[k] = random.uniform(0, box.upper[k]);
    particles.add(ids, points);
    look();
  }
  void look() {
    const std::vector<Vec<D>> points = particles.position().values();
    at.clear();
    for (const Id id : particles.id().values()) at.emplace(id, points[at.size()]);
  }

  /// Most drift, so that contacts last while they cross the box. One jumps. A leaning box changes.
  void move() {
    const Vec<D> drift = draw<D>(random, 0.2);
    const Id jumper = any(), turn = Id(random() % 7);
    for_each(particles, particles.id(), write(particles.position()), [=](Id id, Vec<D>& x) {
      x += (id == jumper ? 20 : 0.3 * double((id + turn) % 7)) * drift;
      x[1] = std::abs(x[1]);
    });
    if (box.is_triclinic()) {
      box.upper *= 1.01;
      box.tilt[D - 1][0] -= 0.05;
      particles.deform(box);
    }
    look();
  }
  /// Removes a particle, and gives its id to a new one at the same place.
  Id replace() {
    const Id gone = any();
    check(remove_if(particles, particles.id(), [gone](Id id) { return id == gone; }) == 1);
    particles.add({gone}, {at[gone]});
    look();
    return gone;
  }

  Id any() { return std::next(at.begin(), long(random() % at.size()))->first; }
  template <int N> std::vector<Connection<N>> draw_connections(int count) {
    std::vector<Connection<N>> drawn(count);
    for (Connection<N>& connection : drawn) {
      connection = {next_number++, int(random() % types), {}};
      for (auto atom = connection.atoms.begin(); atom != connection.atoms.end();) {
        *atom = any();
        const bool is_near = atom == connection.atoms.begin() || distance(*atom, atom[-1]) < 1.5;
        if (std::count(connection.atoms.begin(), atom, *atom) == 0 &&
            (is_near || random() % 50 == 0))
          ++atom;
      }
    }
    return drawn;
  }

  Vec<D> nearest(Vec<D> r) const {
    Vec<D> rest = r;
    for (int k = D - 1; k >= 0; --k) {
      const double edges = rest[k] / box.upper[k];
      rest -= edges * box.edge(k);
      if (box.sides[k].lower == Condition::periodic) r -= std::round(edges) * box.edge(k);
    }
    return r;
  }
  Vec<D> from(Id tail, Id head) const { return nearest(at.at(head) - at.at(tail)); }
  double distance(Id a, Id b) const { return norm(from(a, b)); }

  Random random;
  bool has_wall;
  Domain<D> box;
  Particles<D> particles;
  std::map<Id, Vec<D>> at;
  Id next_number = 1;
};

// Connections.

template <int D> Bond<D> naive_shape(const World<D>& world, const Connection<2>& c) {
  const Vec<D> r = world.from(c.atoms[1], c.atoms[0]);
  return {r, dot(r, r), c.type, c.id};
}
template <int D> Angle<D> naive_shape(const World<D>& world, const Connection<3>& c) {
  return {world.from(c.atoms[1], c.atoms[0]), world.from(c.atoms[1], c.atoms[2]), c.type, c.id};
}
Dihedral naive_shape(const World<3>& world, const Connection<4>& c) {
  const auto [i, j, k, l] = c.atoms;
  return {world.from(i, j), world.from(j, k), world.from(k, l), c.type, c.id};
}

template <int D> double measure(const Bond<D>& bond) { return bond.r2; }
double measure(const auto& shape) { return shape.radians(); }
template <int D> std::array<Vec<D>, 2> gradient(const Bond<D>& bond) {
  return {2 * bond.r, -2 * bond.r};
}
auto gradient(const auto& shape) { return shape.gradient(); }

template <int N, int D> struct Connected {
  explicit Connected(World<D>& world)
      : world(world), connections(world.particles, "of " + std::to_string(N)) {}

  void add(int count) {
    const std::vector<Connection<N>> drawn = world.template draw_connections<N>(count);
    connections.add(drawn);
    known.insert(known.end(), drawn.begin(), drawn.end());
  }
  void forget(Id gone) {
    std::erase_if(known, [&](const auto& c) { return std::ranges::count(c.atoms, gone) > 0; });
  }

  void compare(Attribute<Vec<D>>& f) {
    check(connections.size() == std::ssize(known) && connections.values() == known);
    Sum<double> total;
    Max<double> most;
    std::vector<Sum<long>> by_type(types);
    f.fill(Vec<D>{1});
    for_each(connections, world.particles.id(), hpcweave::particle::add(f), total, most, by_type,
             [](auto shape, auto id, auto& f, auto total, auto most, auto by_type) {
               for (int k = 0; k < N; ++k) f[k] = double(1 + id[k] % 3) * gradient(shape)[k];
               total += measure(shape);
               most.offer(double(shape.id));
               by_type[shape.type] += shape.id;
               ++by_type[0];
             });

    std::map<Id, Vec<D>> gains;
    std::array<long, types> of_type{std::ssize(known)};
    double sum = 0;
    for (const Connection<N>& c : known) {
      const auto shape = naive_shape(world, c);
      for (int k = 0; k < N; ++k)
        gains[c.atoms[k]] += double(1 + c.atoms[k] % 3) * gradient(shape)[k];
      sum += measure(shape);
      of_type[c.type] += c.id;
      tally.far += world.distance(c.atoms[0], c.atoms[1]) > 3;
    }
    check_near(total.value(), sum);
    check(most.value() == double(known.back().id) && most.location().x == known.back().atoms[0]);
    for (std::size_t type = 0; type < types; ++type) check(by_type[type].value() == of_type[type]);
    auto particle = world.at.begin();
    for (const Vec<D>& found : f.values()) {
      const Vec<D> expected = Vec<D>{1} + gains[particle++->first];
      for (int k = 0; k < D; ++k) check_near(found[k], expected[k], 1e-7);
      tally.bits += dot(found, found) + total.value();
    }
    tally.connections += std::ssize(known);
  }

  World<D>& world;
  Connections<N, D> connections;
  std::vector<Connection<N>> known;
};

/// The gradients are those of the angles, and the angles follow the usual conventions.
void check_shapes() {
  constexpr double pi = 3.141592653589793, h = 1e-6;
  check_near(Angle<2>{{1, 0}, {-1, 1}, 0, 0}.radians(), 0.75 * pi);
  check_near(Angle<3>{{0, 0, 2}, {3, 0, 4}, 0, 0}.cosine(), 0.8);
  check(Angle<2>{{1, 0}, {-1, 0}, 0, 0}.gradient()[0] == Vec2{});
  check_near(Dihedral{{-1, 0, 0}, {0, 0, 1}, {1, 0, 0}, 0, 0}.radians(), 0);
  check_near(Dihedral{{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}, 0, 0}.radians(), 0.5 * pi);

  using Points = std::array<Vec3, 4>;
  const auto differentiate = [&](const auto& shape_at, const Points& x) {
    const auto slopes = shape_at(x).gradient();
    for (std::size_t member = 0; member < slopes.size(); ++member)
      for (int k = 0; k < 3; ++k) {
        Points up = x, down = x;
        up[member][k] += h;
        down[member][k] -= h;
        check_near(slopes[member][k], (shape_at(up).radians() - shape_at(down).radians()) / (2 * h),
                   1e-5);
      }
  };
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed, 0);
    Points x;
    for (Vec3& point : x) point = draw<3>(random, 1);
    differentiate([](Points x) { return Angle<3>{x[0] - x[1], x[2] - x[1], 0, 0}; }, x);
    differentiate([](Points x) { return Dihedral{x[1] - x[0], x[2] - x[1], x[3] - x[2], 0, 0}; },
                  x);
  }
}

// Pairs.

/// The particles within three bonds of `start`, and how many bonds away.
std::map<Id, int> relatives_of(Id start, const std::vector<Connection<2>>& bonds) {
  std::map<Id, int> found{{start, 0}};
  for (int depth = 1; depth <= 3; ++depth)
    for (const Connection<2>& bond : bonds)
      for (const int end : {0, 1})
        if (found.contains(bond.atoms[end]) && found[bond.atoms[end]] == depth - 1)
          found.emplace(bond.atoms[1 - end], depth);
  return found;
}

/// The particles, and under negative ids the wall particles.
std::map<Id, Vec3> with_walls(const World<3>& world) {
  std::map<Id, Vec3> all = world.at;
  if (!world.has_wall) return all;
  const Vec3 count =
      Vec3::from([&](int k) { return std::round(world.box.upper[k] / wall_spacing); });
  for (int z = 0; z < count[2]; ++z)
    for (int y = -3; y < 0; ++y)
      for (int x = 0; x < count[0]; ++x) {
        const Vec3 cell{x + 0.5, y + 0.5, z + 0.5};
        all.emplace(-1 - std::ssize(all),
                    Vec3::from([&](int k) { return cell[k] * world.box.upper[k] / count[k]; }));
      }
  return all;
}

struct Touch {
  double age = 100;
  Vec3 trail{};
};

struct Meetings {
  explicit Meetings(World<3>& world)
      : world(world), touch(world.particles, "touch"), sum(world.particles, "sum") {}

  void forget(Id gone) {
    std::erase_if(known, [&](const auto& c) { return c.first[0] == gone || c.first[1] == gone; });
  }

  void compare(const Connected<2, 3>& bonded, int depth) {
    const Bonds<3>& bonds = bonded.connections;
    constexpr std::array weights{1.0, 0.0, 0.25, 0.5};
    for_each(world.particles.pairs(), weight(bonds, weights[1], weights[2], weights[3]),
             from_zero(sum), [](Pair<3>, double weight, Vec3& sum) { sum[0] += weight; });
    for_each(world.particles.pairs(0.9 * cutoff).excluding(bonds, depth), write(touch), write(sum),
             [](Pair<3> pair, Touch& touch, Vec3& sum) {
               touch = {touch.age + 1, touch.trail + pair.r};
               sum[1] += touch.age;
             });
    for_each(
        world.particles.pairs(), touch, write(sum),
        [](Pair<3> pair, const Touch& touch, Vec3& sum) { sum[2] += dot(touch.trail, pair.r); });

    const std::map<Id, Vec3> all = with_walls(world);
    std::map<std::array<Id, 2>, Touch> next;
    auto particle = world.at.begin();
    for (const Vec3& found : sum.values()) {
      const auto [id, x] = *particle++;
      std::map<Id, int> relatives = relatives_of(id, bonded.known);
      Vec3 expected{};
      for (const auto& [other, y] : all) {
        const Vec3 r = world.nearest(x - y);
        if (other == id || norm(r) >= cutoff) continue;
        const int apart = relatives[other];
        expected[0] += weights[apart];
        tally.bonded_pairs += apart > 0;
        if (norm(r) >= 0.9 * cutoff || (apart > 0 && apart <= depth)) continue;
        const Touch old = known[{id, other}];
        const Touch now = next[{id, other}] = {old.age + 1, old.trail + r};
        expected += Vec3{0, now.age, dot(now.trail, r)};
        tally.lasting += old.age > Touch().age;
        tally.lasting_on_walls += old.age > Touch().age && other < 0;
      }
      for (int k = 0; k < 3; ++k) check_near(found[k], expected[k]);
      tally.bits += found[2];
    }
    known = next;
  }

  World<3>& world;
  ContactState<Touch> touch;
  Attribute<Vec3> sum;
  std::map<std::array<Id, 2>, Touch> known;
};

void in_space(int seed) {
  World<3> world(seed);
  Attribute<Vec3> f(world.particles, "f");
  Connected<2, 3> bonds(world);
  Connected<3, 3> angles(world);
  Connected<4, 3> dihedrals(world);
  Meetings meetings(world);
  for (int round = 0; round < 8; ++round) {
    if (round % 4 == 0) bonds.add(25), angles.add(12), dihedrals.add(9);
    world.move();
    if (round % 3 == 2) {
      world.move();
      const Id gone = world.replace();
      bonds.forget(gone), angles.forget(gone), dihedrals.forget(gone), meetings.forget(gone);
    }
    bonds.compare(f), angles.compare(f), dihedrals.compare(f);
    meetings.compare(bonds, 1 + (seed + round / 5) % 3);
  }
}

void in_plane(int seed) {
  World<2> world(seed);
  Attribute<Vec2> f(world.particles, "f");
  Connected<3, 2> angles(world);
  for (int round = 0; round < 3; ++round) {
    angles.add(15);
    world.move();
    angles.compare(f);
  }
}

/// A contact that is kept over the whole cutoff outlasts kernels that read it and go by size.
void check_reading_by_size() {
  Particles<2> pair({{0, 0}, {9, 9}}, {.cutoff = cutoff});
  Attribute<double> radius(pair, "radius", 0.1);
  ContactState<int> age(pair, "age");
  pair.add({{1, 1}, {2, 1}});
  Sum<int> total;
  for (int round = 1; round <= 2; ++round) {
    for_each(pair.pairs(), write(age), total,
             [](Pair<2>, int& age, auto total) { total += ++age; });
    check(total.value() == 2 * round);
    for (int i = 0; i < 10; ++i)
      for_each(pair.pairs(radius), age, total, [](Pair<2>, int age, auto total) { total += age; });
    check(total.value() == 0);
  }
}

/// A box of one block leaves ranks idle. A chain crosses it, in which each bead lists all others,
/// and touches those up to `reach` places away.
void check_idle_ranks(int length, int reach) {
  constexpr double spacing = 0.01;
  Particles<2> beads({{0, 0}, {4, 4}}, {.cutoff = cutoff, .block = 8});
  Bonds<2> bonds(beads, "bonds");
  ContactState<int> age(beads, "age");
  const auto expect = [&](int count, int rounds) {
    Sum<int> joined, ages;
    for_each(bonds, joined, [](Bond<2> bond, auto joined) { joined += bond.r2 < spacing; });
    for_each(beads.pairs((reach + 0.5) * spacing).excluding(bonds), write(age), ages,
             [](Pair<2>, int& age, auto ages) { ages += ++age; });
    int pairs = 0;
    for (int apart = 2; apart <= reach; ++apart) pairs += std::max(count - apart, 0);
    check(joined.value() == std::max(count - 1, 0) && ages.value() == 2 * pairs * rounds);
  };
  expect(0, 0);
  beads.add_lattice({1, 1}, {1 + length * spacing, 1 + spacing}, spacing);
  std::vector<Connection<2>> chain;
  for (Id id = 1; id < length; ++id) chain.push_back({.atoms = {id, id + 1}});
  bonds.add(chain);
  for (int round = 1; round <= 3; ++round) {
    for_each(beads, write(beads.position()), [](Vec2& x) { x += Vec2{1.4, 2.9}; });
    expect(length, round);
  }
  remove_if(beads, beads.id(), [length](Id id) { return id == length; });
  expect(length - 1, 4);
  remove_if(beads, beads.id(), [](Id) { return true; });
  expect(0, 0);
}

void report(const auto& misuse) {
  try {
    misuse();
    std::puts("accepted");
  } catch (const Error& error) {
    std::puts(error.what());
  }
}

void misuse() {
  Particles<3> particles({{0, 0, 0}, {9, 9, 2.5}}, {.cutoff = cutoff});
  Bonds<3> bonds(particles, "springs");
  Snapshot<3> file;
  file.ids = {1, 2};
  file.positions = {{1, 1, 1}, {2, 1, 1}};
  file.bonds = {{.atoms = {1, 2}}};
  // MISUSE: topology.cpp:[[@LINE+1]]: the file has 1 bonds, which this program would leave out
  report([&] { particles.add_from(file); });
  file.impropers.resize(2);
  // MISUSE: the file has 2 impropers
  report([&] { particles.add_from(file, {with(bonds, file.bonds)}); });
  check(particles.size() == 0);
  file.impropers.clear();
  file.sections["CMAP"] = {};
  // MISUSE: the file has CMAP's cross terms
  report([&] { particles.add_from(file, {with(bonds, file.bonds)}); });
  file.sections.clear();
  particles.add_from(file, {with(bonds, file.bonds)});

  // MISUSE: topology.cpp:[[@LINE+1]]: one of the new 'springs' has the id 7, which no particle has
  report([&] { bonds.add({{.atoms = {2, 1}}, {.atoms = {1, 7}}}); });
  // MISUSE: one of the new 'springs' has particle 2 twice
  report([&] { bonds.add({{.atoms = {2, 2}}}); });
  check(bonds.values() == file.bonds);

  // MISUSE: pairs can be excluded up to 1, 2 or 3 bonds apart, not 4
  report([&] { particles.pairs().excluding(bonds, 4); });
  const auto bind = [](const Particles<3>& to, const auto& part) { to.pairs().bind(part, 0); };
  // MISUSE: the box is 2.5 wide, so two bonded particles could meet across both of its sides
  report([&] { bind(particles, weight(bonds, 0)); });
  // MISUSE: the box is 2.5 wide, so two particles could share 'age' across both of its sides
  report([&] { bind(particles, ContactState<double>(particles, "age")); });
  // MISUSE: 'springs' belongs to other particles
  report([&] { bind(Particles<3>(particles.domain(), {.cutoff = 1}), weight(bonds, 0)); });
}

} // namespace

int main(int, char** argv) {
  if (argv[1] == std::string("misuse")) return misuse(), 0;
  check_shapes();
  for (int seed = 0; seed < std::stoi(argv[1]); ++seed) in_space(seed), in_plane(seed);
  check_reading_by_size();
  check_idle_ranks(9, 8), check_idle_ranks(65, 3), check_idle_ranks(67, 3);
  std::printf("%ld connections, %ld of them far\n%ld bonded pairs\n", tally.connections, tally.far,
              tally.bonded_pairs);
  std::printf("%ld contacts went on, %ld of them with walls\n%a\n", tally.lasting,
              tally.lasting_on_walls, tally.bits);
}
