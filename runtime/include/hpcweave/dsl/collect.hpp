/// Gathers rare items from all blocks to every task. Each task holds them all, so keep them few.
#pragma once

#include <hpcweave/block.hpp>
#include <hpcweave/reduction.hpp>

namespace hpcweave {
namespace detail {

class Collection : public Reduction {
public:
  void clear() override;
  std::span<std::byte> partial() override { return std::as_writable_bytes(std::span(&any_, 1)); }
  void merge(std::byte* into, const std::byte* from) const override { *into |= *from; }
  Bytes* items() override { return any_ ? &batches_ : nullptr; }
  void finish() override;
  Bytes save() const override { return result_; }
  void load(ByteView result) override;

protected:
  HPCWEAVE_PARALLEL_SAFE void append(BlockId block, ByteView items);
  ByteView result() const { return result_; }

private:
  bool any_ = false;
  Bytes batches_, result_;
};

} // namespace detail

template <class T> class Collect : public detail::Collection {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  /// In the kernel of `block`.
  HPCWEAVE_PARALLEL_SAFE void add(const Block& block, std::span<const T> items) {
    append(block.id, std::as_bytes(items));
  }
  HPCWEAVE_PARALLEL_SAFE void add(const Block& block, const T& item) { add(block, {&item, 1}); }

  /// Outside a kernel, before `combine`: tasks then take the place of blocks.
  void add(int task, std::span<const T> items) { append(task, std::as_bytes(items)); }

  /// By block, and within a block as they were added.
  std::vector<T> value() const {
    std::vector<T> items;
    for (ByteReader reader(result()); !reader.done();) items.push_back(reader.value<T>());
    return items;
  }
};

} // namespace hpcweave
