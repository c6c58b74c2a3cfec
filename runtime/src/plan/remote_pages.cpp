#include <hpcweave/detail/remote_pages.hpp>
#include <hpcweave/dsl/store_memory.hpp>

namespace hpcweave::detail {
namespace {

constexpr std::size_t most_fetched_bytes = std::size_t{64} << 20;

} // namespace

void RemotePages::clear() {
  pages_.clear();
  values_ = {};
  missing_.clear();
  fetched_.clear();
  routes_.reset(store_.partition(), 1);
}

const std::byte* RemotePages::find(BlockId block, Index offset) const {
  const Index cell = offset % store_.page_size();
  const auto page = pages_.find(key(block, offset / store_.page_size()));
  if (page == pages_.end() || !page->second.valid[cell]) return nullptr;
  return &values_[(page->second.first + cell) * store_.element_size()];
}

void RemotePages::record_missing(BlockId block, Index offset) {
  const Index size = store_.page_size();
  const std::lock_guard lock(mutex_);
  missing_.try_emplace(key(block, offset / size), size).first->second[offset % size] = true;
}

void RemotePages::fetch(const Block& block, Index offset, void* value,
                        const FetchPage& fetch_page) {
  const Index size = store_.page_size(), page = offset / size;
  const std::size_t width = store_.element_size();
  const std::lock_guard lock(mutex_);
  auto found = fetched_.find(key(block.id, page));
  if (found == fetched_.end()) {
    Bytes values(std::min(size, store_.elements(block).volume() - page * size) * width);
    fetch_page(page, values);
    if (fetched_.size() * values.size() > most_fetched_bytes) fetched_.clear();
    found = fetched_.emplace(key(block.id, page), std::move(values)).first;
  }
  std::memcpy(value, &found->second[offset % size * width], width);
}

void RemotePages::request_missing() {
  const auto page_size = std::size_t(store_.page_size());
  for (const auto& [id, cells] : missing_) {
    const Page blank{pages_.size() * page_size, std::vector<bool>(page_size)};
    Page& page = pages_.try_emplace(id, blank).first->second;
    for (std::size_t cell = 0; cell < page_size; ++cell)
      if (cells[cell]) page.valid[cell] = true;
  }
  missing_.clear();
  values_.resize(pages_.size() * page_size * store_.element_size());

  std::vector<Transfer> transfers;
  for (const auto& [id, page] : pages_) {
    Transfer& transfer =
        transfers.emplace_back(Transfer::list(BlockId(id >> 32), {}, Index(page.first)));
    for (std::uint32_t cell = 0; cell < page_size; ++cell)
      if (page.valid[cell]) {
        transfer.picks.push_back(std::uint32_t(id) * page_size + cell);
        transfer.places.push_back(cell);
      }
  }
  routes_.set(0, std::move(transfers));
}

Window RemotePages::values() { return Window::dense(values_.data(), store_.element_size()); }

} // namespace hpcweave::detail
