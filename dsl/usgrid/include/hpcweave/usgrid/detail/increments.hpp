/// The arguments of a kernel that add through links, and those of the loop that completes it; see
/// sweep.hpp and scatter.hpp.
#pragma once

#include <hpcweave/dsl/resumed.hpp>
#include <hpcweave/usgrid/detail/arguments.hpp>

namespace hpcweave::usgrid::detail {

/// The terms that have come for a target.
template <class T> struct Arrivals : Indirect<T> {
  using Indirect<T>::Indirect;
  using Parameter = Around<T>;

  struct View : Cursor, PlainView {
    Slots<T> slots;
    const Id* entries;
    RowStarts starts;

    View view() const { return *this; }
    template <Form> Parameter at(Index i) const {
      return {slots.in_run(0), {entries + starts[Id(i)], entries + starts[Id(i) + 1]}};
    }
  };

  HPCWEAVE_PARALLEL_SAFE View open(const Piece& piece, std::size_t port) const {
    return {{},
            {},
            this->slots(piece.ports[port]),
            this->resolution(piece.ports[port]).slots.data(),
            this->starts(*piece.block)};
  }
};

/// That target's value. Without a Delivery, every target has its turn.
template <class T> class Total : public Direct<T, Use::modify> {
public:
  Total(Store& sums, const Delivery* delivery)
      : Direct<T, Use::modify>(sums), delivery_(delivery) {}

  struct View : Cursor, PlainView {
    T* values;
    const Id* places;

    View view() const { return *this; }
    template <Form> HPCWEAVE_PARALLEL_SAFE T& at(Index i) const {
      return values[places ? places[i] : i];
    }
  };

  HPCWEAVE_PARALLEL_SAFE View open(const Piece& piece, std::size_t port) const {
    return {{}, {}, piece.out<T>(port), delivery_ ? delivery_->targets(*piece.block) : nullptr};
  }

private:
  const Delivery* delivery_;
};

template <class T> struct AddUp {
  void operator()(Around<T> terms, T& total) const noexcept {
    T sum = total;
    for (const T& term : terms) sum += term;
    total = sum;
  }
};

template <class T>
concept MadeOfDoubles =
    std::is_same_v<T, double> || std::is_same_v<T, Vec<int(sizeof(T) + 7) / 8>> ||
    std::is_same_v<T, std::array<double, sizeof(T) / 8>>;

/// In an exact Form, a row's terms stay in registers until the kernel has returned.
template <class T, Form Arity> struct PendingRow : Holder {
  T* home;
  const Reading* reading;
  std::uint64_t hidden_zero;
  T terms[Arity]{};

  RowOf<T> parameter() { return {terms, reading}; }
  ~PendingRow() {
    if constexpr (MadeOfDoubles<T>)
      put_doubles(std::make_index_sequence<Arity * sizeof(T) / sizeof(double)>());
    else
      put(std::make_index_sequence<Arity>());
  }

  template <std::size_t... K> HPCWEAVE_PARALLEL_SAFE void put(std::index_sequence<K...>) const {
    ((home[K] = terms[K]), ...);
  }
  /// g++ splits a row's stores after the first few that are computed alike, and then makes them one
  /// by one. So the first is made unlike the second.
  template <std::size_t... W>
  HPCWEAVE_PARALLEL_SAFE void put_doubles(std::index_sequence<0, W...> /*words*/) const {
    const auto* const from = reinterpret_cast<const double*>(terms);
    auto* const to = reinterpret_cast<double*>(home);
    to[0] = std::bit_cast<double>(std::bit_cast<std::uint64_t>(from[0]) ^ hidden_zero);
    ((to[W] = from[W]), ...);
  }
};

/// The cursor on a block's terms, which follows the block's Schedule if it has one.
template <class T> struct Terms : Entries<T> {
  struct View : Entries<T>::View {
    Index one = hpcweave::detail::unknown(Index{1});

    template <Form F> HPCWEAVE_PARALLEL_SAFE auto at(Index i) const {
      const Index arity = this->starts.arity;
      if constexpr (F > 0)
        return PendingRow<T, F>{{},
                                this->values + i * F * step_factor<T, F>(one),
                                this->reading,
                                std::uint64_t(one - 1)};
      else if constexpr (F == in_run)
        return RowOf<T>({this->values + i * arity, std::size_t(arity)}, this->reading);
      else
        return Entries<T>::View::template at<F>(i);
    }
  };

  Id seek(Id element) const {
    return !groups.empty() && groups.front().ready > element ? groups.front().ready : max_id;
  }
  Form form() const { return this->all.starts.starts ? irregular : Entries<T>::form(); }
  HPCWEAVE_PARALLEL_SAFE void clear(Stretch rows) const {
    std::fill(terms_of(rows.begin), terms_of(rows.end), T{});
  }
  View view() const { return {this->all}; }
  HPCWEAVE_PARALLEL_SAFE void leave(Id end) {
    for (; !groups.empty() && groups.front().ready <= end; groups = groups.subspan(1))
      add_up(groups.front());
  }
  HPCWEAVE_PARALLEL_SAFE void close() {
    leave(max_id);
    for (std::size_t i = 0; i < spilled.size(); ++i) {
      prefetch_later(spills + i, 1);
      spills[i] = this->all.values[spilled[i]];
    }
  }

  T* terms_of(Id row) const { return this->all.values + this->all.starts[row]; }
  void add_up(const Schedule::Group& group) noexcept {
    T* const targets = sums->edit(sums->env().block(group.holder)).template as<T>();
    const auto with = [&](auto count) {
      offsets =
          add_up(targets + group.first_target, terms_of(group.ready), offsets, group.size, count);
    };
    with_exact_form(group.terms, with, [&] { with(group.terms); });
  }
  [[gnu::noinline]] static const std::uint16_t*
  add_up(T* targets, const T* end, const std::uint16_t* offsets, Id size, auto count) noexcept {
    for (Id i = 0; i < size; ++i, offsets += 1 + count) {
      prefetch_later(targets + offsets[0], sizeof(T));
      T sum = targets[offsets[0]];
      for (Id k = 1; k <= count; ++k) sum += *(end - offsets[k]);
      targets[offsets[0]] = sum;
    }
    return offsets;
  }

  Store* sums = nullptr;
  T* spills = nullptr;
  std::span<const Schedule::Group> groups{};
  const std::uint16_t* offsets = nullptr;
  std::span<const Id> spilled{};
};

/// A row of zeros, which are then added to `sums` through some links.
template <class T> class Increments : public Argument {
public:
  using Parameter = RowOf<T>;
  static constexpr std::size_t access_count = 1;
  static constexpr bool adds = true;

  /// It is its loop's argument of that `number`. A checkpoint of version 1 may be from between the
  /// two loops, and then holds all terms.
  Increments(const Loop& loop, Store& sums, Scatter& scatter, int number)
      : sums_(sums), scatter_(scatter), number_(number),
        reading_{&sums, &loop.set().placed()->env().step()},
        is_fenced_(needs_fence<T>(loop, scatter.links(), sums)) {
    if (has_device() || dsl::began_in_version_1) terms_ = &scatter.terms(number, sizeof(T));
  }

  Store& sums() const { return sums_; }
  const Links& links() const { return scatter_.links(); }
  Form form_throughout(const Loop& /*loop*/) const { return links().arity(); }
  /// Another's terms must come wholly before its own, or after.
  bool needs_untouched(const Store& sums, const Links& /*links*/) const { return &sums == &sums_; }

  /// Collective, before the launch.
  void choose_way(const Loop& loop, bool in_place) {
    if (terms_) return;
    delivery_ = &scatter_.delivery(loop.members(), in_place);
    terms_ = &delivery_->spills(number_, sizeof(T));
  }
  void declare(Declaration& kernel) const { kernel.add({terms_, Use::scratch}); }
  std::uint64_t digest() const { return links().serial(); }
  HPCWEAVE_PARALLEL_SAFE Terms<T> open(const Piece& piece, std::size_t port) const {
    const PackedRows rows = links().rows(*piece.block);
    T* const kept = piece.out<T>(port);
    if (!delivery_) return {{kept, rows, reading_, is_fenced_}};
    T* const terms = static_cast<T*>(room_for_terms(port, rows.entry_count() * sizeof(T)));
    const Schedule& schedule = delivery_->schedule(*piece.block);
    return {{terms, rows, reading_, is_fenced_},
            &sums_,
            kept,
            schedule.groups,
            schedule.offsets.data(),
            schedule.spilled};
  }

  /// Collective, after the launch: the kernel that adds the remaining terms, with its plan built.
  auto sequel(const Loop& loop) const {
    Links& arrivals = delivery_ ? delivery_->arrivals() : scatter_.reverse(loop.members());
    arrivals.prepare(loop.site());
    return dsl::bound(loop.head_of_sequel(arrivals), Stretches{}, AddUp<T>(),
                      Arrivals<T>(*terms_, arrivals), Total<T>(sums_, delivery_));
  }

private:
  friend struct dsl::Single<Increments>;

  Store& sums_;
  Scatter& scatter_;
  int number_;
  Reading reading_;
  bool is_fenced_;
  Store* terms_ = nullptr; ///< those that the sequel adds
  Delivery* delivery_ = nullptr;
};

/// Increments that form a matrix, with a row and a column for each entry of two maps.
template <class T> class Assembly : public Increments<T> {
public:
  using Parameter = MatrixOf<T>;

  Assembly(const Increments<T>& entries, const Links& rows, const Links& columns)
      : Increments<T>(entries), rows_(rows), columns_(columns) {}

  std::uint64_t digest() const { return digest_of(rows_.serial(), columns_.serial()); }

  struct Matrix : Holder {
    Entries<T>::Row entries;
    int rows, columns;

    Parameter parameter() const {
      return {entries.row.values().data(), rows, columns, entries.reading};
    }
  };
  struct View : PlainView {
    Entries<T>::View all;
    RowStarts rows, columns;

    template <Form F> HPCWEAVE_PARALLEL_SAFE Matrix at(Index index) const {
      const auto i = Id(index);
      return {{}, all.template at<F>(i), rows[i + 1] - rows[i], columns[i + 1] - columns[i]};
    }
  };
  struct Matrices : Terms<T> {
    static constexpr bool suits_exact_forms = false;
    RowStarts rows, columns;

    Assembly::View view() const { return {{}, this->all, rows, columns}; }
  };

  HPCWEAVE_PARALLEL_SAFE Matrices open(const Piece& piece, std::size_t port) const {
    return {Increments<T>::open(piece, port), rows_.rows(*piece.block).starts(),
            columns_.rows(*piece.block).starts()};
  }

private:
  friend struct dsl::Single<Assembly>;

  const Links &rows_, &columns_;
};

} // namespace hpcweave::usgrid::detail
