// test/dsl/particle/motion.cpp compares pairs and migration with a naive model.
#include "../expect_error.hpp"

#include <hpcweave/particle.hpp>
#include <hpcweave/particle/connections.hpp>
#include <hpcweave/particle/contact.hpp>

#include <gtest/gtest.h>

namespace hpcweave::particle {
namespace {

const Domain<2> tray{{0, 0}, {8, 4}, {Condition::periodic, Condition::wall}};

TEST(Particles, RefuseSettingsThatMakeNoSense) {
  const auto refuses = [](const Domain<2>& domain, const ParticleOptions& options,
                          const char* part) {
    expect_error(part, [&] { Particles<2>(domain, options); });
  };
  refuses(tray, {.wall_spacing = 1}, "wall particles need a cutoff");
  refuses(tray, {.skin = -1}, "the skin is -1");
  refuses(tray, {.cutoff = NAN}, "the cutoff is nan");
  refuses(tray, {.cutoff = 1, .skin = -1}, "the skin is -1");
  refuses(tray, {.cutoff = 100}, "must be less than 8 times the domain's period of 8 along x");
  refuses(tray, {.cutoff = 1, .wall_spacing = 0}, "the wall spacing is 0");
  refuses({{0, 0}, {8, 4}}, {.cutoff = 1, .wall_spacing = 1}, "none of the domain's sides");
  refuses({{0, 0}, {8, 0}}, {.cutoff = 1}, "from 0 to 0 along y");
  refuses({{0, 0}, {8, INFINITY}}, {.cutoff = 1}, "cutoffs from the origin along y");
  refuses({{0, 0}, {8, 4}, {{Condition::periodic, Condition::wall}}}, {.cutoff = 1},
          "only one side along x");
}

TEST(Particles, WithoutACutoffAreWrappedAtOnceAndHaveNoPairs) {
  Particles<2> dust(tray, {});
  dust.add({{-1, 1}, {3, 3}});
  const auto move = [&](Vec2 by) {
    for_each(dust, write(dust.position()), [=](Vec2& x) { x += by; });
  };
  move({25, 1});
  EXPECT_EQ(dust.position().values(), (std::vector<Vec2>{{0, 2}, {4, 4}}));
  move({-1e-20, 0});
  EXPECT_EQ(dust.position().at(1), (Vec2{0, 2}));
  expect_error("particles need a cutoff to have pairs", [&] { dust.pairs(); });
  expect_error("particle 2 is at (4, 4.5), behind the wall", [&] { move({0, 0.5}); });
}

// test/dsl/particle/boxes.cpp compares the pairs in such boxes with a naive model.
TEST(Particles, KeepTheirBoxIfANewOneMakesNoSense) {
  Particles<2> discs(tray, {.cutoff = 1});
  discs.add({{1, 4}, {7, 0}});
  const auto refuses = [&](const Domain<2>& box, const char* part) {
    expect_error(part, [&] { discs.deform(box); });
  };
  Domain<2> box = tray;
  refuses({{0, 0}, {8, 4}}, "other conditions along y");
  box.upper[0] = 0.5;
  refuses(box, "has shrunk to 0.5 along x, where 7 buckets need 0.98");
  box = tray, box.tilt[0] = {0, 4}, box.tilt[1] = {8, 0};
  refuses(box, "the domain is flat");
  EXPECT_EQ(discs.domain().upper, tray.upper);

  box = tray, box.tilt[1] = {2, 0};
  for (int step = 0; step < 50; ++step) box.upper[1] *= 0.99, discs.deform(box);
  EXPECT_NEAR(discs.position().at(1)[0], 3, 1e-12);
  box.upper[1] = 2;
  expect_error("behind the wall at y = 2", [&] { discs.set_domain(box); });
}

TEST(Particles, ShearWithoutEnd) {
  Domain<2> box{{0, 0}, {6, 6}};
  Particles<2> discs(box, {.cutoff = 1.2});
  discs.add_lattice(box.lower, box.upper, 1);
  for (int step = 1; step <= 3000; ++step) box.tilt[1][0] = 0.2 * step, discs.deform(box);
  Sum<int> pairs;
  for_each(discs.pairs(), pairs, [](Pair<2>, auto pairs) { pairs += 1; });
  EXPECT_EQ(pairs.value(), 4 * 36);
}

TEST(Particles, OfTheirOwnSizesHaveShortLists) {
  Particles<2> discs({{0, 0}, {40, 40}}, {.cutoff = 10});
  Attribute<double> radius(discs, "radius", 0.55);
  discs.add_lattice({0, 0}, {40, 40}, 1);
  Sum<int> pairs;
  const auto count = [&] {
    for_each(discs.pairs(radius), pairs, [](Pair<2>, auto pairs) { pairs += 1; });
    return pairs.value();
  };
  EXPECT_EQ(count(), 4 * 1600);
  radius.set(7, 5);
  EXPECT_EQ(count(), 4 * 1600 + 2 * (96 - 4));
  // The gather of any attribute shows the lists.
  Sum<std::int64_t> listed;
  detail::Engine& engine = discs.engine();
  Step& step = engine.env.begin();
  const dsl::Pattern::Read read{radius.column().store, 0, true};
  engine.neighbours.declare(step, read);
  step.reduces(listed);
  engine.env.run([&](const Block& block) {
    dsl::Port port;
    engine.neighbours.gather(block, read, port);
    listed.contribute(
        std::uint64_t(static_cast<const detail::Surroundings*>(port.table)->list.pairs()));
  });
  EXPECT_LT(listed.value(), pairs.value() + 20);

  radius.set(7, 5.5);
  expect_error("'radius' of particle 7 is 5.5; it must be from 0 to half the cutoff", count);
}

TEST(Particles, KeepBondsAndContactsWhileBoxAndListsChange) {
  Domain<2> box{{0, 0}, {12, 12}};
  Particles<2> discs(box, {.cutoff = 3});
  Attribute<double> radius(discs, "radius", 0.5);
  discs.add({{3, 0.25}, {3, 11.75}, {3, 1}});
  const Bonds<2> bonds(discs, "bonds", {{.atoms = {1, 3}}, {.id = 1, .atoms = {2, 3}}});
  ContactState<int> age(discs, "age");
  Max<int> oldest;
  Sum<int> contacts;
  const auto grow_older = [](Pair<2>, int& age, auto oldest, auto contacts) {
    oldest.offer(++age);
    contacts += 1;
  };
  for (int step = 1; step <= 50; ++step) {
    box.tilt[1][0] = 0.24 * step;
    discs.deform(box);
    if (step % 20 == 0) for_each(discs.pairs(), contacts, [](Pair<2>, auto all) { all += 1; });
    for_each(discs.pairs(radius).excluding(bonds), write(age), oldest, contacts, grow_older);
    EXPECT_EQ(contacts.value(), 2);
    EXPECT_EQ(oldest.value(), step);
  }
  Sum<double> squares;
  for_each(bonds, squares, [](Bond<2> bond, auto squares) { squares += bond.r2; });
  EXPECT_NEAR(squares.value(), 2 * (0.75 * 0.75 + 1.25 * 1.25), 1e-9);
}

TEST(Particles, AddAllOrNone) {
  Particles<2> discs(tray, {.cutoff = 1}), others(tray, {.cutoff = 1});
  Attribute<int> kind(discs, "kind", 3), foreign(others, "kind");
  discs.add({7, 2}, {{1, 1}, {-1, 4}}, with(kind, std::vector{5, 6}));
  expect_error("id 7 is taken", [&] { discs.add({3, 7}, {{2, 2}, {3, 3}}); });
  expect_error("id 3 is given to two", [&] { discs.add({3, 3}, {{2, 2}, {3, 3}}); });
  expect_error("id -1 is not from 0", [&] { discs.add({-1}, {{2, 2}}); });
  expect_error("given 2 values of 'id'", [&] { discs.add({3, 4}, {{2, 2}}); });
  expect_error("particle 9 is at (3, 5), behind the wall", [&] { discs.add({{2, 2}, {3, 5}}); });
  expect_error("behind the wall at y = 4", [&] { discs.add_lattice({0, 0}, {8, 5}, 1); });
  expect_error("a positive spacing", [&] { discs.add_lattice({0, 0}, {8, 4}, 0); });
  expect_error("a lattice of", [&] { discs.add_lattice({0, 0}, {8, 4}, 1e-6); });
  expect_error("belongs to other", [&] { discs.add({{2, 2}}, with(foreign, 1)); });
  expect_error("already have an attribute 'kind'", [&] { Attribute<int>(discs, "kind"); });
  expect_error("pairs within 2 need", [&] { discs.pairs(2); });

  discs.add_lattice({6, 0}, {10, 2}, 2);
  EXPECT_EQ(discs.id().values(), (std::vector<Id>{2, 7, 8, 9}));
  EXPECT_EQ(discs.position().values(), (std::vector<Vec2>{{7, 4}, {1, 1}, {7, 1}, {1, 1}}));
  EXPECT_EQ(kind.values(), (std::vector{6, 5, 3, 3}));
}

TEST(Particles, PairKernelsReadOldValuesAndReduce) {
  Particles<2> discs(tray, {.cutoff = 2});
  Attribute<float> heat(discs, "heat");
  discs.add({{0.25, 1}, {7.75, 1}, {6.25, 1}}, with(heat, std::vector<float>{1, 10, 100}));
  Max<double> furthest;
  Sum<int> meetings;
  const auto share = [](Pair<2> pair, auto old, float& heat, auto furthest, auto meetings) {
    heat += old.other;
    furthest.offer(pair.r2);
    meetings += 1;
  };
  for_each(discs.pairs(), heat, write(heat), furthest, meetings, share);
  EXPECT_EQ(heat.values(), (std::vector<float>{11, 111, 110}));
  EXPECT_EQ(furthest.value(), 2.25);
  EXPECT_EQ(furthest.location().x, 2);
  EXPECT_EQ(meetings.value(), 4);
  for_each(discs.pairs(1), heat, write(heat), furthest, meetings, share);
  EXPECT_EQ(meetings.value(), 2);
}

TEST(Particles, CannotGoOnFromPlacesThatAreUnknown) {
  for (const bool throws : {false, true}) {
    Particles<2> discs({{0, 0}, {8, 4}}, {.cutoff = 1});
    discs.add_lattice({0, 0}, {8, 4}, 1);
    const auto move = [&] {
      for_each(discs, discs.id(), write(discs.position()), [=](Id id, Vec2& x) {
        if (id == 20 && throws) throw Error("mine");
        if (id == 20) x[0] = NAN;
      });
    };
    expect_error(throws ? "mine" : "at step 1, particle 20 is at (nan, 2.5)", move);
    expect_error(throws ? "mine" : "cannot go on after", move);
    EXPECT_EQ(discs.id().values().size(), 32);
  }
}

TEST(Trajectory, ReadsBackExactlyAndKeepsEarlierFrames) {
  const std::string path = testing::TempDir() + "hpcweave_trajectory.xyz";
  Particles<2> discs({{-1, 0}, {8, 4}, {Condition::periodic, Condition::open}}, {.cutoff = 1});
  Attribute<Vec2> v(discs, "velocity", {1.0 / 3, -1e-300});
  Attribute<int> type(discs, "type"), odd(discs, "two words");
  discs.add({9, 4}, {{0.1, 7}, {7.999, 0.3}}, with(type, std::vector{1, 2}));
  Trajectory out(path);
  out.write(0, discs);
  for_each(discs, write(discs.position()), [](Vec2& x) { x[0] += 0.002; });
  expect_error("'two words' is not one word", [&] { out.write(1, discs, odd); });
  expect_error("it has 'id' already", [&] { out.write(1, discs, discs.id()); });
  expect_error("particle 4 is of type 2", [&] { out.write(1, discs, species(type, {"Ar"})); });
  out.write(1, discs, v, species(type, {"Ar", "He"}), type);

  EXPECT_EQ(read_particles<2>(path).positions, (std::vector<Vec2>{{7.999, 0.3}, {0.1, 7}}));
  const Snapshot<2> second = read_particles<2>(path, 1);
  EXPECT_EQ(second.ids, (std::vector<Id>{4, 9}));
  EXPECT_EQ(second.positions[0][0], 7.999 + 0.002 - 9);
  EXPECT_EQ(second.velocities, v.values());
  EXPECT_EQ(second.species, (std::vector<std::string>{"Ar", "He"}));
  EXPECT_EQ(second.columns.at("type"), (std::vector<double>{2, 1}));
  EXPECT_EQ(second.domain->lower, (Vec2{-1, 0}));
  EXPECT_EQ(second.domain->sides[1].upper, Condition::open);
  std::filesystem::remove(path);
}

} // namespace
} // namespace hpcweave::particle
