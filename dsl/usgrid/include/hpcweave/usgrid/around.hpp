/// What a kernel gets for a field that it reads through one map, or through two.
#pragma once

#include <hpcweave/usgrid/detail/resolution.hpp>

namespace hpcweave::usgrid {
namespace detail {

/// Lets a range-for walk a view that has `operator[]`.
template <class View> struct IndexIterator {
  View view;
  int k;

  decltype(auto) operator*() const { return view[k]; }
  void operator++() { ++k; }
  bool operator==(const IndexIterator& other) const { return k == other.k; }
};

} // namespace detail

/// The values of the elements in one row of a map.
template <class T> class Around {
public:
  Around(const T* values, std::span<const Id> slots, Id inside)
      : values_(values), slots_(slots), inside_(inside) {}

  int size() const { return int(slots_.size()); }
  const T& operator[](int k) const { return values_[slots_[k]]; }
  /// Whether entry `k` leads out of the set, so that its value is one of the field's outside
  /// values.
  bool is_outside(int k) const { return slots_[k] >= inside_; }

  detail::IndexIterator<Around> begin() const { return {*this, 0}; }
  detail::IndexIterator<Around> end() const { return {*this, size()}; }

private:
  const T* values_;
  std::span<const Id> slots_;
  Id inside_;
};

/// For each entry in one row of the first map, the values in that element's row of the second.
/// Beyond an outside entry lies a row of that same entry, or an empty one if rows vary in length.
template <class T> class TwoHops {
public:
  TwoHops(const T* values, const Id* slots, Id inside, detail::RowStarts starts, Id first, Id size)
      : values_(values), slots_(slots), starts_(starts), inside_(inside), first_(first),
        size_(size) {}

  int size() const { return size_; }
  Around<T> operator[](int k) const {
    return {values_, {slots_ + starts_[first_ + k], slots_ + starts_[first_ + k + 1]}, inside_};
  }

  detail::IndexIterator<TwoHops> begin() const { return {*this, 0}; }
  detail::IndexIterator<TwoHops> end() const { return {*this, size()}; }

private:
  const T* values_;
  const Id* slots_;
  detail::RowStarts starts_;
  Id inside_, first_, size_;
};

} // namespace hpcweave::usgrid
