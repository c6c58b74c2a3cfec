/// The loops that run a scalar kernel over one block's particles, or over its pairs.
///
/// The pair loop keeps each argument's values for `lanes` particles in a Pack. The kernel is
/// inlined into a loop over those lanes that touches no other memory, and that is the loop which
/// the compiler vectorises.
#pragma once

#include <hpcweave/dsl/vectorise.hpp>
#include <hpcweave/particle/detail/arguments.hpp>
#include <hpcweave/particle/detail/pack.hpp>
#include <hpcweave/particle/detail/warden.hpp>

namespace hpcweave::particle {

/// A pair kernel's first parameter.
template <int D> struct Pair {
  Vec<D> r;  ///< From the other particle to this one.
  double r2; ///< dot(r, r), which is less than the cutoff's square.
  bool wall; ///< Whether the other is a wall particle.
};

/// An attribute as a pair kernel reads it.
template <class T> struct Both {
  const T self, other; // so that a write, which would be lost, does not compile
};

namespace detail {

/// Goes through the particles of a block, in batches that stay in the nearest cache. A cursor that
/// has `begin_batch(first, end)` is told of each.
struct ParticleLoop : dsl::PlainLoop {
  static constexpr Slot batch_size = 128;

  Engine* engine;

  template <class Kernel, class... Cursors>
  HPCWEAVE_PART_OF_SWEEP void operator()(const Piece& piece, const Kernel& given,
                                         Cursors... cursors) const {
    dsl::Local<Kernel> kernel = given;
    Warden warden(*engine, piece);
    for (Slot first = 0, count = piece.box.hi.x; first < count; first += batch_size) {
      const Slot end = std::min(first + batch_size, count);
      (begin_batch(cursors, first, end), ...);
      // kernel loop
      for (Slot slot = first; slot < end; ++slot)
        [&](auto... values) {
          kernel(as_lvalue(Cursors::parameter(values))...);
          (cursors.put(slot, values), ...);
        }(cursors.take(slot)...);
      warden.tend(first, end);
    }
    (cursors.finish(), ...);
    engine->inspect(piece);
  }

private:
  HPCWEAVE_PART_OF_SWEEP static void begin_batch(auto& cursor, [[maybe_unused]] Slot first,
                                                 [[maybe_unused]] Slot end) {
    if constexpr (requires { cursor.begin_batch(first, end); }) cursor.begin_batch(first, end);
  }
};

template <class T> struct Pack<Offered<T>> {
  Pack<T> best, any;

  Offered<T> get(int lane) const { return {best.get(lane), any.get(lane)}; }
  void set(int lane, Offered<T> value) { best.set(lane, value.best), any.set(lane, value.any); }
  template <class F> void fill(F value) {
    best.fill([&](int lane) { return value(lane).best; });
    any.fill([&](int lane) { return value(lane).any; });
  }
};

/// The particles in the lanes. Lanes past `count` repeat the last one and have no neighbours.
struct Slice {
  Slot first;
  int count;

  Slot slot(int lane) const { return first + std::min(lane, count - 1); }
};

/// A cursor whose values stay in lanes while a slice meets its neighbours.
template <class Cursor> struct Packed {
  using Value = decltype(std::declval<Cursor>().take(0));

  Cursor cursor;
  Pack<Value> values = {};

  void begin(Slice slice) {
    values.fill([&](int lane) { return cursor.take(slice.slot(lane)); });
  }
  void meet(const NeighbourList::Row&) {}
  Value get(int lane) const { return values.get(lane); }
  static decltype(auto) parameter(Value& value) { return Cursor::parameter(value); }
  void set(int lane, const Value& value) { values.set(lane, value); }
  void end(Slice slice) {
    // Indexing a copy lets the original stay in registers. A plain copy would load several of
    // them at once from where they had just been stored, which stalls.
    Pack<Value> results;
    results.fill([&](int lane) { return values.get(lane); });
    for (int lane = 0; lane < slice.count; ++lane)
      cursor.put(slice.first + lane, results.get(lane));
  }
};

template <class T> struct Packed<ReadCursor<T>> {
  ReadCursor<T> cursor;
  Pack<T> self = {}, other = {};

  void begin(Slice slice) {
    self.fill([&](int lane) { return cursor.take(slice.slot(lane)); });
  }
  void meet(const NeighbourList::Row& row) {
    other.fill([&](int lane) { return cursor.take(row[lane]); });
  }
  Both<T> get(int lane) const { return {self.get(lane), other.get(lane)}; }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the loop passes its own local.
  static const Both<T>& parameter(const Both<T>& both) { return both; }
  void set(int, const Both<T>&) {}
  void end(Slice) {}
};

/// Each pair has an entry of its own.
template <class R> struct Packed<ArrayCursor<R>> {
  ArrayCursor<R> cursor;
  Pack<Id> ids = {};
  Index place = 0;

  void begin(Slice slice) {
    ids.fill([&](int lane) { return cursor.ids[slice.slot(lane)]; });
  }
  void meet(const NeighbourList::Row&) { place = cursor.reserve(lanes); }
  dsl::Entry<R> get(int lane) const { return cursor.tally.entry({ids.get(lane), 0, 0}); }
  static dsl::Bins<R> parameter(dsl::Entry<R>& entry) { return dsl::Bins<R>(entry); }
  void set(int lane, const dsl::Entry<R>& entry) { cursor.tally.put(place + lane, entry); }
  void end(Slice) {}
};

/// The value of an argument that can keep the kernel from meeting a pair.
struct Veto {
  double weight; ///< zero if it does
};

inline bool allows(const Veto& veto) { return veto.weight != 0; }
bool allows(const auto& /*value*/) { return true; }

using Rows = std::span<const NeighbourList::Row>;

/// The neighbours of a slice: as they are `listed`, unless an argument selects from its own copy.
Rows rows_of(Rows listed, const auto& /*test*/) { return listed; }
Rows rows_of(Rows listed, const auto& test, auto& pack, auto&... others) {
  if constexpr (requires { pack.select(test); })
    return pack.select(test);
  else
    return rows_of(listed, test, others...);
}

/// One cutoff for all pairs, in the form of a Packed cursor.
struct UniformCutoff {
  double cutoff;

