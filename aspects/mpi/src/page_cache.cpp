// The cells that the serial code reads. Their owner broadcasts a page at a time, into a cache that
// holds the same pages on every rank, so that all agree without a word on when a broadcast is due.
#include "channel.hpp"

#include <hpcweave/aspects/mpi.hpp>
#include <hpcweave/layer/identity.hpp>

#include <deque>
#include <unordered_map>

namespace hpcweave::mpi {
namespace {

/// The cache starts small, which suits one pass by rows, and grows when it meets evicted pages.
constexpr std::size_t least_bytes = 1 << 20, most_bytes = 64 << 20;
/// Charged to each page for its bookkeeping.
constexpr std::size_t entry_bytes = 128;

struct PageKey {
  std::uint64_t version = 0;
  BlockId block = 0;
  std::int32_t page = 0;

  bool operator==(const PageKey&) const = default;
  std::size_t operator()(const PageKey& key) const {
    return (key.version * 1000003 + key.block) * 1000003 + key.page;
  }
};

class PageCache {
public:
  /// Where the cell is cached; null on its owner.
  const std::byte* fetch(const Store& store, const Block& block, Address address) {
    const auto [key, cell] = locate(store, block, address);
    if (last_ == nullptr || key != last_key_) {
      const auto found = pages_.find(key);
      last_ =
          found != pages_.end() && found->second.valid ? &found->second : &load(store, block, key);
      last_key_ = key;
    }
    return block.is_valid() ? nullptr : &last_->values[cell * store.element_size()];
  }

  void update(const Store& store, std::uint64_t old_version, Address address, const void* value) {
    if (renamed_.size() > 1024) renamed_.clear();
    const auto earlier = renamed_.extract(old_version);
    renamed_[store.version()] = earlier ? earlier.mapped() : old_version;

    const Block& block = *store.env().find(address, &store.env().block(0));
    const auto [key, cell] = locate(store, block, address);
    if (const auto page = pages_.find(key); page != pages_.end() && !page->second.values.empty())
      std::memcpy(&page->second.values[cell * store.element_size()], value, store.element_size());
  }

private:
  struct Page {
    Bytes values; ///< empty on the owner, and once evicted
    std::size_t cost = 0;
    bool valid = false;
  };

  std::pair<PageKey, Index> locate(const Store& store, const Block& block, Address address) const {
    std::uint64_t version = store.version();
    if (!renamed_.empty())
      if (const auto found = renamed_.find(version); found != renamed_.end())
        version = found->second;
    const auto offset = std::int32_t(store.elements(block).offset_of(address));
    const auto page_size = std::int32_t(store.page_size());
    return {{version, block.id, offset / page_size}, offset % page_size};
  }

  Page& load(const Store& store, const Block& block, const PageKey& key) {
    const Index cells = std::min(store.page_size(), store.elements(block).volume());
    Bytes values(cells * store.element_size());
    if (block.is_valid()) store.save_page(block, key.page, values.data());
    channel().verify();
    channel().begin("reading a cell",
                    identity_of(store) + (std::uint64_t(key.block) << 32 | key.page));
    channel().broadcast(values, block.dm_tid);

    const std::size_t cost = values.size() + entry_bytes;
    if (pages_.contains(key)) capacity_ = std::min(capacity_ + 2 * cost, most_bytes);
    make_room(cost);
    resident_.push_back(key);
    resident_bytes_ += cost;
    if (block.is_valid()) values = Bytes();
    values.shrink_to_fit();
    return pages_[key] = {std::move(values), cost, true};
  }

  void make_room(std::size_t cost) {
    for (; !resident_.empty() && resident_bytes_ + cost > capacity_; resident_.pop_front()) {
      Page& page = pages_.at(resident_.front());
      page = {{}, page.cost, false};
      resident_bytes_ -= page.cost;
      evicted_bytes_ += page.cost;
      evicted_.emplace_back(resident_.front(), page.cost);
    }
    for (; evicted_bytes_ > most_bytes; evicted_.pop_front()) {
      const auto page = pages_.find(evicted_.front().first);
      if (page != pages_.end() && !page->second.valid) pages_.erase(page);
      evicted_bytes_ -= evicted_.front().second;
    }
  }

  std::unordered_map<PageKey, Page, PageKey> pages_;
  std::deque<PageKey> resident_;
  std::deque<std::pair<PageKey, std::size_t>> evicted_;
  std::size_t capacity_ = least_bytes, resident_bytes_ = 0, evicted_bytes_ = 0;
  /// Setting a cell gives its Store a new version, whose pages are still filed under the old one.
  std::unordered_map<std::uint64_t, std::uint64_t> renamed_;
  PageKey last_key_;
  Page* last_ = nullptr;
};

PageCache& cache() {
  static auto* const pages = new PageCache; // never destroyed: a global's destructor may read cells
  return *pages;
}

} // namespace

bool load_cell(const Store& store, const Block& block, Address address, void* value) {
  if (store.env().task().count == 1) return false;
  const std::byte* cached = cache().fetch(store, block, address);
  if (cached) std::memcpy(value, cached, store.element_size());
  return cached != nullptr;
}

void cell_was_set(const Store& store, std::uint64_t old_version, Address address,
                  const void* value) {
  if (store.env().task().count > 1) cache().update(store, old_version, address, value);
}

} // namespace hpcweave::mpi
