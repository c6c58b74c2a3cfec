/// The arguments of a kernel that are reductions; see sweep.hpp.
#pragma once

#include <hpcweave/dsl/bins.hpp>
#include <hpcweave/lanes.hpp>
#include <hpcweave/usgrid/detail/sweep.hpp>

#include <utility>

namespace hpcweave::usgrid::detail {

/// A Sum, Min or Max. An element's lane follows from its place in the block alone. Its
/// number breaks ties.
template <LaneReduction R> class Reduced : public Argument {
  static constexpr Id width = 128;

public:
  using Parameter = typename Lanes<R>::AnyLane;

  Reduced(R& reduction, const Elements& set) : reduction_(reduction), set_(set) {}

  void declare(Declaration& kernel) const { kernel.add(&reduction_); }

  struct View : PlainView {
    typename Lanes<R>::View lanes;
    const Id* numbers;
    Index row;

    template <Form> Parameter at(Index i) const {
      return lanes.at_any(i - row * width, numbers[i]);
    }
  };

  struct LaneRows : Cursor {
    Lanes<R> lanes;
    std::span<const Id> numbers;
    Id row = 0;

    HPCWEAVE_PARALLEL_SAFE Id seek(Id element) {
      row = element / width;
      return (row + 1) * width;
    }
    View view() { return {{}, lanes.view(), numbers.data(), row}; }
    void close() {
      lanes.flush([](Index /*lane*/, Index number) { return Address{number, 0, 0}; });
    }
  };

  HPCWEAVE_PARALLEL_SAFE LaneRows open(const Piece& piece, std::size_t /*port*/) const {
    return {{}, Lanes<R>(reduction_, width), set_.numbers(*piece.block)};
  }

private:
  friend struct dsl::Single<Reduced>;

  R& reduction_;
  const Elements& set_;
};

/// An array of reductions.
template <class R> class ReducedArray : public Argument {
public:
  using Parameter = dsl::Bins<R>;

  ReducedArray(dsl::BoundArray<R> array, const Elements& set)
      : array_(std::move(array)), set_(set) {}

  void declare(Declaration& kernel) const { array_.declare(kernel); }
  std::uint64_t digest() const { return array_.digest(); }

  struct Noted : Holder {
    dsl::Tally<R> tally;
    Index place;
    dsl::Entry<R> entry;

    Parameter parameter() { return Parameter{entry}; }
    ~Noted() { tally.put(place, entry); }
  };
  struct View : PlainView {
    dsl::Tally<R> tally;
    const Id* numbers;
    Index first;

    template <Form> Noted at(Index i) const {
      return {{}, tally, i - first, tally.entry({numbers[i], 0, 0})};
    }
  };
  struct Batches : Cursor {
    View current;
    Index count = 0;

    HPCWEAVE_PARALLEL_SAFE Id seek(Id element) {
      if (count == dsl::Table::batch_size) current.tally.add_batch(std::exchange(count, 0));
      current.first = element - count;
      return Id(current.first + dsl::Table::batch_size);
    }
    View view() const { return current; }
    HPCWEAVE_PARALLEL_SAFE void leave(Id end) { count = end - current.first; }
    void close() const { current.tally.add_batch(count), current.tally.close(); }
  };

  HPCWEAVE_PARALLEL_SAFE Batches open(const Piece& piece, std::size_t /*port*/) const {
    return {{}, {{}, array_.tally(piece.is_trial), set_.numbers(*piece.block).data(), 0}};
  }

private:
  friend struct dsl::Single<ReducedArray>;

  dsl::BoundArray<R> array_;
  const Elements& set_;
};

} // namespace hpcweave::usgrid::detail
