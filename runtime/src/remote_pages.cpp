#include <hpcweave/detail/remote_pages.hpp>
#include <hpcweave/store.hpp>

namespace hpcweave::detail {
namespace {

/// A kernel may loop until a value changes, which a missing one never does. This many misses cut
/// the attempt short; what was recorded by then is fetched as usual.
constexpr std::size_t most_missed_reads = std::size_t{1} << 26;

} // namespace

void RemotePages::clear() {
  pages_.clear();
  values_ = {};
  missing_.clear();
  missed_reads_ = 0;
  routes_.reset(store_.env(), 1);
}

const std::byte* RemotePages::find(BlockId block, Index offset) {
  const std::uint64_t id = key(block, offset / store_.page_size());
  const Index cell = offset % store_.page_size();
  if (const auto page = pages_.find(id); page != pages_.end() && page->second.valid[cell])
    return &values_[(page->second.first + cell) * store_.element_size()];

  const std::lock_guard lock(mutex_);
  missing_.try_emplace(id, store_.page_size()).first->second[cell] = true;
  if (++missed_reads_ > most_missed_reads)
    throw Error("too many reads of '", store_.name(), "' missed");
  return nullptr;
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
  missed_reads_ = 0;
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
