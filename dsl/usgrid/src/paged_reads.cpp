#include <hpcweave/usgrid/detail/paged_reads.hpp>

#include <deque>

namespace hpcweave::usgrid::detail {
namespace {

std::vector<Segment> segments_of(const PackedRows& rows) {
  if (rows.pages().back() >= 0) return {{0, rows.size(), 0, true}};
  std::vector<Segment> segments;
  for (Id row = 0; row < rows.size(); ++row) {
    bool is_run = true;
    for (Id k = 0; k < rows.starts().arity; ++k)
      is_run &= rows.address_of(rows.column(k)[row]) >= 0;
    if (segments.empty() || segments.back().is_run != is_run ||
        (!is_run && row - segments.back().begin == Pages::most_rows))
      segments.push_back({row, row, 0, is_run});
    ++segments.back().end;
  }
  return segments;
}

} // namespace

const Id* Pages::first_row() {
  static constexpr auto offsets = [] {
    std::array<Id, most_columns> all{};
    for (Id k = 0; k < most_columns; ++k) all[k] = k * most_rows;
    return all;
  }();
  return offsets.data();
}

const Id* Pages::set_outside_apart(Stretch rows) const {
  offsets_.clear();
  for (Id i = 0; i < rows.size(); ++i)
    for (Id k = 0; k < arity_; ++k) {
      Id& offset = offsets_.emplace_back(k * most_rows + i);
      if (first_column_[k * size_ + rows.begin + i] < first_outside_slot_) continue;
      const std::byte* value = lined_up_ + offset * element_size_;
      offset += inside();
      std::memcpy(lined_up_ + offset * element_size_, value, element_size_);
    }
  return offsets_.data();
}

void Pages::prefetch_isolated() const {
  std::uintptr_t last_line = 0;
  for (const std::uintptr_t slot : std::exchange(isolated_, {})) {
    const std::uintptr_t value = origins_[slot >> page_bits_] + slot * element_size_;
    const std::uintptr_t line = value / hpcweave::detail::cache_line;
    if (std::exchange(last_line, line) != line)
      // NOLINTNEXTLINE(performance-no-int-to-ptr): see line_up.
      hpcweave::detail::prefetch<hpcweave::detail::Cache::second>(reinterpret_cast<void*>(value),
                                                                  1);
  }
}

bool PagedReads::prepare(std::source_location /*site*/) {
  if (plan_.is_current()) return false;
  memos_.assign(links_.readers()->env().owned().size(), {});
  plan_.build([this](const Block& block) { return memorise(block); });
  return true;
}

std::vector<Transfer> PagedReads::memorise(const Block& block) {
  const PackedRows rows = links_.rows(block);
  const int bits = rows.page_bits();
  std::vector<bool> is_named(rows.pages().size() << bits);
  for (const auto slot : std::span(rows.column(0), rows.entry_count())) is_named[slot] = true;

  Memo& memo = memos_[links_.readers()->env().index_of(block)];
  memo.segments = segments_of(rows);
  std::vector<Transfer> transfers;
  Index full_pages = 0; // that end just before this one
  for (Index page = 0; page < std::ssize(rows.pages()); ++page) {
    if (is_held(rows.pages()[page] << bits)) {
      if (page == 0 || rows.pages()[page] != rows.pages()[page - 1] + 1) full_pages = 0;
      Index named = 0;
      for (Index slot = page << bits; slot < (page + 1) << bits; ++slot) {
        named += is_named[slot];
        if (is_named[slot] && full_pages < 2) memo.isolated.push_back(slot);
      }
      full_pages = 2 * named > Index{1} << bits ? full_pages + 1 : 0;
      continue;
    }
    for (Index slot = page << bits; slot < (page + 1) << bits; ++slot, ++memo.foreign_length) {
      if (!is_named[slot]) continue;
      const Id address = rows.address_of(PackedRows::Slot(slot));
      if (address < 0) {
        memo.outside.emplace_back(address, memo.foreign_length);
        continue;
      }
      const Block& source = links_.holder(address);
      if (transfers.empty() || transfers.back().source != source.id)
        transfers.push_back(Transfer::list(source.id, {}, 0));
      transfers.back().picks.push_back(address - source.box.lo.x);
      transfers.back().places.push_back(memo.foreign_length);
    }
  }
  return transfers;
}

void PagedReads::gather(const Block& block, const Read& read, dsl::Port& port) const {
  thread_local std::deque<Pages> of_ports;
  if (of_ports.size() <= read.port) of_ports.resize(read.port + 1);
  Pages& pages = of_ports[read.port];
  const PackedRows rows = links_.rows(block);
  const Memo& memo = memos_[links_.readers()->env().index_of(block)];
  pages.first_column_ = rows.column(0);
  pages.size_ = rows.size();
  pages.arity_ = links_.arity();
  pages.page_bits_ = rows.page_bits();
  pages.isolated_ = memo.isolated;
  pages.segments_ = memo.segments.data();

  const Index lined_up = Index{2} * pages.inside();
  port.in = buffer(read, lined_up + memo.foreign_length);
  port.table = &pages;
  pages.lined_up_ = port.in.origin;
  pages.element_size_ = read.store.element_size();
  Window brought = port.in.from({lined_up, 0, 0});
  plan_.gather(block, read.store, brought);
  for (const auto& [address, place] : memo.outside)
    read_outside(read.store, address, brought.from({place, 0, 0}));

  pages.origins_.clear();
  pages.first_outside_slot_ = 0;
  const Index page_length = Index{1} << rows.page_bits();
  Stretch source;
  Window held; // null unless this task has the source
  for (const Id page : rows.pages()) {
    const Id address = page << rows.page_bits();
    if (address >= 0) pages.first_outside_slot_ += page_length;
    if (address >= 0 && !source.contains(address)) {
      const Block& holder = links_.holder(address);
      source = positions_of(holder);
      held = holder.is_valid() ? read.store.current(holder) : Window{};
    }
    const std::byte* const first =
        address >= 0 && held.origin
            ? held.at({address - source.begin, 0, 0})
            : std::exchange(brought, brought.from({page_length, 0, 0})).origin;
    const std::size_t first_slot = pages.origins_.size() * page_length;
    pages.origins_.push_back(std::uintptr_t(first) - first_slot * pages.element_size_);
  }
}

} // namespace hpcweave::usgrid::detail
