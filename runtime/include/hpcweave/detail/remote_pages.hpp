/// The pages of a Store's Buffer-only blocks, and the record of what was missing from them.
///
/// A cell that a kernel once missed is fetched before each later attempt, so a steady pattern of
/// reads misses once. Validity is kept per cell: a column touches every page of a block, and
/// fetching those whole would move far more than is read.
#pragma once

#include <hpcweave/detail/routes.hpp>

#include <map>
#include <mutex>
#include <unordered_map>

namespace hpcweave::detail {

class RemotePages {
public:
  explicit RemotePages(const Store& store) : store_(store) {}

  void clear();
  /// The cell's value, or null, and then it is recorded as missing. Safe on any thread.
  const std::byte* find(BlockId block, Index offset);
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

  const Store& store_;
  std::unordered_map<std::uint64_t, Page> pages_;
  Bytes values_;
  Routes routes_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::vector<bool>> missing_;
  std::size_t missed_reads_ = 0;
};

} // namespace hpcweave::detail