  void begin(Slice) {}
  void meet(const NeighbourList::Row&) {}
  double get(int /*lane*/) const { return cutoff; }
  double between(Slot /*self*/, Slot /*other*/) const { return cutoff; }
};

/// Each pair's own.
struct PairCutoff : Packed<ReadCursor<double>> {
  double get(int lane) const { return self.get(lane) + other.get(lane); }
  double between(Slot a, Slot b) const { return cursor.take(a) + cursor.take(b); }
};

template <int D> struct PackedPositions : Packed<ReadCursor<Vec<D>>> {
  Vec<D> separation(int lane) const { return this->self.get(lane) - this->other.get(lane); }
  static double square(int /*lane*/, const Vec<D>& separation) {
    return dot(separation, separation);
  }
};

/// Tells which of a slice's neighbours are within the cutoff.
template <int D, class Cutoff> struct PairTest {
  static constexpr std::size_t most_rows = 64;

  PackedPositions<D>& position;
  Cutoff& cutoff;
  Slot nobody; ///< never is

  /// Bit `k` of a lane is set if its neighbour in row `k` is.
  Pack<std::uint64_t> operator()(Rows rows) const {
    // Compilers leave a loop over the lanes scalar if it gathers the bits.
    using Bits [[gnu::vector_size(sizeof(Pack<std::uint64_t>))]] = std::uint64_t;
    Bits bits{};
    for (std::size_t k = 0; k < rows.size(); ++k) {
      position.meet(rows[k]), cutoff.meet(rows[k]);
      Pack<std::int64_t> is_near;
      for_each_lane([&](int lane) {
        const Vec<D> r = position.separation(lane);
        is_near.set(lane, dot(r, r) < cutoff.get(lane) * cutoff.get(lane));
      });
      Bits lowest;
      std::memcpy(&lowest, &is_near, sizeof lowest);
      bits |= lowest << k;
    }
    Pack<std::uint64_t> passes;
    std::memcpy(&passes, &bits, sizeof passes);
    return passes;
  }
};

/// Replaces PackedPositions for an argument that depends on the distance; see rangefinder.hpp.
template <int D> class Rangefinder;
template <class Cursor>
concept NeedsDistances = Cursor::needs_distances;

template <int D, class Cutoff, class Kernel, class... Cursors>
[[gnu::flatten]] void visit_pairs(Slot count, const Surroundings& around, const Vec<D>* positions,
                                  Cutoff cutoff, const Kernel& given, Packed<Cursors>... packs) {
  dsl::Local<Kernel> kernel = given;
  const std::int64_t first_wall = around.first_wall;
  constexpr bool measures = (NeedsDistances<Cursors> || ...);
  std::conditional_t<measures, Rangefinder<D>, PackedPositions<D>> position{};
  position.cursor = {positions};
  Pack<std::int64_t> neighbour;
  std::exception_ptr failure;
  // A function of its own, because `omp simd` would turn its variables into arrays.
  // kernel loop
  const auto visit = [&](int lane) {
    // Made in place: GCC would keep a returned Pair in memory, and the loop would stay scalar.
    const Vec<D> r = position.separation(lane);
    const Pair<D> pair{r, position.square(lane, r), neighbour.get(lane) >= first_wall};
    const double cutoff2 = cutoff.get(lane) * cutoff.get(lane);
    [&](auto... values) {
      // No exception may leave a SIMD loop. If the kernel has none, this compiles to nothing.
      try {
        if ((int{pair.r2 < cutoff2} & ... & int{detail::allows(values)}))
          kernel(pair, as_lvalue(Packed<Cursors>::parameter(values))...);
      } catch (...) {
        if (!failure) failure = std::current_exception();
      }
      (packs.set(lane, values), ...);
    }(packs.get(lane)...);
  };

  for (Slot first = 0; first < count; first += lanes) {
    const Slice slice{first, int(std::min<Slot>(lanes, count - first))};
    position.begin(slice), cutoff.begin(slice), (packs.begin(slice), ...);
    const Rows rows = rows_of(around.list.rows(first / lanes),
                              PairTest<D, Cutoff>{position, cutoff, around.nobody}, packs...);
    if constexpr (measures) position.measure(rows, packs...);
    for (const NeighbourList::Row& row : rows) {
      neighbour.fill([&](int lane) { return std::int64_t(row[lane]); });
      position.meet(row), cutoff.meet(row), (packs.meet(row), ...);
      HPCWEAVE_OVER_LANES
      // kernel loop
      for (int lane = 0; lane < lanes; ++lane) visit(lane);
    }
    if (failure) std::rethrow_exception(failure);
    (packs.end(slice), ...);
  }
  (packs.cursor.finish(), ...);
}

/// `from_zero`, in a pair kernel.
template <class T> struct Total : Write<T, true> {
  using Write<T, true>::Write;
};

/// An attribute of a particle and of its neighbours.
template <class T> struct ReadBoth : Read<T> {
  using Parameter = const Both<T>&;

  ReadBoth(Engine& engine, Column& column) : Read<T>(column), neighbours(engine.neighbours) {}
  void declare(Declaration& kernel) const {
    kernel.add(dsl::reads(this->column.store, neighbours));
    kernel.may_throw |= bool(this->column.on_walls);
  }
  std::uint64_t digest() const {
    return this->column.on_walls ? digest_of(this->column.on_walls) : 0;
  }

  Neighbours& neighbours;
};

// The two rules for what is a pair. Each is a part of a Separation.

struct Within : dsl::Argument {
  explicit Within(double cutoff) : cutoff(cutoff) {}
  std::uint64_t digest() const { return digest_of(cutoff); }
  UniformCutoff open(const Piece& /*piece*/, std::size_t /*port*/) const { return {cutoff}; }

