/// The pages of a Store's Buffer-only blocks, and the record of what was missing from them.
///
/// A cell that a kernel once missed is fetched before each later attempt, so a steady pattern of
/// reads misses once. Validity is kept per cell: a column touches every page of a block, and
/// fetching those whole would move far more than is read.
#pragma once

#include <hpcweave/layer/routes.hpp>

#include <functional>
#include <map>
#include <mutex>
#include <unordered_map>

namespace hpcweave::detail {

class RemotePages {
public:
  /// Fills `values` with a page of another task's block.
  using FetchPage = std::function<void(Index page, std::span<std::byte> values)>;

  explicit RemotePages(const StoreMemory& store) : store_(store) { clear(); }

  void clear();

  // On any thread.

  /// The cell's value, or null if it did not arrive before the attempt.
  const std::byte* find(BlockId block, Index offset) const;
  void record_missing(BlockId block, Index offset);
  /// Waits for the cell. Its page serves the rest of the attempt, as far as there is room.
  void fetch(const Block& block, Index offset, void* value, const FetchPage& fetch_page);

  /// At the end of an attempt.
  void forget_fetched() { fetched_.clear(); }
  bool holds(BlockId block, Index page) const { return pages_.contains(key(block, page)); }
  /// Adds the missing cells to the routes.
  void request_missing();
  Routes& routes() { return routes_; }
  Window values();

private:
  struct Page {
    std::size_t first = 0; ///< its first element in `values_`
    std::vector<bool> valid;
  };
  static std::uint64_t key(BlockId block, Index page) { return std::uint64_t(block) << 32 | page; }

  const StoreMemory& store_;
  std::unordered_map<std::uint64_t, Page> pages_;
  Bytes values_;
  Routes routes_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::vector<bool>> missing_;
  std::map<std::uint64_t, Bytes> fetched_;
};

} // namespace hpcweave::detail
