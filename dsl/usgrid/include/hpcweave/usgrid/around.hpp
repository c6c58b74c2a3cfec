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

/// Whether any code of the program takes a RowOf<T> as a plain span or a pointer.
template <class T> inline bool has_unchecked_rows = false;
/// Naming it sets that before `main`.
template <class T> inline const bool notes_unchecked_rows = (has_unchecked_rows<T> = true);

} // namespace detail

/// A value for each entry in one row of a map. It converts to a std::span.
template <class T> class RowOf {
public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  RowOf(std::span<T> values, const detail::Reading* reading) : values_(values), reading_(reading) {}
  operator RowOf<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {values_, reading_};
  }

  std::size_t size() const { return values_.size(); }
  bool empty() const { return values_.empty(); }
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }
  auto rbegin() const { return values_.rbegin(); }
  auto rend() const { return values_.rend(); }

  T& operator[](Index k) const {
    reading_->check_index(k, Index(size()));
    return values_[k];
  }
  /// The same, in a form whose check a loop over `int` makes needless.
  T& operator[](std::same_as<int> auto k) const {
    reading_->check_index(k, int(size()));
    return values_[k];
  }
  T& front() const { return (*this)[0]; }
  T& back() const { return (*this)[Index(size()) - 1]; }

  /// Every span is made through this. In a program that uses it, rows are fenced; see fence.hpp.
  T* data() const {
    static_cast<void>(&detail::notes_unchecked_rows<T>);
    return values_.data();
  }
  std::span<T> first(std::size_t count) const { return subspan(0, count); }
  std::span<T> last(std::size_t count) const { return subspan(size() - count); }
  std::span<T> subspan(std::size_t start, std::size_t count = std::dynamic_extent) const {
    return std::span<T>(data(), size()).subspan(start, count);
  }

private:
  std::span<T> values_;
  const detail::Reading* reading_;
};

/// An element's matrix, with a row for each entry of one map and a column for each of another.
template <class T> class MatrixOf {
public:
  MatrixOf(T* values, int rows, int columns, const detail::Reading* reading)
      : values_(values), rows_(rows), columns_(columns), reading_(reading) {}

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  RowOf<T> operator[](int i) const {
    reading_->check_index(i, rows_);
    return {{values_ + Index{i} * columns_, std::size_t(columns_)}, reading_};
  }
  T& operator()(int i, int j) const { return (*this)[i][j]; }

private:
  T* values_;
  int rows_, columns_;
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

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<hpcweave::usgrid::RowOf<T>> = true;