  double cutoff;
};

struct SumOfRadii : ReadBoth<double> {
  using ReadBoth::ReadBoth;
  PairCutoff open(const Piece& piece, std::size_t port) const {
    return {{ReadBoth::open(piece, port)}};
  }
};

/// A pair kernel's first argument, which reads the positions.
template <int D, class Rule = Within> struct Separation : ReadBoth<Vec<D>> {
  using Parameter = const Pair<D>&;
  using Cutoff = decltype(std::declval<Rule>().open(std::declval<Piece>(), 0));
  static constexpr std::size_t access_count = 1 + Rule::access_count;

  struct Cursor {
    const Vec<D>* positions;
    const Surroundings& around;
    Cutoff cutoff;
  };

  Separation(Engine& engine, const Rule& rule)
      : ReadBoth<Vec<D>>(engine, engine.storage.position), rule(rule) {}
  void declare(Declaration& kernel) const {
    ReadBoth<Vec<D>>::declare(kernel), rule.declare(kernel);
  }
  std::uint64_t digest() const { return rule.digest(); }
  Cursor open(const Piece& piece, std::size_t port) const {
    return {piece.in<Vec<D>>(port), *static_cast<const Surroundings*>(piece.ports[port].table),
            rule.open(piece, port + 1)};
  }

  Rule rule;
};

/// Goes through the particles of a block, and the neighbours of each.
struct PairLoop : dsl::PlainLoop {
  Engine* engine;

  template <class Kernel, class Pairs, class... Cursors>
  HPCWEAVE_PART_OF_SWEEP void operator()(const Piece& piece, const Kernel& kernel, Pairs pairs,
                                         Cursors... cursors) const {
    const auto count = Slot(piece.box.hi.x);
    visit_pairs(count, pairs.around, pairs.positions, pairs.cutoff, kernel,
                Packed<Cursors>{std::move(cursors)}...);
    engine->env.charge(*piece.block, double(pairs.around.list.pairs() + count));
    engine->inspect(piece);
  }
};

} // namespace detail
} // namespace hpcweave::particle
