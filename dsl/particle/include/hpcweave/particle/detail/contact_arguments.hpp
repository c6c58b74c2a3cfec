/// The argument that gives a pair kernel the state of its contact; see contacts.hpp.
#pragma once

#include <hpcweave/particle/detail/contacts.hpp>
#include <hpcweave/particle/detail/shortlist.hpp>
#include <hpcweave/particle/detail/single.hpp>

#include <bit>

namespace hpcweave::particle::detail {

/// The states of one contact in each lane. A struct is taken apart, so that it vectorises.
template <class T> struct StateRow {
  static constexpr bool is_split = std::is_class_v<T> && alignof(T) == sizeof(double);
  static constexpr std::size_t words = is_split ? sizeof(T) / sizeof(double) : 1;
  static constexpr Contacts::Format format{sizeof(T) / words, words};
  using Words = std::conditional_t<is_split, Vec<words>, T>;

  Pack<Words> pack;

  T get(int lane) const { return std::bit_cast<T>(pack.get(lane)); }
  void set(int lane, const T& state) { pack.set(lane, std::bit_cast<Words>(state)); }
};

template <class T, bool Writes> struct StateCursor {
  const Claim* claims;
  const NeighbourList::Row* others;
  std::conditional_t<Writes, StateRow<T>, const StateRow<T>>* states;
  T initial;

  void finish() {}
};

template <class T, bool Writes> struct Packed<StateCursor<T, Writes>> {
  struct Value {
    T old, next;
  };

  StateCursor<T, Writes> cursor;
  // Of the slice.
  Rows listed = {};
  decltype(cursor.states) states = nullptr;
  bool is_short = false;
  Shortlist shortlist = {};
  std::vector<StateRow<T>> results = {}; ///< of the shortlist's rows
  // Of the row that is met.
  StateRow<T> old = {};
  decltype(cursor.states) result = nullptr;

  void begin(Slice slice) {
    const SlotRange claimed = cursor.claims[slice.first].items;
    listed = {cursor.others + claimed.first, claimed.count};
    states = cursor.states + claimed.first;
  }
  /// The loop goes through these, in place of the list's.
  Rows select(const auto& test) {
    is_short = shortlist.draw_up(listed, test);
    if (!is_short) return listed;
    hpcweave::detail::prefetch(states + rows_ahead, listed.size() * sizeof *states);
    room_in(results, shortlist.rows().size());
    return shortlist.rows();
  }
  void meet(const NeighbourList::Row& row) {
    if (is_short) {
      const std::size_t k = &row - shortlist.rows().data();
      old.pack.fill([&](int lane) { return states[shortlist.sources(k)[lane]].pack.get(lane); });
      result = &results[k];
    } else {
      result = states + (&row - listed.data());
      old.pack.fill([&](int lane) { return result->pack.get(lane); });
      hpcweave::detail::prefetch(result + rows_ahead, sizeof *states);
    }
  }
  Value get(int lane) const { return {old.get(lane), cursor.initial}; }
  /// The loop asks only if the kernel meets the pair. Otherwise the contact has ended.
  static std::conditional_t<Writes, T&, const T&> parameter(Value& value) {
    return value.next = value.old;
  }
  void set(int lane, const Value& value) {
    if constexpr (Writes) result->set(lane, value.next);
  }
  void end(Slice) {
    if constexpr (Writes)
      if (is_short) put_back();
  }

private:
  static constexpr int rows_ahead = 16;

  void put_back() {
    StateRow<T> ended;
    ended.pack.fill(
        [&](int) { return std::bit_cast<typename StateRow<T>::Words>(cursor.initial); });
    std::fill_n(states, listed.size(), ended);
    // Backwards, since a lane's padding ends the contact in row 0, which may have gone on.
    for (std::size_t k = shortlist.rows().size(); k-- > 0;)
#pragma GCC unroll 4
      for (int lane = 0; lane < lanes; ++lane)
        states[shortlist.sources(k)[lane]].set(lane, results[k].get(lane));
  }
};

template <class T, bool Writes> struct State : dsl::Argument {
  using Parameter = std::conditional_t<Writes, T&, const T&>;
  static constexpr std::size_t access_count = 3;
  static constexpr bool is_written = Writes, has_own_rows = true;

  State(Contacts& contacts, const T& initial) : contacts(contacts), initial(initial) {}

  /// Collective.
  State bind_to_pairs(Engine& engine, std::source_location site) const {
    engine.storage.check_owns(contacts.claims(), site);
    contacts.catch_up(site);
    return *this;
  }
  void declare(Declaration& kernel) const {
    kernel.add(dsl::reads(contacts.claims().store));
    kernel.add(dsl::reads(contacts.others()));
    kernel.add(Writes ? dsl::modifies(contacts.states()) : dsl::reads(contacts.states()));
  }
  StateCursor<T, Writes> open(const Piece& piece, std::size_t port) const {
    const dsl::Port& states = piece.ports[port + 2];
    return {piece.in<Claim>(port), piece.in<NeighbourList::Row>(port + 1),
            (Writes ? states.out : states.in).template as<StateRow<T>>(), initial};
  }

  Contacts& contacts;
  T initial;
};

} // namespace hpcweave::particle::detail

template <class T, bool Writes>
struct hpcweave::dsl::Single<hpcweave::particle::detail::State<T, Writes>>
    : particle::detail::SingleParticle {
  using Argument = particle::detail::State<T, Writes>;
  using Slot = particle::detail::Slot;

  Single(const Argument& argument, const Spot& spot, NoTerm& /*term*/)
      : cursor(argument.open(spot.piece, spot.port)),
        old(spot.piece.in<particle::detail::StateRow<T>>(spot.port + 2)), self(Slot(spot.at.x)) {}

  /// Calls `try_pair(other)`, which says whether the kernel has met them, for each neighbour.
  void for_each_other(const auto& try_pair) {
    const auto [first, count] = cursor.claims[self].items;
    const int lane = int(self % particle::detail::lanes);
    for (Slot row = first; row < first + count; ++row) {
      state = old[row].get(lane);
      if (!try_pair(cursor.others[row][lane])) state = cursor.initial;
      if constexpr (Writes) cursor.states[row].set(lane, state);
    }
  }
  Argument::Parameter parameter() { return state; }

  particle::detail::StateCursor<T, Writes> cursor;
  const particle::detail::StateRow<T>* old;
  Slot self;
  T state{};
};
