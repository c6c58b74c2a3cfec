/// A kernel for one particle; see dsl/elementwise.hpp. Its arguments work as their cursors do.
#pragma once

#include <hpcweave/dsl/elementwise.hpp>
#include <hpcweave/particle/detail/loops.hpp>

namespace hpcweave::particle::detail {

/// What an argument's Single has unless it says otherwise.
struct SingleParticle : dsl::PlainSingle {
  /// Before a pair kernel is called with that neighbour.
  void meet(Slot /*other*/) {}
  /// Likewise, with the square of its distance.
  void measure(double /*r2*/) {}
};

/// The first Single that has a list of neighbours.
auto& lister(auto& single, auto&... others) {
  if constexpr (requires { single.for_each_other(std::identity()); })
    return single;
  else
    return lister(others...);
}

template <class T> inline constexpr bool may_be_position = false;
template <> inline constexpr bool may_be_position<Vec<1>> = true;
template <> inline constexpr bool may_be_position<Vec2> = true;
template <> inline constexpr bool may_be_position<Vec3> = true;

} // namespace hpcweave::particle::detail

namespace hpcweave::dsl {

template <> struct Single<particle::detail::ParticleLoop> : PlainSingle {
  Single(const particle::detail::ParticleLoop& /*loop*/, const Spot& /*spot*/, NoTerm& /*term*/) {}
  void operator()(const auto& kernel, auto&&... singles) const {
    kernel(particle::detail::as_lvalue(singles.parameter())...);
    (singles.finish(), ...);
  }
};

template <> struct Single<particle::detail::PairLoop> : PlainSingle {
  Single(const particle::detail::PairLoop& /*loop*/, const Spot& /*spot*/, NoTerm& /*term*/) {}
  void operator()(const auto& kernel, auto&& pairs, auto&&... singles) const {
    const auto visit = [&](const auto& pair, particle::detail::Slot other) {
      (singles.meet(other), ...);
      if (!(particle::detail::allows(singles.parameter()) && ...)) return false;
      (singles.measure(pair.r2), ...);
      kernel(pair, particle::detail::as_lvalue(singles.parameter())...);
      return true;
    };
    particle::detail::lister(singles..., pairs).for_each_other([&](particle::detail::Slot other) {
      return pairs.try_pair(other, visit);
    });
    (singles.finish(), ...);
  }
};

template <int D, class Rule> struct Single<particle::detail::Separation<D, Rule>> : PlainSingle {
  using Argument = particle::detail::Separation<D, Rule>;
  using Slot = particle::detail::Slot;
  using ListLayout = particle::detail::ListLayout;
  static constexpr std::size_t table_count = 1;

  static void declare(const Argument& argument, Needs& needs) {
    const particle::detail::Neighbours& neighbours = argument.neighbours;
    needs.tables.emplace_back(neighbours.edition(), neighbours.lists_on_device());
    if (neighbours.lists_on_device().empty())
      needs.obstacle = "its particles were made in a source that cannot have device code";
    else
      neighbours.charge();
  }
  Single(const Argument& argument, const Spot& spot, NoTerm& /*term*/)
      : positions(spot.in<Vec<D>>()), lists(spot.table<Slot>(0)), self(Slot(spot.at.x)),
        first_wall(lists[ListLayout::first_wall_word]), position(positions[self]),
        cutoffs(argument.rule.open(spot.piece, spot.port + 1)) {}

  void for_each_other(const auto& try_pair) const {
    const ListLayout layout{lists[ListLayout::pitch_word]};
    for (Slot k = 0, count = lists[ListLayout::count_of(self)]; k < count; ++k)
      try_pair(lists[layout.neighbour_of(self, k)]);
  }
  /// Whether the two are a pair, and then `visit(pair, other)` is true.
  bool try_pair(Slot other, const auto& visit) const {
    const Vec<D> r = position - positions[other];
    const particle::Pair<D> pair{r, dot(r, r), other >= first_wall};
    const double cutoff = cutoffs.between(self, other);
    return pair.r2 < cutoff * cutoff && visit(pair, other);
  }

  const Vec<D>* positions;
  const Slot* lists;
  Slot self, first_wall;
  Vec<D> position;
  Argument::Cutoff cutoffs;
};

template <class T> struct Single<particle::detail::Read<T>> : particle::detail::SingleParticle {
  Single(const particle::detail::Read<T>& /*argument*/, const Spot& spot, NoTerm& /*term*/)
      : value(spot.in<T>()[spot.at.x]) {}
  const T& parameter() const { return value; }

  T value;
};

template <class T> struct Single<particle::detail::ReadBoth<T>> : particle::detail::SingleParticle {
  Single(const particle::detail::ReadBoth<T>& /*argument*/, const Spot& spot, NoTerm& /*term*/)
      : values(spot.in<T>()), self(values[spot.at.x]) {}
  void meet(particle::detail::Slot slot) { other = slot; }
  const particle::Both<T> parameter() const { return {self, values[other]}; }

  const T* values;
  T self;
  particle::detail::Slot other = 0;
};

/// If it writes the positions, it also does the work of `Engine::inspect`, or of the Warden.
template <class T, bool FromZero>
struct Single<particle::detail::Write<T, FromZero>> : particle::detail::SingleParticle {
  using Argument = particle::detail::Write<T, FromZero>;
  static constexpr bool may_move = particle::detail::may_be_position<T>;
  using Term = std::conditional_t<may_move, particle::detail::Motion, NoTerm>;
  static constexpr std::size_t table_count = may_move ? 2 : 0;

