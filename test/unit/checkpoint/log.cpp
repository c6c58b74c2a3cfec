#include "log.hpp"

#include <gtest/gtest.h>

#include <random>

namespace hpcweave::checkpoint {
namespace {

LogReader reader_of(const Log& log) {
  return {log.block_count(), [&log](std::uint64_t index) { return log.block(index); }};
}

TEST(Log, WritesTheTagTheSizeInLeb128AndTheValue) {
  Bytes entry;
  append_entry(entry, 0x1234, Bytes(300, std::byte{7}));
  ASSERT_EQ(entry.size(), 304);
  EXPECT_EQ(Bytes(entry.begin(), entry.begin() + 5),
            (Bytes{std::byte{0x34}, std::byte{0x12}, std::byte{0xac}, std::byte{2}, std::byte{7}}));
}

TEST(Log, GivesBackEntriesOfAnySizeWhetherOrNotItCanSpill) {
  for (const std::string& folder : {testing::TempDir(), std::string("/no/such/folder")}) {
    std::mt19937 random(1);
    std::vector<Bytes> values;
    Log log(folder);
    for (Tag tag = 0; tag < 60; ++tag) {
      values.emplace_back(random() % (1 << random() % 20), std::byte(random()));
      log.append(tag, values.back());
    }
    ASSERT_GT(log.block_count(), 2);

    LogReader reader = reader_of(log);
    for (Tag tag = 0; tag < 60; ++tag) {
      ASSERT_EQ(reader.peek(), tag);
      ASSERT_TRUE(std::ranges::equal(reader.take(), values[tag]));
    }
    EXPECT_FALSE(reader.peek());
    EXPECT_EQ(reader.position(), log.size());
  }
}

TEST(Log, RefusesAnEntryThatIsCutShort) {
  Bytes entry;
  append_entry(entry, 1, Bytes(20));
  Log log(testing::TempDir());
  log.append_entries(ByteView(entry).first(entry.size() - 1));
  EXPECT_THROW(reader_of(log).take(), Error);
}

} // namespace
} // namespace hpcweave::checkpoint
