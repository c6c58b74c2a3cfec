#include <hpcweave/store.hpp>

#include <gtest/gtest.h>

#include <random>

namespace hpcweave {
namespace {

TEST(Env, NumbersBlocksAlongTheZOrderCurve) {
  const Env env({8, 8, 8}, ones);
  for (BlockId id = 0; id < env.block_count(); ++id) {
    Address interleaved;
    for (int bit = 0; bit < 9; ++bit) interleaved[bit % 3] |= (id >> bit & 1) << bit / 3;
    ASSERT_EQ(env.block(id).box.lo, interleaved);
  }
}

TEST(Env, FindsEveryAddressFromAnyBlockWithOrWithoutJoints) {
  Env env({37, 20, 5}, {4, 3, 2});
  std::mt19937 random(1);
  for (const bool mmat : {false, true}) {
    env.use_mmat(mmat);
    for_each_address({{-1, -1, -1}, {38, 21, 6}}, [&](Address address) {
      const Block* found = env.find(address, &env.block(BlockId(random() % env.block_count())));
      ASSERT_EQ(found != nullptr, env.box().contains(address));
      ASSERT_TRUE(!found || found->box.contains(address));
    });
    env.insert_joints(3);
  }
}

TEST(Env, RefusesAKernelThatWouldRaceWithAnotherBlock) {
  Env env({4, 1, 1}, ones);
  Store written(env, "written", sizeof(int)), constant(env, "constant", sizeof(int));
  const auto run = [&](const auto& use) {
    env.begin().writes(written);
    env.run([&](const Block& block) { use(env.block((block.id + 1) % 4)); });
  };
  EXPECT_NO_THROW(run([&](const Block& next) { constant.current(next); }));
  EXPECT_THROW(run([&](const Block& next) { written.current(next); }), Error);
  EXPECT_THROW(run([&](const Block& next) { written.overwrite(next); }), Error);
}

TEST(Env, MmatSparesSearchesUntilItIsReset) {
  Env env({64, 1, 1}, ones);
  const auto searches_after_ten_finds = [&] {
    for (int i = 0; i < 10; ++i) env.find({40, 0, 0}, &env.block(3));
    return env.statistics().searches;
  };
  EXPECT_EQ(searches_after_ten_finds(), 1);
  EXPECT_EQ(searches_after_ten_finds(), 1);
  env.reset_mmat();
  EXPECT_EQ(searches_after_ten_finds(), 2);
  env.use_mmat(false);
  EXPECT_EQ(searches_after_ten_finds(), 12);
}

TEST(Env, EachLayerDividesWhatItWasGiven) {
  Env env(regular_cuts({24, 1, 1}, ones), Task{1, 2});
  const BlockRange rank = env.get_blocks();
  std::vector<int> handlers;
  for (int thread = 0; thread < 3; ++thread)
    for (const Block& block : rank.share(thread, 3)) {
      EXPECT_EQ(block.dm_tid, 1);
      EXPECT_EQ(block.id, 12 + handlers.size());
      handlers.push_back(block.ch_tid);
    }
  EXPECT_EQ(handlers, (std::vector{3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5}));
  EXPECT_EQ(env.block(0).kind, BlockKind::buffer_only);
  EXPECT_FALSE(env.block(0).is_valid());
}

TEST(Load, DividesByCost) {
  EXPECT_EQ(detail::divide(std::vector{6.0, 1.0, 1.0, 1.0, 3.0}, 2), (std::vector{0, 1, 5}));
  EXPECT_EQ(detail::divide(std::vector{1.0}, 3), (std::vector{0, 1, 1, 1}));
  EXPECT_EQ(detail::divide(std::vector{0.0, 0.0, 0.0, 0.0}, 2), (std::vector{0, 2, 4}));
}

int get(Store& store, Index x, Index y = 0) {
  int value = 0;
  store.get({x, y, 0}, &value);
  return value;
}

TEST(Store, CommitsDirtyPagesOnlyWhenRefreshSucceeds) {
  Env env({8, 4, 1}, {8, 4, 1});
  Store store(env, "u", sizeof(int), Layout::dense, 8);
  const Block& block = env.block(0);
  Step& step = env.begin();
  step.writes(store);
  step.may_miss();
  for (const bool missing : {true, false}) {
    env.get_blocks();
    *store.modify(block, Box::cell({3, 2, 0})).as<int>({3, 2, 0}) += 5;
    EXPECT_TRUE(store.page_state(block, 2).dirty);
    EXPECT_FALSE(store.page_state(block, 1).dirty);
    if (missing) step.miss();
    EXPECT_EQ(env.refresh(), !missing);
    EXPECT_EQ(get(store, 3, 2), missing ? 0 : 5);
  }
  EXPECT_FALSE(store.page_state(block, 2).dirty);
}

TEST(Store, WarmUpChangesNothing) {
  Env env({4, 1, 1}, {2, 1, 1});
  Store store(env, "u", sizeof(int));
  env.begin().writes(store);
  env.run<true>([&](const Block& block) { *store.modify(block).as<int>() = 9; });
  EXPECT_EQ(get(store, 2), 0);
}

TEST(Store, FollowsVirtualBlocks) {
  Env env({4, 1, 1}, {2, 1, 1});
  Store store(env, "u", sizeof(int));
  const int seven = 7;
  store.set({1, 0, 0}, &seven);
  Bytes held;
  for (const int value : {40, 50}) ByteWriter(held).value(value);
  store.boundary().add_static(Box::run(4, 6), held);
  store.boundary().add_arithmetic(
      Box::run(6, 9), [](const Box& box, Window to) { *to.as<int>() = int(100 * box.lo.x); });
  store.boundary().add_reference(Box::run(-9, 0), {{}, {-1, 1, 1}},
                                 [](const Box&, Window to) { *to.as<int>() *= -1; });
  EXPECT_EQ(get(store, 5), 50);
  EXPECT_EQ(get(store, 8), 800);
  EXPECT_EQ(get(store, -1), -7);
  EXPECT_EQ(get(store, -4), -40);
  EXPECT_THROW(get(store, 9), Error);
  EXPECT_THROW(get(store, -9), Error);
}

} // namespace
} // namespace hpcweave
