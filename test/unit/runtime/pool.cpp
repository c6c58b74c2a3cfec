#include <hpcweave/error.hpp>
#include <hpcweave/pool.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <span>

namespace hpcweave {
namespace {

bool holds_only(const Chunk& chunk, int value) {
  return std::ranges::all_of(std::span(chunk.data(), chunk.size()),
                             [&](std::byte each) { return each == std::byte(value); });
}

void churn(Pool& pool) {
  std::mt19937 random(1);
  std::array<Chunk, 40> chunks;
  for (int turn = 0; turn < 1000; ++turn) {
    const int slot = int(random() % chunks.size());
    Chunk& chunk = chunks[slot];
    ASSERT_TRUE(holds_only(chunk, slot + 1));
    chunk = pool.take(random() % 20000, Contents::zeros);
    ASSERT_TRUE(chunk && holds_only(chunk, 0));
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(chunk.data()) % 64, 0);
    std::fill_n(chunk.data(), chunk.size(), std::byte(slot + 1));
  }
}

TEST(Pool, ChunksOfMemoryNeverOverlapAndStartAsZeros) {
  Pool pool(1 << 20);
  churn(pool);
  EXPECT_EQ(pool.available(), 1 << 20);
}

TEST(Pool, NorDoThoseOfAFile) {
  Pool pool(1 << 20, testing::TempDir());
  churn(pool);
}

TEST(Pool, GrowsToItsCapacityAndNoFurther) {
  Pool pool(std::size_t{1} << 30);
  const Chunk first = pool.take(600 << 20, Contents::zeros);
  EXPECT_TRUE(first);
  EXPECT_FALSE(pool.take(600 << 20, Contents::zeros));
  EXPECT_TRUE(pool.take(400 << 20, Contents::zeros));
  EXPECT_EQ(pool.peak(), 1000 << 20);
}

TEST(Pool, RefusesAFolderThatIsMissing) {
  EXPECT_THROW(Pool(1 << 20, "/no/such/folder").take(1, Contents::any), Error);
}

} // namespace
} // namespace hpcweave