  static bool moves(const Argument& argument) {
    return &argument.column == &argument.engine.storage.position;
  }
  static void declare(const Argument& argument, Needs& needs) {
    if (!may_move) return;
    const particle::detail::Storage& storage = argument.engine.storage;
    needs.reductions.push_back(moves(argument) ? &argument.engine.motion() : nullptr);
    needs.tables.push_back(moves(argument) ? argument.engine.bearings() : BlockTable());
    needs.tables.push_back(moves(argument) ? BlockTable(storage.id.store) : BlockTable());
  }
  Single(const Argument& argument, const Spot& spot, Term& term)
      : argument(argument), spot(spot), term(term),
        value(FromZero ? T{} : spot.in<T>()[spot.at.x]) {}
  T& parameter() { return value; }
  void finish() {
    if constexpr (may_move)
      if (moves(argument)) inspect();
    spot.out<T>()[spot.at.x] = value;
  }
  void inspect() {
    const particle::detail::BucketGrid& grid = argument.engine.grid;
    const particle::Id& id = spot.table<particle::Id>(1)[spot.at.x];
    if (!grid.has_pairs())
      return term.confine(grid, *spot.table<particle::detail::Pen>(0), value, id);
    term.note_move(grid, value, spot.table<T>(0)[spot.at.x]);
    term.note_place(grid, value, id);
  }

  const Argument& argument;
  Spot spot;
  Term& term;
  T value;
};

/// It is hardly ever the positions, and being ready for those takes a pair kernel's registers.
template <class T> struct Single<particle::detail::Total<T>> : particle::detail::SingleParticle {
  using Argument = particle::detail::Total<T>;

  static void declare(const Argument& argument, Needs& needs) {
    if (&argument.column == &argument.engine.storage.position)
      needs.obstacle = "it starts the positions from zero";
  }
  Single(const Argument& /*argument*/, const Spot& spot, NoTerm& /*term*/) : spot(spot) {}
  T& parameter() { return value; }
  void finish() { spot.out<T>()[spot.at.x] = value; }

  Spot spot;
  T value{};
};

template <class T>
struct Single<particle::detail::Reduce<Sum<T>>> : particle::detail::SingleParticle {
  using Argument = particle::detail::Reduce<Sum<T>>;
  using Term =
      std::conditional_t<std::is_floating_point_v<T>, SegmentTerm, hpcweave::detail::WrappingSum>;

  static void declare(const Argument& argument, Needs& needs) {
    needs.reductions.push_back(&argument.reduction);
  }
  Single(const Argument& /*argument*/, const Spot& /*spot*/, Term& term) : term(term) {}
  auto parameter() const { return typename Lanes<Sum<T>>::Lane(&term.sum); }

  Term& term;
};

/// A Min or a Max.
template <class R> struct Single<particle::detail::Reduce<R>> : particle::detail::SingleParticle {
  using Argument = particle::detail::Reduce<R>;
  using Cursor = decltype(particle::detail::cursor_of(std::declval<R&>(), {}));
  using Term = Cursor::Best;
  static constexpr std::size_t table_count = 1;

  static void declare(const Argument& argument, Needs& needs) {
    needs.reductions.push_back(&argument.reduction);
    needs.tables.emplace_back(argument.ids);
  }
  Single(const Argument& /*argument*/, const Spot& spot, Term& term)
      : cursor{nullptr, spot.table<particle::Id>(0)}, slot(spot.at.x), term(term) {}
  auto parameter() { return Cursor::parameter(offered); }
  void finish() {
    cursor.put(slot, offered);
    term.add(cursor.best);
  }

  Cursor cursor;
  particle::detail::Slot slot;
  Term& term;
  decltype(cursor.take(0)) offered = cursor.take(0);
};

template <class R> struct Single<particle::detail::ReduceArray<R>> : SingleBins<R> {
  using Argument = particle::detail::ReduceArray<R>;
  static constexpr std::size_t table_count = 1;

  static void declare(const Argument& argument, Needs& needs) {
    needs.reductions.push_back(&argument.array.reduction());
    needs.tables.emplace_back(argument.ids);
  }
  Single(const Argument& argument, const Spot& spot, BinTerms<R>& bins)
      : SingleBins<R>(argument.array, bins, {spot.table<particle::Id>(0)[spot.at.x], 0, 0}) {}
  void meet(particle::detail::Slot /*other*/) {}
  void measure(double /*r2*/) {}
};

} // namespace hpcweave::dsl
