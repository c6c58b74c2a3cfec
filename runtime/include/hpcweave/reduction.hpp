/// Reductions over a kernel, with the same bits on any number of tasks.
///
///   Sum<double> total;
///   for_each(grid.cells(), u, total, [](auto u, auto total) { total += u(0, 0); });
///   print(total.value());
///
/// Each kernel that is given a reduction starts it afresh. Floating-point terms add in an order
/// that the DSL fixes (see dsl/segments.hpp and lanes.hpp), and those sums then combine exactly. A
/// kernel may also be given an array of reductions; see dsl/bins.hpp.
#pragma once

#include <hpcweave/detail/exact_sum.hpp>
#include <hpcweave/dsl/bytes.hpp>
#include <hpcweave/geometry.hpp>
#include <hpcweave/parallel_safe.hpp>

#include <limits>
#include <type_traits>

namespace hpcweave {

/// What steps and aspects need of a reduction.
class Reduction {
public:
  virtual ~Reduction() = default;

  virtual void clear() = 0;
  /// This task's contributions so far, in as many bytes on every task.
  virtual std::span<std::byte> partial() = 0;
  /// Folds one partial into another; neither need be aligned. Associative and commutative.
  virtual void merge(std::byte* into, const std::byte* from) const = 0;
  /// Once partials are merged: whether there is now another `partial`, to be merged likewise.
  virtual bool next_round() { return false; }
  /// Once all are: items of any size that every task needs from every other, if there
  /// are any. An aspect replaces them with all tasks' items, joined.
  virtual Bytes* items() { return nullptr; }
  /// Turns the merged partial into the result.
  virtual void finish() = 0;

  /// The result, for a checkpoint to keep and give back.
  virtual Bytes save() const = 0;
  virtual void load(ByteView result) = 0;
  /// Whether `other` starts among the reductions that this one stands for.
  virtual bool covers(const Reduction& /*other*/) const { return false; }

protected:
  /// Guards contributions, which come once per block, for as long as it lives.
  struct Lock {
    HPCWEAVE_PARALLEL_SAFE Lock();
    HPCWEAVE_PARALLEL_SAFE ~Lock();
    Lock(const Lock&) = delete;
  };
};

namespace detail {

template <class Partial> void merge_partials(std::byte* into, const std::byte* from) {
  Partial sum, other;
  std::memcpy(static_cast<void*>(&sum), into, sizeof sum);
  std::memcpy(static_cast<void*>(&other), from, sizeof other);
  sum.add(other);
  std::memcpy(into, &sum, sizeof sum);
}

} // namespace detail

/// A reduction made from a trivially copyable `Partial` with the members `add(const Partial&)`,
/// which must be exact, and `value()`. A default-constructed one is the identity.
template <class Partial> class BasicReduction : public Reduction {
public:
  using Result = decltype(Partial().value());

  /// From any thread, in any order.
  template <class Term> HPCWEAVE_PARALLEL_SAFE void contribute(const Term& term) {
    const Lock lock;
    partial_.add(term);
  }
  const Result& result() const { return result_; }

  void clear() override { partial_ = {}; }
  std::span<std::byte> partial() override {
    return std::as_writable_bytes(std::span(&partial_, 1));
  }
  void merge(std::byte* into, const std::byte* from) const override {
    detail::merge_partials<Partial>(into, from);
  }
  void finish() override { result_ = partial_.value(); }
  Bytes save() const override {
    Bytes bytes;
    ByteWriter(bytes).value(result_);
    return bytes;
  }
  void load(ByteView result) override { result_ = ByteReader(result).value<Result>(); }

private:
  Partial partial_;
  Result result_ = Partial().value();
};

namespace detail {

struct WrappingSum {
  std::uint64_t sum = 0;

  void add(std::uint64_t term) { sum += term; }
  void add(const WrappingSum& other) { sum += other.sum; }
  std::uint64_t value() const { return sum; }
};

/// The least (`Sign` = -1) or greatest value. NaN beats all, and the first location breaks ties.
template <class T, int Sign> struct Extreme {
  static constexpr Address nowhere = Box::everything().hi;
  static constexpr T worst() {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::has_infinity) return -Sign * Limits::infinity();
    return Sign < 0 ? Limits::max() : Limits::lowest();
  }
  // NOLINTNEXTLINE(misc-redundant-expression): b == b is the test for NaN that vectorises.
  static bool beats(T a, T b) { return (Sign < 0 ? !(a >= b) : !(a <= b)) & (b == b); }

  T best = worst();
  Address location = nowhere;

  void add(const Extreme& other) {
    if (beats(other.best, best) || (!beats(best, other.best) && other.location < location))
      *this = other;
  }
  Extreme value() const { return *this; }
};

template <class T, int Sign> class Extremum : public BasicReduction<Extreme<T, Sign>> {
  static_assert(std::is_arithmetic_v<T>, "Min and Max take a number type");

public:
  /// NaN if any term was NaN; infinite, or the integer type's limit, if there was no term.
  T value() const { return this->result().best; }
  /// Whether there was a term.
  bool found() const { return this->result().location != Extreme<T, Sign>::nowhere; }
  /// The first cell with that value; for an element of a mesh or a particle, its number is `x`.
  Address location() const { return this->result().location; }
};

} // namespace detail

/// In a kernel: `total += term`. Floating-point terms add as doubles; integers wrap at 64 bits.
template <class T = double>
class Sum
    : public BasicReduction<
          std::conditional_t<std::is_floating_point_v<T>, detail::ExactSum, detail::WrappingSum>> {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "Sum takes a number type");

public:
  T value() const { return static_cast<T>(this->result()); }
};

/// In a kernel: `least.offer(term)`.
template <class T = double> class Min : public detail::Extremum<T, -1> {};
/// In a kernel: `greatest.offer(term)`.
template <class T = double> class Max : public detail::Extremum<T, 1> {};

} // namespace hpcweave
