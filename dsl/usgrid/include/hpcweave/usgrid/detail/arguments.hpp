/// The kinds of argument that a kernel can have, each with its cursor and view (see loop.hpp).
#pragma once

#include <hpcweave/detail/cache.hpp>
#include <hpcweave/lanes.hpp>
#include <hpcweave/usgrid/around.hpp>
#include <hpcweave/usgrid/detail/fence.hpp>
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

/// One value for each entry in the element's row of a map. A loop's first run on the map is fenced.
template <class T, Access Mode> class PerEntry : public Own<T, Mode> {
  using typename Own<T, Mode>::Value;

public:
  using Parameter = RowOf<Value>;

  /// Messages name the store `shown`.
  PerEntry(Store& store, Links& links, const Store& shown)
      : Own<T, Mode>(store), links_(links), reading_{&shown} {}

  void declare(Step& step) {
    if (Mode == Access::read) step.reads_own(this->store());
    if (Mode == Access::modify) step.writes(this->store());
    if (Mode == Access::overwrite) step.writes_scratch(this->store());
    reading_.step = &step;
    is_fenced_ = links_.is_first_use(step.site(), this->store());
  }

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

  /// Values that are overwritten start as zeros.
  HPCWEAVE_PARALLEL_SAFE Entries open(const Block& block) const {
    const BlockRows rows = links_.rows(block);
    const std::span all(this->values(block), rows.addresses.size());
    if constexpr (Mode == Access::overwrite) std::ranges::fill(all, T{});
    return {{},
            {all.data(), rows.starts, &reading_},
            is_fenced_ ? std::make_unique<Fence>(reading_, std::as_bytes(all), Mode != Access::read)
                       : nullptr};
  }

private:
  Links& links_;
  Reading reading_;
  bool is_fenced_ = false;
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
      : Base(map.increments(argument, sizeof(T)), map.forward(), sums),
        targets_(std::move(targets)), sums_(sums), map_(map) {}

  void finish(const Loop& loop) {
    const auto add_up = [](Around<T> terms, T& total) noexcept {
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
