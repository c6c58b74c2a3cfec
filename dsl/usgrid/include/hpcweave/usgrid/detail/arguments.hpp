/// The kinds of argument that a kernel can have, each with its cursor and view (see loop.hpp).
#pragma once

#include <hpcweave/detail/cache.hpp>
#include <hpcweave/dsl/bins.hpp>
#include <hpcweave/lanes.hpp>
#include <hpcweave/usgrid/around.hpp>
#include <hpcweave/usgrid/detail/fence.hpp>
#include <hpcweave/usgrid/detail/loop.hpp>

#include <utility>

namespace hpcweave::usgrid::detail {

using dsl::Declaration, dsl::Piece, dsl::Use;

/// Scalar loops over short rows run too little ahead to hide the wait for memory.
[[gnu::always_inline]] HPCWEAVE_PARALLEL_SAFE inline void prefetch_later_rows(const void* row) {
  constexpr Index distance = 2048, bytes = 2 * hpcweave::detail::cache_line;
  hpcweave::detail::prefetch(static_cast<const char*>(row) + distance, bytes);
}

/// Values that belong to the block itself.
template <class T, Use How> class Own : public Argument {
public:
  static constexpr std::size_t access_count = 1;

  explicit Own(Store& store) : store_(store) {}

  void declare(Declaration& kernel) const { kernel.add({&store_, How}); }

protected:
  static constexpr bool is_read = How == Use::read || How == Use::read_first;
  using Value = std::conditional_t<is_read, const T, T>;

  HPCWEAVE_PARALLEL_SAFE static Value* values(const dsl::Port& port) {
    return (is_read ? port.in : port.out).as<Value>();
  }
  Store& store() const { return store_; }

private:
  Store& store_;
};

/// The element's own value: a copy to read, which a write to the same field leaves alone, or a
/// reference to write.
template <class T, Use How> struct Direct : Own<T, How> {
  using Own<T, How>::Own;
  static constexpr bool is_written = !Direct::is_read;
  using Parameter = std::conditional_t<is_written, T&, T>;

  struct View : Cursor {
    typename Direct::Value* values;

    View view() const { return *this; }
    template <bool> HPCWEAVE_PARALLEL_SAFE Parameter at(Index i) const { return values[i]; }
  };

  HPCWEAVE_PARALLEL_SAFE View open(const Piece& piece, std::size_t port) const {
    return {{}, this->values(piece.ports[port])};
  }
};

/// One value for each entry in the element's row of a map. A loop's first run on the map is fenced,
/// and so are all in a program that makes spans of such rows.
template <class T, Use How> class PerEntry : public Own<T, How> {
  using typename Own<T, How>::Value;

public:
  using Parameter = RowOf<Value>;

  /// Messages name the store `shown`.
  PerEntry(const Loop& loop, Store& store, Links& links, const Store& shown)
      : Own<T, How>(store), links_(links), reading_{&shown, &store.env().step()},
        is_fenced_(has_unchecked_rows<Value> || has_unchecked_rows<const T> ||
                   links.is_first_use(loop.site(), store)) {}

  struct View {
    Value* values;
    RowStarts starts;
    const Reading* reading;

    template <bool InRun> HPCWEAVE_PARALLEL_SAFE Parameter at(Index i) const {
      if (!InRun) prefetch_later_rows(values + starts[Id(i)]);
      return {{values + starts[Id(i)], std::size_t(starts[Id(i) + 1] - starts[Id(i)])}, reading};
    }
  };

  struct Entries : Cursor {
    View current;
    std::unique_ptr<Fence> fence;

    HPCWEAVE_PARALLEL_SAFE Id seek(Id element) {
      if (!fence) return max_id;
      current.values =
          static_cast<Value*>(fence->hold({current.starts[element], current.starts[element + 1]}));
      return element + 1;
    }
    View view() const { return current; }
    HPCWEAVE_PARALLEL_SAFE void close() const {
      if (fence) fence->release();
    }
  };

  /// Scratch values start as zeros.
  HPCWEAVE_PARALLEL_SAFE Entries open(const Piece& piece, std::size_t port) const {
    const BlockRows rows = links_.rows(*piece.block);
    const std::span all(this->values(piece.ports[port]), rows.addresses.size());
    if constexpr (How == Use::scratch) std::ranges::fill(all, T{});
    return {{},
            {all.data(), rows.starts, &reading_},
            is_fenced_ ? std::make_unique<Fence>(reading_, std::as_bytes(all), How != Use::read)
                       : nullptr};
  }

private:
  friend struct dsl::Single<PerEntry>;

  Links& links_;
  Reading reading_;
  bool is_fenced_;
};

/// Values that links bring in.
template <class T> class Indirect : public Argument {
public:
  static constexpr std::size_t access_count = 1;

  Indirect(const Loop& loop, Store& store, Links& links)
      : store_(store), links_(links), reading_{&store, &loop.set().placed()->env().step()} {}

  void declare(Declaration& kernel) const { kernel.add(dsl::reads(store_, links_)); }

protected:
  static const Resolution& resolution(const dsl::Port& port) {
    return *static_cast<const Resolution*>(port.table);
  }
  HPCWEAVE_PARALLEL_SAFE Slots<T> slots(const dsl::Port& port) const {
    return slots(port.in.as<const T>(), resolution(port).inside);
  }
  HPCWEAVE_PARALLEL_SAFE Slots<T> slots(const T* values, Id inside) const {
    return {values, inside, store_.boundary().blocks().empty() ? inside - 1 : max_id, &reading_};
  }
  HPCWEAVE_PARALLEL_SAFE RowStarts starts(const Block& block) const {
    return links_.rows(block).starts;
  }

private:
  friend struct dsl::Single<Indirect>;

  Store& store_;
  Links& links_;
  Reading reading_;
};

template <class T> struct OneHop : Indirect<T> {
  using Indirect<T>::Indirect;
  using Parameter = Around<T>;

  struct View {
    Slots<T> slots;
    const Id* entries; ///< of the row `first`
    RowStarts starts;
    Id first, first_start, first_arity;
    bool is_run;

    template <bool InRun> Parameter at(Index i) const {
      if (InRun || is_run) return {slots.in_run(i - first), {entries, std::size_t(first_arity)}};
      const Id begin = starts[Id(i)], end = starts[Id(i) + 1];
      prefetch_later_rows(entries + (begin - first_start));
      return {slots, {entries + (begin - first_start), std::size_t(end - begin)}};
    }
  };

  struct Segments : Cursor {
    static constexpr bool has_runs = true;
    Slots<T> slots;
    const Id* entries;
    RowStarts starts;
    const Segment* segment;

    HPCWEAVE_PARALLEL_SAFE Id seek(Id element) {
      while (segment->end <= element) ++segment;
      return segment->end;
    }
    bool in_run() const { return segment->is_run; }
    View view() const {
      const Id first = segment->begin, arity = starts[first + 1] - starts[first];
      return {slots, entries + segment->first_slot, starts, first, starts[first], arity, in_run()};
    }
  };

  HPCWEAVE_PARALLEL_SAFE Segments open(const Piece& piece, std::size_t port) const {
    const Resolution& resolution = this->resolution(piece.ports[port]);
    return {{},
            this->slots(piece.ports[port]),
            resolution.slots.data(),
            this->starts(*piece.block),
            resolution.segments.data()};
  }
};

template <class T> class TwoHop : public Indirect<T> {
public:
  using Parameter = TwoHops<T>;

  TwoHop(const Loop& loop, Store& store, const Links& first, Links& path)
      : Indirect<T>(loop, store, path), first_(first) {}

  struct View : Cursor {
    Slots<T> slots;
    const Id* entries;
    RowStarts first, second;

    View view() const { return *this; }
    template <bool> Parameter at(Index i) const {
      return {slots, entries, second, {first[Id(i)], first[Id(i) + 1]}};
    }
  };

  HPCWEAVE_PARALLEL_SAFE View open(const Piece& piece, std::size_t port) const {
    const Resolution& resolution = this->resolution(piece.ports[port]);
    return {{},
            this->slots(piece.ports[port]),
            resolution.slots.data(),
            first_.rows(*piece.block).starts,
            this->starts(*piece.block)};
  }

private:
  friend struct dsl::Single<TwoHop>;

  const Links& first_;
};

/// Increments through a map. The kernel writes them beside its own element; a second loop, over
/// the map's targets, then gathers them in a fixed order.
template <class T> class Increments : public PerEntry<T, Use::scratch> {
  using Base = PerEntry<T, Use::scratch>;

public:
  Increments(const Loop& loop, Set targets, Store& sums, Relation& map, int argument)
      : Base(loop, map.increments(argument, sizeof(T)), map.forward(), sums),
        targets_(std::move(targets)), sums_(sums), map_(map) {}

  void finish(const Loop& loop) const {
    const auto add_up = [](Around<T> terms, T& total) noexcept {
      T sum = total;
      for (const T& term : terms) sum += term;
      total = sum;
    };
    const Loop sequel = loop.sequel(targets_);
    detail::run(sequel, 1, add_up, OneHop<T>(sequel, this->store(), map_.reverse(loop.members())),
                Direct<T, Use::modify>(sums_));
  }

private:
  Set targets_;
  Store& sums_;
  Relation& map_;
};

/// A Sum, Min or Max. An element's lane follows from its place in the block alone. Its
/// number breaks ties.
template <LaneReduction R> class Reduced : public Argument {
  static constexpr Id width = 128;

public:
  using Parameter = typename Lanes<R>::AnyLane;

  Reduced(R& reduction, const Elements& set) : reduction_(reduction), set_(set) {}

  void declare(Declaration& kernel) const { kernel.add(&reduction_); }

  struct View {
    typename Lanes<R>::View lanes;
    const Id* numbers;
    Index row;

    template <bool> Parameter at(Index i) const {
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
    View view() { return {lanes.view(), numbers.data(), row}; }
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
    Parameter value{entry};

    ~Noted() { tally.put(place, entry); }
  };
  struct View {
    dsl::Tally<R> tally;
    const Id* numbers;
    Index first;

    template <bool> Noted at(Index i) const {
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
    return {{}, {array_.tally(piece.is_trial), set_.numbers(*piece.block).data(), 0}};
  }

private:
  friend struct dsl::Single<ReducedArray>;

  dsl::BoundArray<R> array_;
  const Elements& set_;
};

} // namespace hpcweave::usgrid::detail
