#include <hpcweave/dsl/lattice.hpp>
#include <hpcweave/dsl/launch.hpp>
#include <hpcweave/dsl/pattern.hpp>

#include <gtest/gtest.h>

#include <random>

namespace hpcweave::dsl {
namespace {

TEST(IndexMap, APreimageHoldsJustTheAddressesThatMapIntoTheBox) {
  std::mt19937 random(1);
  const auto draw = [&](Index low, Index high) { return low + Index(random() % (high - low + 1)); };
  for (int round = 0; round < 200; ++round) {
    const IndexMap map{{draw(1, 4), 1, 1}, {draw(1, 4), 1, 1}, {draw(-9, 9), 0, 0}};
    const Box box = Box::run(draw(-9, 0), draw(0, 9)), found = map.preimage(box);
    for (Index x = -60; x < 60; ++x) {
      const auto image =
          Index(std::floor(double(x * map.times.x + map.plus.x) / double(map.over.x)));
      ASSERT_EQ(map(Address{x, 0, 0}).x, image);
      ASSERT_EQ(found.contains(Address{x, 0, 0}), box.contains(Address{image, 0, 0}));
    }
  }
}

TEST(RelatedEnvs, BlocksGoWithThoseUnderThemOnEveryTask) {
  for (int id = 0; id < 7; ++id) {
    auto fine = std::make_unique<Env>(regular_cuts({64, 64, 1}, {4, 4, 1}), Task{id, 7});
    Env coarse(regular_cuts({32, 32, 1}, {4, 4, 1}), *fine, {.times = {2, 2, 1}});
    Env coarsest(regular_cuts({16, 16, 1}, {4, 4, 1}), coarse, {.times = {2, 2, 1}});
    for (const Block* block : coarsest.owned())
      EXPECT_TRUE(fine->find(block->box.lo * Address{4, 4, 1})->is_valid());

    fine.reset();
    EXPECT_EQ(&coarsest.leader(), &coarse);
    EXPECT_EQ(coarsest.firsts_under(coarse.firsts()), coarsest.firsts());
  }
}

TEST(Launch, GathersFromAnotherEnvThroughListsAndCountsNoMmatHits) {
  Env readers({10, 1, 1}, {4, 1, 1}), sources({30, 1, 1}, {7, 1, 1});
  Store from(sources, "from", sizeof(Index)), to(readers, "to", sizeof(Index));
  for (Index x = 0; x < 30; ++x) from.set({x, 0, 0}, &x);
  Lists thirds(readers, sources, [&](const Block& block) {
    std::vector<Transfer> transfers;
    for (Index x = block.box.lo.x; x < block.box.hi.x; ++x)
      transfers.push_back(
          Transfer::list(BlockId(3 * x / 7), {std::uint32_t(3 * x % 7)}, x - block.box.lo.x));
    return transfers;
  });
  const auto add = [](Piece& piece) {
    for (Index i = 0; i < piece.box.volume(); ++i) piece.out<Index>(1)[i] += piece.in<Index>(0)[i];
  };

  const std::uint64_t hits = lookups.mmat_hits;
  launch(Kernel{readers, {reads(from, thirds), modifies(to)}, {}, add}, 2);
  EXPECT_EQ(lookups.mmat_hits, hits);
  for (Index x = 0, value = 0; x < 10; ++x) {
    to.get({x, 0, 0}, &value);
    EXPECT_EQ(value, 6 * x);
  }
  EXPECT_THROW(launch(Kernel{readers, {reads(from), modifies(to)}, {}, add}), Error);
}

TEST(Launch, KeepsTheValuesOutsideItsRange) {
  Env env({10, 1, 1}, {4, 1, 1});
  Store store(env, "u", sizeof(Index));
  const auto set_to = [](Index value) {
    return [=](Piece& piece) { std::fill_n(piece.out<Index>(1), piece.box.volume(), value); };
  };
  launch(Kernel{env, {reads(store), overwrites(store)}, {}, set_to(1)});
  launch(Kernel{{env, Box::run(3, 9)}, {reads(store), overwrites(store)}, {}, set_to(2)});
  for (Index x = 0, value = 0; x < 10; ++x) {
    store.get({x, 0, 0}, &value);
    EXPECT_EQ(value, x >= 3 && x < 9 ? 2 : 1);
  }
}

struct ShiftRight {
  static Survey survey() { return {.may_throw = false, .possible = {reach_of(-1, 0, 0), 0}}; }
  void operator()(Piece& piece) const {
    std::copy_n(piece.in<Index>(0) - 1, piece.box.volume(), piece.out<Index>(1));
  }
};

TEST(Launch, FollowsEachChangeOfRangeFieldAndRule) {
  using Kind = SideRule::Kind;
  constexpr Index cells = 10;
  const auto lattice =
      std::make_shared<Lattice>(1, Address{cells, 1, 1}, regular_cuts({cells, 1, 1}, {4, 1, 1}));
  std::optional<LatticeField> field; // each at the address of the last
  std::vector<Index> plain(cells);
  Kind kind = Kind::none;
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    if (!field || random() % 8 == 0) {
      field.emplace(lattice, "u", sizeof(Index));
      kind = Kind::none;
      for (Index x = 0; x < cells; ++x) field->store().set({x, 0, 0}, &(plain[x] = round + x));
    }
    if (random() % 4 == 0) {
      kind = std::array{Kind::none, Kind::mirror, Kind::periodic}[random() % 3];
      field->set_rules({SideRule{kind, {}}, SideRule{kind, {}}});
    }
    const auto first = Index(random() % 2);
    const Kernel kernel{
        {*lattice, Box::run(first, cells)}, {reads(*field), overwrites(*field)}, {}, ShiftRight()};
    if (first == 0 && kind == Kind::none) {
      EXPECT_THROW(launch(kernel), Error);
      continue;
    }
    launch(kernel);
    const Index outside = kind == Kind::periodic ? plain.back() : plain.front();
    std::shift_right(plain.begin(), plain.end(), 1);
    plain.front() = first == 0 ? outside : plain[1];
    for (Index x = 0, value = 0; x < cells; ++x) {
      field->store().get({x, 0, 0}, &value);
      ASSERT_EQ(value, plain[x]) << "round " << round;
    }
  }
}

} // namespace
} // namespace hpcweave::dsl
