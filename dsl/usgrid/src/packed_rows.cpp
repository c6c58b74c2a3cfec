#include <hpcweave/usgrid/detail/packed_rows.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace hpcweave::usgrid::detail {
namespace {

using Slot = PackedRows::Slot;

/// Nearby rows name the same few pages, so a small table of recent ones spares most of the work.
constexpr std::size_t recent_pages = 256;

/// Sorts the pages outside the set last.
unsigned rank_key(Id page) { return unsigned(page); }

std::vector<Id> pages_of(std::span<const Id> addresses, int bits) {
  std::vector<Id> pages, recent(recent_pages, max_id);
  for (const Id address : addresses)
    if (const Id page = address >> bits;
        std::exchange(recent[rank_key(page) % recent_pages], page) != page)
      pages.push_back(page);
  std::ranges::sort(pages, {}, rank_key);
  pages.erase(std::unique(pages.begin(), pages.end()), pages.end());
  return pages;
}

/// Where `page` is among `pages`, or would be.
Id place_of(Id page, std::span<const Id> pages) {
  return Id(std::ranges::lower_bound(pages, rank_key(page), {}, rank_key) - pages.begin());
}

Slot slot_of(Id address, Id place, int bits) {
  return Slot(place << bits | (address & ((1 << bits) - 1)));
}

} // namespace

std::vector<Id> PackedRows::plain(const Rows& rows) {
  std::vector<Id> words{rows.size(), rows.is_uniform() ? rows.arity() : varying};
  for (Id row = 0; !rows.is_uniform() && row <= rows.size(); ++row)
    words.push_back(rows.start(row));
  words.insert(words.end(), rows.entries().begin(), rows.entries().end());
  return words;
}

std::vector<Id> PackedRows::paged(const Rows& rows, Id block_length) {
  // Scattered addresses need shorter pages, and at worst one each.
  int bits = std::min(6, std::countr_zero(unsigned(block_length)));
  std::vector<Id> pages = pages_of(rows.entries(), bits);
  while (std::ssize(pages) << bits > most_paged_entries) {
    bits /= 3;
    pages = pages_of(rows.entries(), bits);
  }

  std::vector<Slot> slots(rows.entries().size());
  std::vector<Id> recent(recent_pages);
  for (Id row = 0; row < rows.size(); ++row)
    for (Id k = 0; k < rows.arity(); ++k) {
      const Id address = rows[row][k], page = address >> bits;
      Id& place = recent[rank_key(page) % recent_pages];
      if (pages[place] != page) place = place_of(page, pages);
      slots[Index{k} * rows.size() + row] = slot_of(address, place, bits);
    }

  std::vector<Id> words{~rows.size(), rows.arity(), bits, Id(pages.size())};
  words.insert(words.end(), pages.begin(), pages.end());
  const std::size_t first_slot = words.size();
  words.resize(first_slot + (slots.size() + 1) / 2);
  std::ranges::copy(std::as_bytes(std::span(slots)),
                    std::as_writable_bytes(std::span(words).subspan(first_slot)).begin());
  return words;
}

bool PackedRows::set(Id* words, Id row, Id k, Id address) {
  const PackedRows rows(words);
  if (!rows.is_paged()) {
    words[rows.addresses() - words + rows.starts()[row] + k] = address;
    return true;
  }
  const Id page = address >> rows.page_bits(), place = place_of(page, rows.pages());
  if (place == std::ssize(rows.pages()) || rows.pages()[place] != page) return false;
  const_cast<Slot*>(rows.column(k))[row] = slot_of(address, place, rows.page_bits());
  return true;
}

const Id* PackedRows::end() const {
  return is_paged() ? std::to_address(pages().end()) + (entry_count() + 1) / 2
                    : addresses() + entry_count();
}

BlockRows PackedRows::view(std::vector<Id>& room) const {
  if (!is_paged()) return {size(), starts(), {addresses(), std::size_t(entry_count())}};
  room.resize(entry_count());
  for (Id k = 0; k < arity(); ++k)
    for (Id row = 0; row < size(); ++row) room[row * arity() + k] = address_of(column(k)[row]);
  return {size(), starts(), room};
}

Rows unpack_rows(std::span<const Id> words) {
  std::vector<Id> starts{0}, entries, room;
  entries.reserve(words.size());
  for (const Id* next = words.data(); next != std::to_address(words.end());) {
    const BlockRows rows = PackedRows(next).view(room);
    for (Id row = 1; row <= rows.size; ++row)
      starts.push_back(Id(entries.size()) + rows.starts[row]);
    entries.insert(entries.end(), rows.addresses.begin(), rows.addresses.end());
    next = PackedRows(next).end();
  }
  return {std::move(starts), std::move(entries)};
}

} // namespace hpcweave::usgrid::detail
