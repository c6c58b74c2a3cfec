#include <hpcweave/dsl/collect.hpp>
#include <hpcweave/reduction.hpp>

#include <mutex>

namespace hpcweave {
namespace {

constinit std::mutex contributions;

} // namespace

Reduction::Lock::Lock() { contributions.lock(); }
Reduction::Lock::~Lock() { contributions.unlock(); }

namespace detail {

void Collection::clear() {
  any_ = false;
  batches_.clear();
}

void Collection::load(ByteView result) { result_.assign(result.begin(), result.end()); }

void Collection::append(BlockId block, ByteView items) {
  if (items.empty()) return;
  const Lock lock;
  any_ = true;
  ByteWriter writer(batches_);
  writer.value(block);
  writer.value(items.size());
  writer.raw(items);
}

void Collection::finish() {
  std::vector<std::pair<BlockId, ByteView>> batches;
  for (ByteReader reader(batches_); !reader.done();) {
    const auto block = reader.value<BlockId>();
    batches.emplace_back(block, reader.raw(reader.value<std::size_t>()));
  }
  std::ranges::stable_sort(batches, {}, &std::pair<BlockId, ByteView>::first);
  result_.clear();
  for (const auto& batch : batches) ByteWriter(result_).raw(batch.second);
}

} // namespace detail
} // namespace hpcweave
