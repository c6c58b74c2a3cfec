/// The loop that runs a scalar kernel over one block's connections, and the arguments of such a
/// kernel.
///
/// A block computes every connection that has a member there, and keeps what its own members gain.
/// So one that spans blocks is computed in each of them, with the same result. Only the block of
/// member 0 keeps its terms for reductions. As in the pair loop, `lanes` links are done at once.
#pragma once

#include <hpcweave/particle/detail/loops.hpp>
#include <hpcweave/particle/detail/periods.hpp>
#include <hpcweave/particle/detail/topology.hpp>
#include <hpcweave/particle/shapes.hpp>

namespace hpcweave::particle::detail {

/// The array of `f(0)` to `f(N - 1)`, without a loop, which would keep its caller from vectorising.
template <int N, class F> auto array_from(F f) {
  return [&]<int... K>(std::integer_sequence<int, K...>) {
    return std::array<decltype(f(0)), N>{f(K)...};
  }(std::make_integer_sequence<int, N>());
}

template <int N, class F> void unrolled(F f) {
  [&]<int... K>(std::integer_sequence<int, K...>) {
    (f(K), ...);
  }(std::make_integer_sequence<int, N>());
}

/// A kernel's first parameter, for members at `x`.
template <int D, std::size_t N>
auto shape_of(const Periods<D>& box, const std::array<Vec<D>, N>& x, std::int64_t type, Id id) {
  const auto from = [&](int tail, int head) { return box.nearest(x[head] - x[tail]); };
  if constexpr (N == 2) {
    const Vec<D> r = from(1, 0);
    return Bond<D>{r, dot(r, r), type, id};
  } else if constexpr (N == 3) {
    return Angle<D>{from(1, 0), from(1, 2), type, id};
  } else {
    return Dihedral{from(0, 1), from(1, 2), from(2, 3), type, id};
  }
}

/// The links in the lanes. Lanes past `count` repeat the last one.
template <int N> struct Batch {
  const Link<N>* links;
  int count;
  bool is_led;

  const Link<N>& operator[](int lane) const { return links[std::min(lane, count - 1)]; }
};

// A cursor of this loop loads a batch, gives each lane a value and takes it back, and then stores
// the batch.

template <class T, int N> struct MembersCursor {
  const T* values;
  Pack<T> members[N] = {};

  void load(Batch<N> batch) {
    unrolled<N>(
        [&](int k) { members[k].fill([&](int lane) { return values[batch[lane].slots[k]]; }); });
  }
  std::array<T, N> get(int lane) const {
    return array_from<N>([&](int k) { return members[k].get(lane); });
  }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the loop passes its own local.
  static const std::array<T, N>& parameter(const std::array<T, N>& value) { return value; }
  void set(int, const std::array<T, N>&) {}
  void store(Batch<N>) {}
  void finish() {}
};

/// An attribute of each member.
template <class T, int N> struct ReadMembers : dsl::Argument {
  using Parameter = const std::array<T, N>&;
  static constexpr std::size_t access_count = 1;

  ReadMembers(Topology<N>& topology, Column& column) : topology(topology), column(column) {}
  void declare(Declaration& kernel) const { kernel.add(dsl::reads(column.store, topology)); }
  MembersCursor<T, N> open(const Piece& piece, std::size_t port) const {
    return {piece.in<T>(port)};
  }

  Topology<N>& topology;
  Column& column;
};

template <int N, int D> struct ShapeCursor {
  const Links<N>& links;
  Periods<D> box;
  MembersCursor<Vec<D>, N> positions;
  Pack<std::int64_t> types = {}, ids = {};

  void load(Batch<N> batch) {
    positions.load(batch);
    types.fill([&](int lane) { return std::int64_t{batch[lane].type}; });
    ids.fill([&](int lane) { return batch[lane].id; });
  }
  auto get(int lane) const {
    return shape_of(box, positions.get(lane), types.get(lane), ids.get(lane));
  }
};

/// A kernel's first argument, which reads the positions.
template <int N, int D> struct Shape : ReadMembers<Vec<D>, N> {
  using Parameter = const decltype(std::declval<ShapeCursor<N, D>>().get(0))&;

  explicit Shape(Topology<N>& topology)
      : ReadMembers<Vec<D>, N>(topology, topology.engine().storage.position),
        box(topology.engine().grid) {}
  ShapeCursor<N, D> open(const Piece& piece, std::size_t port) const {
    return {*static_cast<const Links<N>*>(piece.ports[port].table), box, {piece.in<Vec<D>>(port)}};
  }

  Periods<D> box;
};

template <class T, int N> struct GainsCursor {
  T* values;
  Slot count; ///< of the block's own particles
  Pack<T> gains[N] = {};

  void load(Batch<N>) {}
  std::array<T, N> get(int) const { return {}; }
  static std::array<T, N>& parameter(std::array<T, N>& value) { return value; }
  void set(int lane, const std::array<T, N>& value) {
    unrolled<N>([&](int k) { gains[k].set(lane, value[k]); });
  }
  void store(Batch<N> batch) {
    for (int lane = 0; lane < batch.count; ++lane)
      unrolled<N>([&](int k) {
        if (const Slot slot = batch.links[lane].slots[k]; slot < count)
          values[slot] += gains[k].get(lane);
      });
  }
  void finish() {}
};

/// What `add` returns.
template <class T> struct Added {
  Column& column;
};

/// What each member's attribute gains.
template <class T, int N> struct Gains : Write<T, false> {
  using Parameter = std::array<T, N>&;

  using Write<T, false>::Write;
  GainsCursor<T, N> open(const Piece& piece, std::size_t port) const {
    return {piece.out<T>(port), Slot(piece.box.hi.x)};
  }
};

/// Gives a Sum, a Min or a Max each link's terms as those of its member 0.
template <class Cursor, int N> struct LeaderCursor {
  using Value = decltype(std::declval<Cursor>().take(0));

  Cursor cursor;
  Pack<Value> values = {};

  void load(Batch<N>) {}
  Value get(int) const { return cursor.take(0); }
  static auto parameter(Value& value) { return Cursor::parameter(value); }
  void set(int lane, const Value& value) { values.set(lane, value); }
  void store(Batch<N> batch) {
    if (!batch.is_led) return;
    for (int lane = 0; lane < batch.count; ++lane)
      cursor.put(batch.links[lane].slots[0], values.get(lane));
  }
  void finish() { cursor.finish(); }
};

/// Passes terms on to an array of reductions while it is open.
template <class Taker> struct Gate {
  Taker taker;
  bool is_open;

  void note(Index bin, auto term) {
    if (is_open) taker.note(bin, term);
  }
  Index size() const { return taker.size(); }
};

template <class R, int N> struct LeaderCursor<ArrayCursor<R>, N> {
  using Value = Gate<dsl::Entry<R>>;

  ArrayCursor<R> cursor;
  Pack<Id> leaders = {}; ///< negative where the terms do not count
  Index place = 0;

  void load(Batch<N> batch) {
    leaders.fill([&](int lane) {
      return batch.is_led && lane < batch.count ? cursor.ids[batch[lane].slots[0]] : -1;
    });
    place = cursor.reserve(lanes);
  }
  Value get(int lane) const {
    return {cursor.tally.entry({leaders.get(lane), 0, 0}), leaders.get(lane) >= 0};
  }
  static dsl::Bins<R, Value> parameter(Value& value) { return dsl::Bins<R, Value>(value); }
  void set(int lane, const Value& value) { cursor.tally.put(place + lane, value.taker); }
  void store(Batch<N>) {}
  void finish() { cursor.finish(); }
};

/// A Reduce or a ReduceArray, to which each connection contributes once.
template <class Argument, int N> struct OncePerLink : Argument {
  using Cursor = LeaderCursor<decltype(std::declval<Argument>().open({}, 0)), N>;
  using Parameter = decltype(Cursor::parameter(std::declval<typename Cursor::Value&>()))&;

  explicit OncePerLink(const Argument& argument) : Argument(argument) {}
  Cursor open(const Piece& piece, std::size_t port) const { return {Argument::open(piece, port)}; }
};

template <int N, int D, class Kernel, class... Cursors>
[[gnu::flatten]] void visit_links(ShapeCursor<N, D> shapes, const Kernel& given,
                                  Cursors... cursors) {
  dsl::Local<Kernel> kernel = given;
  std::exception_ptr failure;
  // kernel loop
  const auto visit = [&](int lane) {
    [&](auto... values) {
      try {
        kernel(as_lvalue(shapes.get(lane)), as_lvalue(Cursors::parameter(values))...);
      } catch (...) {
        if (!failure) failure = std::current_exception();
      }
      (cursors.set(lane, values), ...);
    }(cursors.get(lane)...);
  };

  for (const bool is_led : {true, false}) {
    const std::span<const Link<N>> links = is_led ? shapes.links.led : shapes.links.joined;
    for (std::size_t first = 0; first < links.size(); first += lanes) {
      const Batch<N> batch{&links[first], int(std::min<std::size_t>(lanes, links.size() - first)),
                           is_led};
      shapes.load(batch), (cursors.load(batch), ...);
      HPCWEAVE_OVER_LANES
      // kernel loop
      for (int lane = 0; lane < lanes; ++lane) visit(lane);
      if (failure) std::rethrow_exception(failure);
      (cursors.store(batch), ...);
    }
  }
  (cursors.finish(), ...);
}

/// Goes through the connections of a block.
struct LinkLoop : dsl::PlainLoop {
  Engine* engine;

  template <class Kernel, class Shapes, class... Cursors>
  HPCWEAVE_PART_OF_SWEEP void operator()(const Piece& piece, const Kernel& kernel, Shapes shapes,
                                         Cursors... cursors) const {
    visit_links(shapes, kernel, std::move(cursors)...);
    engine->env.charge(*piece.block, double(shapes.links.led.size() + shapes.links.joined.size()));
    engine->inspect(piece);
  }
};

} // namespace hpcweave::particle::detail
