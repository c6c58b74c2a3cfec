/// The rows of one block, as a Store holds them. This part is pure.
///
/// They start with their number and their arity. *Plain* rows go on with their starts, if their
/// lengths vary, and their addresses. *Paged* rows all have one length and take half the room: they
/// list the pages of addresses that they name, and then a slot of 16 bits for each entry, column by
/// column. A slot is the page's place in that list, followed by the low bits of the address.
#pragma once

#include <hpcweave/usgrid/detail/resolution.hpp>

namespace hpcweave::usgrid::detail {

class PackedRows {
public:
  using Slot = std::uint16_t;
  static constexpr Index most_paged_entries = Index{1} << 16;

  static std::vector<Id> plain(const Rows& rows);
  /// A page is no longer than `block_length`, a power of two, and so lies within one block.
  static std::vector<Id> paged(const Rows& rows, Id block_length);
  /// Changes entry `k` of a row, unless that would take another page.
  static bool set(Id* words, Id row, Id k, Id address);

  explicit PackedRows(const Id* words) : words_(words) {}

  bool is_paged() const { return words_[0] < 0; }
  Id size() const { return is_paged() ? ~words_[0] : words_[0]; }
  RowStarts starts() const {
    return arity() == varying ? RowStarts{body(), 0} : RowStarts{nullptr, arity()};
  }
  Id entry_count() const { return starts()[size()]; }
  /// The word after the last.
  const Id* end() const;
  /// With addresses, which may be unpacked into `room`.
  BlockRows view(std::vector<Id>& room) const;

  // Of paged rows.

  /// A page has `1 << page_bits()` addresses.
  int page_bits() const { return body()[0]; }
  /// Each page's addresses, less their low bits. Those outside the set come last.
  std::span<const Id> pages() const { return {body() + 2, std::size_t(body()[1])}; }
  /// Entry `k` of each row.
  const Slot* column(Id k) const {
    return reinterpret_cast<const Slot*>(std::to_address(pages().end())) + Index{k} * size();
  }
  Id address_of(Slot slot) const {
    return pages()[slot >> page_bits()] << page_bits() | (slot & ((1 << page_bits()) - 1));
  }

private:
  static constexpr Id varying = -1;

  Id arity() const { return words_[1]; }
  const Id* body() const { return words_ + 2; }
  const Id* addresses() const { return arity() == varying ? body() + size() + 1 : body(); }

  const Id* words_;
};

/// The rows of consecutive blocks.
Rows unpack_rows(std::span<const Id> words);

} // namespace hpcweave::usgrid::detail
