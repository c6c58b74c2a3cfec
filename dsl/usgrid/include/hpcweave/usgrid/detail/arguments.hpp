/// The arguments of a kernel that read or write fields, each with its cursor and view; see
/// sweep.hpp.
#pragma once

#include <hpcweave/detail/cache.hpp>
#include <hpcweave/dsl/components.hpp>
#include <hpcweave/dsl/device.hpp>
#include <hpcweave/usgrid/around.hpp>
#include <hpcweave/usgrid/detail/fence.hpp>
#include <hpcweave/usgrid/detail/loop.hpp>
#include <hpcweave/usgrid/detail/sweep.hpp>

namespace hpcweave::usgrid::detail {

struct NoWork {
  void operator()(Index /*block*/, Index /*item*/) const {}
};

/// Whether an aspect may take kernels to a device.
inline bool has_device() { return dsl::routine(std::type_identity<NoWork>()).device != nullptr; }

/// Scalar loops over short rows run too little ahead to hide the wait for memory.
template <class T> [[gnu::always_inline]] inline void prefetch_short_row(const T* row) {
  constexpr Index usual_length = 16, most_bytes = 2 * hpcweave::detail::cache_line;
  prefetch_later(row, std::min<Index>(usual_length * sizeof(T), most_bytes));
}

/// A factor of one, for a loop's step over `Count` values of `T`. Where g++ has no shuffles for
/// such a step it leaves the loop scalar, unless it does not know the step. So this hides it.
template <class T, Id Count> constexpr Index step_factor(Index hidden_one) {
  constexpr std::size_t words = Count * sizeof(T) / alignof(T);
  return words <= 4 || words == 8 || words == 16 ? 1 : hidden_one;
}

template <class T>
concept LoadsByWord = dsl::Components<T>::is_split && std::is_trivially_default_constructible_v<T>;

/// A row of structs, read word by word. g++ would not vectorise a kernel's own copy of one from
/// memory, and drops the loads of what the kernel does not use.
template <class T, Form Arity> struct LoadedRow : Holder {
  static constexpr std::size_t word = dsl::Components<T>::step;
  static constexpr Id in_order[] = {0, 1, 2, 3};

  template <std::size_t... K>
  static LoadedRow of(const Slots<T>& slots, const Id* row, std::index_sequence<K...> /*row*/) {
    using Words = std::make_index_sequence<sizeof(T) / word>;
    return {{}, {load(slots.values + row[K], Words())...}, slots.reading};
  }
  template <std::size_t... W>
  HPCWEAVE_PARALLEL_SAFE static T load(const T* from, std::index_sequence<W...> /*words*/) {
    T value;
    (std::memcpy(reinterpret_cast<char*>(&value) + W * word,
                 reinterpret_cast<const char*>(from) + W * word, word),
     ...);
    return value;
  }
  Around<T> parameter() const { return {{values, max_id, max_id, reading}, {in_order, Arity}}; }

  T values[Arity];
  const Reading* reading;
};

/// Values that belong to the block itself.
template <class T, Use How> class Own : public Argument {
public:
  static constexpr std::size_t access_count = 1;

  explicit Own(Store& store) : store_(store) {}

  void declare(Declaration& kernel) const { kernel.add({&store_, How}); }
  bool needs_untouched(const Store& sums, const Links& /*links*/) const { return &sums == &store_; }

protected:
  static constexpr bool is_read = How == Use::read || How == Use::read_first;
  using Value = std::conditional_t<is_read, const T, T>;

  HPCWEAVE_PARALLEL_SAFE static Value* values(const dsl::Port& port) {
    return (is_read ? port.in : port.out).as<Value>();
  }

private:
  Store& store_;
};

/// The element's own value: a copy to read, which a write to the same field leaves alone, or a
/// reference to write.
template <class T, Use How> struct Direct : Own<T, How> {
  using Own<T, How>::Own;
  static constexpr bool is_written = !Direct::is_read;
  using Parameter = std::conditional_t<is_written, T&, T>;

  struct View : Cursor, PlainView {
    static constexpr Index row_bytes = sizeof(T);
    typename Direct::Value* values;

    [[gnu::always_inline]] void prefetch(Index begin, Index count) const {
      prefetch_later(values + begin, count * row_bytes);
    }
    View view() const { return *this; }
    template <Form> HPCWEAVE_PARALLEL_SAFE Parameter at(Index i) const { return values[i]; }
  };

  HPCWEAVE_PARALLEL_SAFE View open(const Piece& piece, std::size_t port) const {
    return {{}, {}, this->values(piece.ports[port])};
  }
};

/// Whether a loop must fence the rows of `Value` that it has of `store`: in its first run on the
/// links, and in all runs in a program that makes spans of such rows.
template <class Value> bool needs_fence(const Loop& loop, Links& links, const Store& store) {
  return has_unchecked_rows<Value> || has_unchecked_rows<const Value> ||
         links.is_first_use(loop.site(), store);
}

/// The cursor on a block's values for the entries of its rows.
template <class Value> struct Entries : Cursor {
  static constexpr bool has_forms = true;

  struct Row : Holder {
    FencedRow<Value> row;
    const Reading* reading;

    RowOf<Value> parameter() const { return {row.values(), reading}; }
  };
  struct View : PlainView {
    Value* values;
    RowStarts starts;
    const Reading* reading;
    Fence* fence;

    void share(RowStarts common) { starts = common; }
    template <Form F> HPCWEAVE_PARALLEL_SAFE Row at(Index i) const {
      const Index begin = F > 0 ? i * F : starts[Id(i)];
      const Index size = F > 0 ? F : starts[Id(i) + 1] - starts[Id(i)];
      if (F < in_run) prefetch_short_row(values + begin);
      return {{}, {{values + begin, std::size_t(size)}, F < in_run ? fence : nullptr}, reading};
    }
  };

  HPCWEAVE_PARALLEL_SAFE Entries(Value* values, const PackedRows& rows, const Reading& reading,
                                 bool is_fenced)
      : all{{}, values, rows.starts(), &reading, nullptr} {
    if (!is_fenced) return;
    fence = std::make_unique<Fence>(reading, std::as_bytes(std::span(values, rows.entry_count())));
    all.fence = fence.get();
  }

  Form form() const { return fence ? irregular : all.starts.arity; }
  bool is_alike(std::optional<RowStarts>& starts) const { return agrees(starts, all.starts); }
  View view() const { return all; }

  View all;
  std::unique_ptr<Fence> fence;
};

/// One value for each entry in the element's row of a map.
template <class T, Use How> class PerEntry : public Own<T, How> {
  using typename Own<T, How>::Value;

public:
  using Parameter = RowOf<Value>;

  PerEntry(const Loop& loop, Store& store, Links& links)
      : Own<T, How>(store), links_(links), reading_{&store, &store.env().step()},
        is_fenced_(needs_fence<Value>(loop, links, store)) {}

  Form form_throughout(const Loop& /*loop*/) const { return links_.arity(); }
  HPCWEAVE_PARALLEL_SAFE Entries<Value> open(const Piece& piece, std::size_t port) const {
    return {this->values(piece.ports[port]), links_.rows(*piece.block), reading_, is_fenced_};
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

  Indirect(Store& store, Links& links)
      : store_(store), links_(links), reading_{&store, &links.readers()->env().step()} {}

  void declare(Declaration& kernel) const { kernel.add(dsl::reads(store_, links_)); }
  std::uint64_t digest() const { return links_.serial(); }
  /// Without MMAT, a block may be computed twice.
  bool needs_untouched(const Store& sums, const Links& /*links*/) const {
    return &sums == &store_ || !links_.replays();
  }

protected:
  static const Resolution& resolution(const dsl::Port& port) {
    return *static_cast<const Resolution*>(port.table);
  }
  HPCWEAVE_PARALLEL_SAFE Slots<T> slots(const dsl::Port& port) const {
    return slots(port.in.as<const T>(), resolution(port).inside);
  }
  HPCWEAVE_PARALLEL_SAFE Slots<T> slots(const T* values, Id inside) const {
    return {values, inside, has_outside_values() ? max_id : inside - 1, &reading_};
  }
  HPCWEAVE_PARALLEL_SAFE RowStarts starts(const Block& block) const {
    return links_.rows(block).starts();
  }
  bool has_outside_values() const { return !store_.boundary().blocks().empty(); }
  Store& store() const { return store_; }

private:
  friend struct dsl::Single<Indirect>;

  Store& store_;
  Links& links_;
  Reading reading_;
};

/// The values in the element's row of a map: read where they lie if its rows are paged, and else
/// from what the block has gathered.
template <class T> class OneHop : public Indirect<T> {
public:
  using Parameter = Around<T>;

  static_assert(Pages::most_rows == PlainView::longest_pace);

  OneHop(Store& store, Relation& map)
      : Indirect<T>(store, map.forward()), map_(map),
        paged_(has_device() ? nullptr : map.paged_reads()) {}

  void declare(Declaration& kernel) const {
    if (paged_)
      kernel.add(dsl::reads(this->store(), *paged_));
    else
      Indirect<T>::declare(kernel);
  }
  /// In an exact Form every entry has a value, and in a LoadedRow none `is_outside`.
  Form form_throughout(const Loop& loop) const {
    const bool hides_outside = LoadsByWord<T> || !this->has_outside_values();
    return hides_outside && map_.leads_outside(loop.members()) ? irregular : map_.forward().arity();
  }
  /// Through the same links, a private target is read only by rows that come before its sum.
  bool needs_untouched(const Store& sums, const Links& links) const {
    return !(paged_ && &links == &map_.forward()) && Indirect<T>::needs_untouched(sums, links);
  }

  struct View : PlainView {
    static constexpr Index row_bytes = sizeof(T) / 2;
    Slots<T> slots;
    const Id* entries; ///< of the row `first`
    RowStarts starts;
    Id first, first_start, first_arity;
    bool is_run;
    const Pages* pages; ///< if the rows are to be lined up as the sweep goes
    Index one = hpcweave::detail::unknown(Index{1});

    void share(RowStarts common) { starts = common; }
    bool is_paced() const { return pages != nullptr; }
    HPCWEAVE_PARALLEL_SAFE void prepare(Index begin, Index end) const {
      if (pages) pages->line_up({Id(begin), Id(end)}, pages->other_half(slots.values));
    }
    HPCWEAVE_PARALLEL_SAFE void advance(Index begin) {
      if (!pages) return;
      slots.values = pages->other_half(slots.values);
      first = Id(begin);
    }
    template <Form F> auto at(Index i) const {
      const Slots<T> in_row = slots.in_run((i - first) * step_factor<T, 1>(one));
      if constexpr (F > 0 && LoadsByWord<T>)
        return LoadedRow<T, F>::of(in_row, entries, std::make_index_sequence<F>());
      else if (F >= in_run || (F == irregular && is_run))
        return Parameter(in_row, {entries, std::size_t(F > 0 ? F : first_arity)});
      else
        return look_up(i, F == alike ? slots.in_run(0) : slots);
    }
    Parameter look_up(Index i, const Slots<T>& among) const {
      const Id begin = starts[Id(i)], end = starts[Id(i) + 1];
      prefetch_short_row(entries + (begin - first_start));
      return {among, {entries + (begin - first_start), std::size_t(end - begin)}};
    }
  };

  struct Neighbours : Cursor {
    static constexpr bool has_forms = true;
    Slots<T> slots;
    RowStarts starts;
    const Segment* segment;
    const Pages* pages; ///< or else
    const Id* resolved;
    bool is_all_inside;
    Segment current{};
    const Id* entries = nullptr; ///< of its first row

    HPCWEAVE_PARALLEL_SAFE Id seek(Id element) {
      while (segment->end <= element) ++segment;
      return segment->end;
    }
    HPCWEAVE_PARALLEL_SAFE void enter(Stretch rows) {
      current = *segment;
      if (!pages) {
        entries = resolved + current.first_slot;
      } else if (current.is_run) {
        entries = Pages::first_row();
        if (rows.size() > Pages::most_rows) pages->prefetch_isolated();
      } else {
        current.begin = rows.begin;
        pages->line_up(rows, pages->values<T>());
        entries = pages->set_outside_apart(rows);
      }
    }
    Id arity() const { return starts[current.begin + 1] - starts[current.begin]; }
    Form form() const { return current.is_run ? arity() : irregular; }
    bool is_alike(std::optional<RowStarts>& common) const {
      const bool is_readable = is_all_inside || slots.last_readable == max_id;
      return !current.is_run && is_readable && agrees(common, starts);
    }
    View view() const {
      return {{},      slots,          entries,
              starts,  current.begin,  starts[current.begin],
              arity(), current.is_run, current.is_run ? pages : nullptr};
    }
  };

  HPCWEAVE_PARALLEL_SAFE Neighbours open(const Piece& piece, std::size_t number) const {
    const dsl::Port& port = piece.ports[number];
    const RowStarts starts = this->starts(*piece.block);
    if (paged_) {
      const auto* pages = static_cast<const Pages*>(port.table);
      return {{},     this->slots(pages->values<T>(), pages->inside()),
              starts, pages->segments(),
              pages,  {},
              false};
    }
    const Resolution& resolution = this->resolution(port);
    return {{},
            this->slots(port),
            starts,
            resolution.segments.data(),
            {},
            resolution.slots.data(),
            resolution.outside.empty()};
  }

private:
  Relation& map_;
  PagedReads* paged_;
};

template <class T> class TwoHop : public Indirect<T> {
public:
  using Parameter = TwoHops<T>;

  TwoHop(Store& store, Relation& first, const Relation& second)
      : Indirect<T>(store, first.then(second)), first_(first.forward()), second_(second.forward()) {
  }

  std::uint64_t digest() const { return digest_of(first_.serial(), second_.serial()); }

  struct View : Cursor, PlainView {
    static constexpr bool suits_exact_forms = false;
    Slots<T> slots;
    const Id* entries;
    RowStarts first, second;

    View view() const { return *this; }
    template <Form> Parameter at(Index i) const {
      return {slots, entries, second, {first[Id(i)], first[Id(i) + 1]}};
    }
  };

  HPCWEAVE_PARALLEL_SAFE View open(const Piece& piece, std::size_t port) const {
    const Resolution& resolution = this->resolution(piece.ports[port]);
    return {{},
            {},
            this->slots(piece.ports[port]),
            resolution.slots.data(),
            first_.rows(*piece.block).starts(),
            this->starts(*piece.block)};
  }

private:
  friend struct dsl::Single<TwoHop>;

  const Links &first_, &second_;
};

} // namespace hpcweave::usgrid::detail
