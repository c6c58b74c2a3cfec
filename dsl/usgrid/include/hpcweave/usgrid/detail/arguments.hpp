/// The kinds of argument that a kernel can have, each with its cursor and view (see loop.hpp).
#pragma once

#include <hpcweave/detail/cache.hpp>
#include <hpcweave/lanes.hpp>
#include <hpcweave/usgrid/around.hpp>
#include <hpcweave/usgrid/detail/loop.hpp>

namespace hpcweave::usgrid::detail {

enum class Access {
  read,
  modify,
  overwrite, ///< the kernel sets every value and reads none
};

/// Scalar loops over short rows run too little ahead to hide the wait for memory.
[[gnu::always_inline]] HPCWEAVE_PARALLEL_SAFE inline void prefetch_later_rows(const void* row) {
  constexpr Index distance = 2048, bytes = 2 * hpcweave::detail::cache_line;
  hpcweave::detail::prefetch(static_cast<const char*>(row) + distance, bytes);
}

/// Values that belong to the block itself.
template <class T, Access Mode> class Own : public Argument {
public:
  explicit Own(Store& store) : store_(store) {}

  void declare(Step& step) {
    if (Mode != Access::read) step.writes(store_);
  }

protected:
  using Value = std::conditional_t<Mode == Access::read, const T, T>;

  HPCWEAVE_PARALLEL_SAFE Value* values(const Block& block) const {
    const Window window = Mode == Access::read     ? store_.current(block)
                          : Mode == Access::modify ? store_.modify(block)
                                                   : store_.overwrite(block);
    return window.as<Value>();
  }
  Store& store() const { return store_; }

private:
  Store& store_;
};

/// The element's own value: a copy to read, which a write to the same field leaves alone, or a
/// reference to write.
template <class T, Access Mode> struct Direct : Own<T, Mode> {
  using Own<T, Mode>::Own;
  using Parameter = std::conditional_t<Mode == Access::read, T, T&>;

  struct View : Cursor {
    typename Direct::Value* values;

    View view() const { return *this; }
    template <bool> HPCWEAVE_PARALLEL_SAFE Parameter at(Index i) const { return values[i]; }
  };

  HPCWEAVE_PARALLEL_SAFE View open(const Block& block) const { return {{}, this->values(block)}; }
};

/// A span of one value for each entry in the element's row of a map.
template <class T, Access Mode> class PerEntry : public Own<T, Mode> {
public:
  using Parameter = std::span<typename Own<T, Mode>::Value>;

  PerEntry(Store& store, const Links& links) : Own<T, Mode>(store), links_(links) {}

  struct View : Cursor {
    typename PerEntry::Value* values;
    RowStarts starts;

    View view() const { return *this; }
    template <bool InRun> HPCWEAVE_PARALLEL_SAFE Parameter at(Index i) const {
      if (!InRun) prefetch_later_rows(values + starts[Id(i)]);
      return {values + starts[Id(i)], std::size_t(starts[Id(i) + 1] - starts[Id(i)])};
    }
  };

  HPCWEAVE_PARALLEL_SAFE View open(const Block& block) const {
    return {{}, this->values(block), links_.rows(block).starts};
  }

protected:
  const Links& links() const { return links_; }

private:
  const Links& links_;
};

/// Values that links bring in.
template <class T> class Indirect : public Argument {
public:
  /// `buffer` differs between the arguments of one loop.
  Indirect(Store& store, Links& links, int buffer)
      : store_(store), links_(links), buffer_(buffer) {}

  bool prepare() { return links_.prepare(); }
  void declare(Step& step) {
    has_room_ = links_.declare(step, store_);
    reading_ = {&store_, &step};
  }

protected:
  HPCWEAVE_PARALLEL_SAFE Gathered gather(const Block& block) const {
    return links_.gather(block, store_, has_room_, buffer_);
  }
  HPCWEAVE_PARALLEL_SAFE Slots<T> slots(const Gathered& gathered) const {
    const Id inside = gathered.resolution->inside;
    return {reinterpret_cast<const T*>(gathered.values), inside,
            store_.boundary().blocks().empty() ? inside - 1 : max_id, &reading_};
  }
  HPCWEAVE_PARALLEL_SAFE RowStarts starts(const Block& block) const {
    return links_.rows(block).starts;
  }

private:
  Store& store_;
  Links& links_;
  int buffer_;
  bool has_room_ = false;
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

  HPCWEAVE_PARALLEL_SAFE Segments open(const Block& block) const {
    const Gathered gathered = this->gather(block);
    return {{},
            this->slots(gathered),
            gathered.resolution->slots.data(),
            this->starts(block),
            gathered.resolution->segments.data()};
  }
};

template <class T> class TwoHop : public Indirect<T> {
public:
  using Parameter = TwoHops<T>;

  TwoHop(Store& store, const Links& first, Links& path, int buffer)
      : Indirect<T>(store, path, buffer), first_(first) {}

  struct View : Cursor {
    Slots<T> slots;
    const Id* entries;
    RowStarts first, second;

    View view() const { return *this; }
    template <bool> Parameter at(Index i) const {
      return {slots, entries, second, {first[Id(i)], first[Id(i) + 1]}};
    }
  };

  HPCWEAVE_PARALLEL_SAFE View open(const Block& block) const {
    const Gathered gathered = this->gather(block);
    return {{},
            this->slots(gathered),
            gathered.resolution->slots.data(),
            first_.rows(block).starts,
            this->starts(block)};
  }

private:
  const Links& first_;
};

/// Increments through a map. The kernel writes them beside its own element; a second loop, over
/// the map's targets, then gathers them in a fixed order.
template <class T> class Increments : public PerEntry<T, Access::overwrite> {
  using Base = PerEntry<T, Access::overwrite>;

public:
  Increments(Set targets, Store& sums, Relation& map, int argument)
      : Base(map.increments(argument, sizeof(T)), map.forward()), targets_(std::move(targets)),
        sums_(sums), map_(map) {}

  HPCWEAVE_PARALLEL_SAFE typename Base::View open(const Block& block) const {
    const typename Base::View view = Base::open(block);
    std::fill_n(view.values, this->links().rows(block).addresses.size(), T{});
    return view;
  }

  void finish(const Loop& loop) {
    const auto add_up = [](Around<T> terms, T& total) {
      T sum = total;
      for (const T& term : terms) sum += term;
      total = sum;
    };
    run(loop.sequel(targets_), add_up, OneHop<T>(this->store(), map_.reverse(loop.members()), 0),
        Direct<T, Access::modify>(sums_));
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

  void declare(Step& step) { step.reduces(reduction_); }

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

  HPCWEAVE_PARALLEL_SAFE LaneRows open(const Block& block) const {
    return {{}, Lanes<R>(reduction_, width), set_.numbers(block)};
  }

private:
  R& reduction_;
  const Elements& set_;
};

} // namespace hpcweave::usgrid::detail
