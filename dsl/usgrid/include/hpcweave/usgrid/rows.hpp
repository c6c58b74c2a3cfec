/// Connectivity as plain arrays: the form in which maps are given to the DSL and read back.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace hpcweave::usgrid {

/// The number of an element in its set, from 0.
using Id = std::int32_t;

/// The entry that leads out of a set, to a field's outside value number `k`.
constexpr Id outside(Id k = 0) { return -1 - k; }

/// A list of rows of indices. Rows of one length need no storage for where each starts.
class Rows {
public:
  Rows() = default;
  /// `entries`, cut into rows of `arity`.
  Rows(Id arity, std::vector<Id> entries);
  /// Compressed rows: row `i` runs from `starts[i]` up to `starts[i + 1]`.
  Rows(std::vector<Id> starts, std::vector<Id> entries);
  /// `size` rows of `arity` entries that are all `outside()`, to be filled in any order.
  static Rows blank(Id size, Id arity);

  void push_back(std::span<const Id> row);
  void push_back(std::initializer_list<Id> row) { push_back({row.begin(), row.size()}); }

  Id size() const { return size_; }
  /// Whether all rows have one length, which is then `arity()`; otherwise that is 0.
  bool is_uniform() const { return starts_.empty(); }
  Id arity() const { return arity_; }
  /// Where row `i` starts among `entries()`. `i` may be `size()`.
  Id start(Id i) const { return is_uniform() ? i * arity_ : starts_[i]; }

  std::span<const Id> operator[](Id i) const {
    return {entries_.data() + start(i), entries_.data() + start(i + 1)};
  }
  std::span<Id> operator[](Id i) {
    return {entries_.data() + start(i), entries_.data() + start(i + 1)};
  }
  std::span<const Id> entries() const { return entries_; }
  std::span<Id> entries() { return entries_; }

  bool operator==(const Rows&) const = default;

  // For hpcweave's own use.

  std::vector<Id> release() && { return std::move(entries_); }
  /// The rows that `numbers` names, in that order.
  Rows select(std::span<const Id> numbers) const;

private:
  Id size_ = 0;
  Id arity_ = 0;
  std::vector<Id> starts_;
  std::vector<Id> entries_;
};

namespace detail {

/// The most elements that a set, and the most entries that a map, may have.
inline constexpr Id max_id = std::numeric_limits<Id>::max();

/// For each of `columns` indices, the rows that name it, in ascending order and once for each time
/// that they do. Outside entries are left out.
Rows transposed(const Rows& rows, Id columns);

} // namespace detail
} // namespace hpcweave::usgrid
