/// What a kernel gets for a row of a map. An index that is not in the row is an error.
#pragma once

#include <hpcweave/store.hpp>
#include <hpcweave/usgrid/detail/resolution.hpp>

namespace hpcweave::usgrid {
namespace detail {

/// A field that a step reaches through a map, for messages.
struct Reading {
  const Store* store = nullptr;
  const Step* step = nullptr;

  [[noreturn]] HPCWEAVE_PARALLEL_SAFE void refuse_outside() const;
  [[noreturn]] HPCWEAVE_PARALLEL_SAFE void refuse_index(Index k, Index size) const;
  Error index_error(Index k, Index size) const;

  /// In the caller's own type, so that the test folds into that of its loop.
  template <class Integer> void check_index(Integer k, Integer size) const {
    if (k < 0 || k >= size) [[unlikely]]
      refuse_index(k, size);
  }
};

/// The values that one block has gathered: those of the set, and then those outside it.
template <class T> struct Slots {
  const T* values;
  Id inside;
  Id last_readable; ///< comes before the outside slots if the field has no values for them
  const Reading* reading;

  const T& operator[](Id slot) const {
    if (slot > last_readable) [[unlikely]]
      reading->refuse_outside();
    return values[slot];
  }
  /// For the row `shift` rows into a run. No run leads outside, so the check compiles to nothing.
  Slots in_run(Index shift) const { return {values + shift, inside, max_id, reading}; }
};

/// Lets a range-for walk a view that has `unchecked`.
template <class View> struct IndexIterator {
  View view;
  int k;

  decltype(auto) operator*() const { return view.unchecked(k); }
  void operator++() { ++k; }
  bool operator==(const IndexIterator& other) const { return k == other.k; }
};

} // namespace detail

/// A value for each entry in one row of a map.
template <class T> class RowOf : public std::span<T> {
public:
  RowOf(std::span<T> values, const detail::Reading* reading)
      : std::span<T>(values), reading_(reading) {}
  operator RowOf<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {*this, reading_};
  }

  T& operator[](Index k) const {
    reading_->check_index(k, Index(this->size()));
    return this->data()[k];
  }

private:
  const detail::Reading* reading_;
};

/// The values of the elements in one row of a map.
template <class T> class Around {
public:
  Around(const detail::Slots<T>& slots, std::span<const Id> row) : slots_(slots), row_(row) {}

  int size() const { return int(row_.size()); }
  /// Throws if entry `k` is outside and the field has no outside values.
  const T& operator[](int k) const {
    slots_.reading->check_index(k, size());
    return unchecked(k);
  }
  /// Whether entry `k` leads out of the set.
  bool is_outside(int k) const {
    slots_.reading->check_index(k, size());
    return row_[k] >= slots_.inside;
  }

  detail::IndexIterator<Around> begin() const { return {*this, 0}; }
  detail::IndexIterator<Around> end() const { return {*this, size()}; }

private:
  friend struct detail::IndexIterator<Around>;
  const T& unchecked(int k) const { return slots_[row_[k]]; }

  detail::Slots<T> slots_;
  std::span<const Id> row_;
};

/// For each entry in one row of the first map, the values in that element's row of the second.
/// Beyond an outside entry lies a row of that same entry, or an empty one if rows vary in length.
template <class T> class TwoHops {
public:
  TwoHops(const detail::Slots<T>& slots, const Id* entries, detail::RowStarts starts,
          detail::Stretch rows)
      : slots_(slots), entries_(entries), starts_(starts), rows_(rows) {}

  int size() const { return rows_.size(); }
  Around<T> operator[](int k) const {
    slots_.reading->check_index(k, size());
    return unchecked(k);
  }

  detail::IndexIterator<TwoHops> begin() const { return {*this, 0}; }
  detail::IndexIterator<TwoHops> end() const { return {*this, size()}; }

private:
  friend struct detail::IndexIterator<TwoHops>;
  Around<T> unchecked(int k) const {
    const Id row = rows_.begin + k;
    return {slots_, {entries_ + starts_[row], entries_ + starts_[row + 1]}};
  }

  detail::Slots<T> slots_;
  const Id* entries_;
  detail::RowStarts starts_;
  detail::Stretch rows_;
};

} // namespace hpcweave::usgrid
