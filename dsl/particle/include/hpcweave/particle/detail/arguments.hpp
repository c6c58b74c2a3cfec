/// The kinds of argument that a kernel takes.
///
/// Each argument opens a cursor on a block; see dsl/bind.hpp. For each particle, a
/// loop has the cursor `take` a value, hands the kernel that value's `parameter`, and then has the
/// cursor `put` it back. Values are plain numbers, so they can live in vector lanes meanwhile.
#pragma once

#include <hpcweave/dsl/bind.hpp>
#include <hpcweave/dsl/bins.hpp>
#include <hpcweave/dsl/segments.hpp>
#include <hpcweave/lanes.hpp>
#include <hpcweave/particle/detail/engine.hpp>

namespace hpcweave::particle::detail {

using dsl::Declaration, dsl::Piece;

template <class T> T& as_lvalue(T&& value) { return static_cast<T&>(value); }

/// An argument whose cursors are of that type.
template <class Cursor> struct ArgumentOf : dsl::Argument {
  using Parameter = decltype(Cursor::parameter(as_lvalue(std::declval<const Cursor&>().take(0))))&;
};

template <class T> struct ReadCursor {
  const T* values;

  T take(Slot slot) const { return values[slot]; }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the loop passes its own local.
  static const T& parameter(const T& value) { return value; }
  void put(Slot, const T&) {}
  void finish() {}
};

template <class T> struct Read : ArgumentOf<ReadCursor<T>> {
  static constexpr std::size_t access_count = 1;

  explicit Read(Column& column) : column(column) {}
  void declare(Declaration& kernel) const { kernel.add({&column.store, dsl::Use::read_first}); }
  ReadCursor<T> open(const Piece& piece, std::size_t port) const { return {piece.in<T>(port)}; }

  Column& column;
};

template <class T, bool FromZero> struct WriteCursor {
  T* values;

  T take(Slot slot) const { return FromZero ? T{} : values[slot]; }
  static T& parameter(T& value) { return value; }
  void put(Slot slot, const T& value) { values[slot] = value; }
  void finish() {}
};

template <class T, bool FromZero> struct Write : ArgumentOf<WriteCursor<T, FromZero>> {
  static constexpr std::size_t access_count = 1;
  static constexpr bool is_written = true;

  Write(Engine& engine, Column& column) : engine(engine), column(column) {}
  void declare(Declaration& kernel) const { engine.declare_write(kernel, column); }
  WriteCursor<T, FromZero> open(const Piece& piece, std::size_t port) const {
    return {piece.out<T>(port)};
  }

  Engine& engine;
  Column& column;
};

/// A Sum of integers.
template <class T> struct CountCursor {
  Sum<T>* total;
  std::uint64_t sum = 0;

  std::uint64_t take(Slot) const { return 0; }
  static auto parameter(std::uint64_t& value) { return typename Lanes<Sum<T>>::Lane(&value); }
  void put(Slot, std::uint64_t value) { sum += value; }
  void finish() { total->contribute(sum); }
};

/// A Sum of floating-point numbers. A block's particles are one row of segments.
template <class T> struct SumCursor {
  std::unique_ptr<dsl::RowSums> sums;
  double* terms = sums->terms();

  double take(Slot) const { return 0; }
  static auto parameter(double& value) { return typename Lanes<Sum<T>>::Lane(&value); }
  void put(Slot slot, double value) { terms[slot] += value; }
  void finish() { sums->add_row(), sums->flush(); }
};

/// The best of one particle's terms.
template <class T> struct Offered {
  T best;
  T any; ///< 1 once there is a term; of the same type, so that both fill vectors alike
};

template <class T, int Sign> struct ExtremeCursor {
  using Best = hpcweave::detail::Extreme<T, Sign>;

  /// What a kernel gets for a Min or a Max.
  class Offers {
  public:
    explicit Offers(Offered<T>* offered) : offered_(offered) {}
    HPCWEAVE_PARALLEL_SAFE void offer(T term) const {
      offered_->best = Best::beats(term, offered_->best) ? term : offered_->best;
      offered_->any = 1;
    }

  private:
    Offered<T>* offered_;
  };

  hpcweave::detail::Extremum<T, Sign>* result;
  const Id* ids;
  Best best = {};

  Offered<T> take(Slot) const { return {Best::worst(), 0}; }
  static Offers parameter(Offered<T>& value) { return Offers(&value); }
  void put(Slot slot, Offered<T> value) {
    if (value.any != 0) best.add({value.best, {ids[slot], 0, 0}});
  }
  void finish() { result->contribute(best); }
};

template <std::integral T> CountCursor<T> cursor_of(Sum<T>& total, std::span<const Id> /*ids*/) {
  return {&total};
}
template <std::floating_point T>
HPCWEAVE_PARALLEL_SAFE SumCursor<T> cursor_of(Sum<T>& total, std::span<const Id> ids) {
  return {std::make_unique<dsl::RowSums>(total, std::ssize(ids))};
}
template <class T, int Sign>
ExtremeCursor<T, Sign> cursor_of(hpcweave::detail::Extremum<T, Sign>& result,
                                 std::span<const Id> ids) {
  return {&result, ids.data()};
}

template <class R> struct Reduce : ArgumentOf<decltype(detail::cursor_of(std::declval<R&>(), {}))> {
  Reduce(const Engine& engine, R& reduction) : ids(engine.storage.id.store), reduction(reduction) {}
  void declare(Declaration& kernel) const { kernel.add(&reduction); }
  auto open(const Piece& piece, std::size_t /*port*/) const {
    return detail::cursor_of(reduction,
                             {ids.current(*piece.block).as<Id>(), std::size_t(piece.box.hi.x)});
  }

  const Store& ids;
  R& reduction;
};

template <class R> struct ArrayCursor {
  dsl::Tally<R> tally;
  const Id* ids;
  Index count = 0;

  dsl::Entry<R> take(Slot slot) const { return tally.entry({ids[slot], 0, 0}); }
  static dsl::Bins<R> parameter(dsl::Entry<R>& entry) { return dsl::Bins<R>(entry); }
  void put(Slot, const dsl::Entry<R>& entry) { tally.put(reserve(1), entry); }
  void finish() { tally.add_batch(count), tally.close(); }

  /// The first of so many places in the batch.
  Index reserve(Index places) {
    if (count + places > dsl::Table::batch_size) [[unlikely]]
      tally.add_batch(std::exchange(count, 0));
    return std::exchange(count, count + places);
  }
};

/// An array of reductions.
template <class R> struct ReduceArray : ArgumentOf<ArrayCursor<R>> {
  ReduceArray(const Engine& engine, dsl::BoundArray<R> array)
      : ids(engine.storage.id.store), array(std::move(array)) {}
  void declare(Declaration& kernel) const { array.declare(kernel); }
  std::uint64_t digest() const { return array.digest(); }
  ArrayCursor<R> open(const Piece& piece, std::size_t /*port*/) const {
    return {array.tally(piece.is_trial), ids.current(*piece.block).as<Id>()};
  }

  const Store& ids;
  dsl::BoundArray<R> array;
};

} // namespace hpcweave::particle::detail
