#include <hpcweave/dsl/store_memory.hpp>
#include <hpcweave/layer/mirror.hpp>
#include <hpcweave/layer/routes.hpp>

namespace hpcweave {
namespace {

/// Unlike a maximum, this vectorises on any processor.
bool are_below(std::span<const std::uint32_t> picks, Index limit) {
  if (limit > Index{UINT32_MAX}) return true;
  std::uint32_t beyond = 0;
  for (const std::uint32_t pick : picks) beyond |= std::uint32_t{pick >= std::uint32_t(limit)};
  return beyond == 0;
}

} // namespace

Box source_elements(const Transfer& transfer, const detail::StoreMemory& store) {
  const Box local{{}, store.elements(store.partition().block(transfer.source)).shape()};
  if (transfer.picks.empty() ? !local.contains(transfer.from)
                             : !are_below(transfer.picks, local.volume()))
    throw Error("a plan reads beyond the ", local.volume(), " elements of '", store.name(),
                "' in block ", transfer.source);
  return local;
}

} // namespace hpcweave

namespace hpcweave::detail {
namespace {

template <std::size_t Size, class From, class To>
void copy_each(std::size_t count, std::size_t size, From from, To to) {
  for (std::size_t i = 0; i < count; ++i) std::memcpy(to(i), from(i), Size ? Size : size);
}

/// Copies `count` elements, the i-th from `from(i)` to `to(i)`.
template <class From, class To>
void copy_each(std::size_t count, std::size_t size, From from, To to) {
  switch (size) {
  case 4: return copy_each<4>(count, size, from, to);
  case 8: return copy_each<8>(count, size, from, to);
  case 16: return copy_each<16>(count, size, from, to);
  case 24: return copy_each<24>(count, size, from, to);
  case 32: return copy_each<32>(count, size, from, to);
  default: return copy_each<0>(count, size, from, to);
  }
}

/// Lands the picks of `transfer`, of which `from(i)` points to the i-th.
template <class From>
void place(const Transfer& transfer, std::size_t size, From from, Window to, bool packed) {
  const std::uint32_t* places = transfer.places.data();
  const std::size_t count = transfer.picks.size();
  if (packed || transfer.places.empty())
    copy_each(count, size, from, [=](std::size_t i) { return to.origin + i * to.stride.x; });
  else
    copy_each(count, size, from,
              [=](std::size_t i) { return to.origin + places[i] * to.stride.x; });
}

/// Copies what `transfer` selects from an owned block to `to`, where its first element lands.
/// Picks land in one piece, whatever the Store's format.
void extract(const Transfer& transfer, const StoreMemory& store, Window to, bool packed) {
  const Box local = source_elements(transfer, store);
  const Window from = store.current(store.partition().block(transfer.source));
  const std::size_t size = store.element_size();
  const std::uint32_t* picks = transfer.picks.data();

  if (transfer.picks.empty())
    copy(from.from(transfer.from.lo), to, transfer.from.shape(), size);
  else if (from.word_stride != 0)
    for (std::size_t i = 0; i < transfer.picks.size(); ++i)
      read_element(from.from(local.address_at(picks[i])),
                   to.at({packed || transfer.places.empty() ? Index(i) : transfer.places[i]}),
                   size);
  else if (local.volume() == local.hi.x)
    place(transfer, size, [=](std::size_t i) { return from.origin + picks[i] * size; }, to, packed);
  else
    place(
        transfer, size, [=](std::size_t i) { return from.at(local.address_at(picks[i])); }, to,
        packed);
}

/// One more than the greatest x at which `transfer` lands.
Index end_of(const Transfer& transfer) {
  if (transfer.direction.x < 0) return transfer.to.x + 1;
  if (!transfer.places.empty()) return transfer.to.x + std::ranges::max(transfer.places) + 1;
  return transfer.to.x + (transfer.picks.empty() ? transfer.from.shape().x : transfer.size());
}

} // namespace

void Routes::reset(const Partition& sources, std::size_t count) {
  static std::uint64_t last_edition = 0;
  edition_ = ++last_edition;
  sources_ = &sources;
  lists_.assign(count, {});
  incoming_.clear();
  outgoing_.clear();
}

void Routes::set(std::size_t list, std::vector<Transfer> transfers) {
  std::erase_if(transfers, [](const Transfer& transfer) { return transfer.size() == 0; });
  lists_[list].remote = std::ranges::any_of(transfers, [&](const Transfer& transfer) {
    return !sources_->block(transfer.source).is_valid();
  });
  lists_[list].length = 0;
  for (const Transfer& transfer : transfers)
    lists_[list].length = std::max(lists_[list].length, end_of(transfer));
  lists_[list].transfers = std::move(transfers);
}

std::vector<Routes::Link> Routes::requests() {
  std::vector<Link> asked;
  for (List& list : lists_) {
    if (!list.remote) continue;
    list.slots.clear();
    for (const Transfer& transfer : list.transfers) {
      Slot& slot = list.slots.emplace_back();
      const Block& source = sources_->block(transfer.source);
      if (source.is_valid()) continue;
      slot.link = std::ranges::find(asked, source.dm_tid, &Link::task) - asked.begin();
      Link& link = slot.link < asked.size() ? asked[slot.link] : asked.emplace_back();
      link.task = source.dm_tid;
      slot.offset = link.elements;
      link.elements += transfer.size();
      link.served.push_back({transfer.source, transfer.from, {}, ones, transfer.picks, {}});
    }
  }
  incoming_.clear();
  for (const Link& link : asked) incoming_.push_back({link.task, link.elements, {}});
  return asked;
}

void Routes::serve(std::vector<Link> requests) { outgoing_ = std::move(requests); }

void Routes::pack(const Link& link, const StoreMemory& store, std::byte* to) {
  if (store.mirror() && store.mirror()->pack(link.served, store, to)) return;
  const std::size_t size = store.element_size();
  for (const Transfer& transfer : link.served) {
    extract(transfer, store, Window::dense(to, size, transfer.from.shape()), true);
    to += transfer.size() * size;
  }
}

void Routes::gather(std::size_t index, const StoreMemory& store,
                    std::span<std::byte* const> arrived, Window window, Sources which) const {
  const List& list = lists_[index];
  const std::size_t size = store.element_size();
  for (std::size_t i = 0; i < list.transfers.size(); ++i) {
    const Transfer& transfer = list.transfers[i];
    const bool is_local = !list.remote || sources_->block(transfer.source).is_valid();
    if (which == (is_local ? Sources::remote : Sources::local)) continue;
    const Window to = window.from(transfer.to, transfer.direction);
    if (is_local) {
      extract(transfer, store, to, false);
      continue;
    }
    std::byte* values = arrived[list.slots[i].link] + list.slots[i].offset * size;
    if (transfer.picks.empty())
      copy(Window::dense(values, size, transfer.from.shape()), to, transfer.from.shape(), size);
    else
      place(transfer, size, [=](std::size_t k) { return values + k * size; }, to, false);
  }
}

std::vector<Window> Routes::sources(std::size_t index, const StoreMemory& store,
                                    std::span<std::byte* const> arrived) const {
  const List& list = lists_[index];
  const std::size_t size = store.element_size();
  std::vector<Window> windows;
  for (std::size_t i = 0; i < list.transfers.size(); ++i) {
    const Transfer& transfer = list.transfers[i];
    const Block& source = sources_->block(transfer.source);
    windows.push_back(source.is_valid()
                          ? store.current(source).from(transfer.from.lo)
                          : Window::dense(arrived[list.slots[i].link] + list.slots[i].offset * size,
                                          size, transfer.from.shape()));
  }
  return windows;
}

} // namespace hpcweave::detail
