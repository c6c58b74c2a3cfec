/// The arguments that give a pair kernel a spline at the pair's distance.
///
/// A kernel that indexed the table itself would need masked gathers, which few processors do well.
/// Here every lane has a piece, pair or not, so the loop can load those before it calls the kernel.
#pragma once

#include <hpcweave/particle/detail/cubics.hpp>
#include <hpcweave/particle/detail/single.hpp>

namespace hpcweave::particle::detail {

inline void check_type(int type, int types) {
  if (type < 1 || type > types)
    throw Error("a particle is of type ", type, ", but the tables are for types 1 to ", types);
}

/// Where the distances in each row of a slice are among some knots.
class Places {
public:
  struct alignas(lanes * sizeof(double)) Row {
    Pack<double> fractions;
    Pack<std::int64_t> pieces;
    Pack<std::int64_t> reverse_pieces; ///< for the types in the other order
  };

  std::span<Row> find(Knots knots, Distances distances) {
    if (rows_.size() < distances.size()) rows_.resize(2 * distances.size());
    Row* row = next_ = rows_.data();
    for (const Pack<double>& distance : distances) {
      for_each_lane([&](int lane) {
        const auto [piece, fraction] = knots.place_of(distance.get(lane));
        row->pieces.set(lane, piece), row->fractions.set(lane, fraction);
      });
      ++row;
    }
    return {next_, row};
  }
  const Row& next() { return *next_++; }

private:
  std::vector<Row> rows_;
  Row* next_ = nullptr;
};

template <> struct Pack<Cubic> {
  Pack<double> constant, linear, square, cube;

  Cubic get(int lane) const {
    return {constant.get(lane), linear.get(lane), square.get(lane), cube.get(lane)};
  }
  void load(const Cubic* table, const Pack<std::int64_t>& pieces) {
    static_assert(lanes == 4);
    const Cubic* const from[] = {table + pieces.get(0), table + pieces.get(1),
                                 table + pieces.get(2), table + pieces.get(3)};
    transpose(from, offsetof(Cubic, constant), constant, linear);
    transpose(from, offsetof(Cubic, square), square, cube);
  }

private:
  /// Of the two coefficients at that `offset`, with one load for each lane.
  static void transpose(const Cubic* const* from, std::size_t offset, Pack<double>& first,
                        Pack<double>& second) {
    using Two [[gnu::vector_size(2 * sizeof(double))]] = double;
    const auto two = [&](int lane) {
      Two coefficients;
      std::memcpy(&coefficients, reinterpret_cast<const char*>(from[lane]) + offset, sizeof(Two));
      return coefficients;
    };
#ifdef __AVX__
    const auto even = __builtin_shufflevector(two(0), two(2), 0, 1, 2, 3);
    const auto odd = __builtin_shufflevector(two(1), two(3), 0, 1, 2, 3);
    const auto firsts = __builtin_shufflevector(even, odd, 0, 4, 2, 6);
    const auto seconds = __builtin_shufflevector(even, odd, 1, 5, 3, 7);
    std::memcpy(first.values, &firsts, sizeof firsts);
    std::memcpy(second.values, &seconds, sizeof seconds);
#else
    first.fill([&](int lane) { return two(lane)[0]; });
    second.fill([&](int lane) { return two(lane)[1]; });
#endif
  }
};

struct LookUpCursor {
  Knots knots;
  const Cubic* pieces;

  Tangent at(int first_piece, Knots::Place place) const {
    return pieces[first_piece + place.piece].at(place.fraction, knots.per_length);
  }
  void finish() {}
};

template <> struct Packed<LookUpCursor> {
  LookUpCursor cursor;
  Places places = {};
  Pack<double> fractions = {};
  Pack<Cubic> cubics = {};

  void begin(Slice) {}
  void measure(Rows, Distances distances) { places.find(cursor.knots, distances); }
  void meet(const NeighbourList::Row&) {
    const Places::Row& row = places.next();
    fractions = row.fractions;
    cubics.load(cursor.pieces, row.pieces);
  }
  Tangent get(int lane) const {
    return cubics.get(lane).at(fractions.get(lane), cursor.knots.per_length);
  }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the loop passes its own local.
  static const Tangent& parameter(const Tangent& tangent) { return tangent; }
  void set(int, const Tangent&) {}
  void end(Slice) {}
};

struct LookUp : dsl::Argument {
  using Parameter = const Tangent&;

  explicit LookUp(const Cubics& cubics)
      : table{cubics.knots, cubics.pieces.data()}, contents(cubics.digest) {}
  LookUp bind_to_pairs(Engine& /*engine*/, std::source_location /*site*/) const { return *this; }
  std::uint64_t digest() const { return digest_of(contents); }
  LookUpCursor open(const Piece& /*piece*/, std::size_t /*port*/) const { return table; }

  LookUpCursor table;
  std::uint64_t contents;
};

struct TypedLookUpCursor {
  LookUpCursor table;
  int type_count;
  const int* types;

  /// Of the spline for those types.
  int first_piece(int type, int neighbour) const {
    return ((type - 1) * type_count + neighbour - 1) * table.knots.pieces;
  }
  void finish() {}
};

template <> struct Packed<TypedLookUpCursor> {
  TypedLookUpCursor cursor;
  Slice slice = {};
  Places places = {};
  Pack<double> fractions = {};
  Pack<Cubic> self = {}, other = {};

  void begin(Slice next) { slice = next; }
  void measure(Rows rows, Distances distances) {
    const std::span found = places.find(cursor.table.knots, distances);
    if (cursor.type_count == 1) return;
    for (int lane = 0; lane < lanes; ++lane) {
      const int own = cursor.types[slice.slot(lane)];
      for (std::size_t k = 0; k < rows.size(); ++k) {
        // The slot that pads the lists may have any type.
        const int type =
            1 + int(std::min(cursor.types[rows[k][lane]] - 1U, cursor.type_count - 1U));
        const std::int64_t piece = found[k].pieces.get(lane);
        found[k].pieces.set(lane, piece + cursor.first_piece(own, type));
        found[k].reverse_pieces.set(lane, piece + cursor.first_piece(type, own));
      }
    }
  }
  void meet(const NeighbourList::Row&) {
    const Places::Row& row = places.next();
    fractions = row.fractions;
    self.load(cursor.table.pieces, row.pieces);
    other.load(cursor.table.pieces, cursor.type_count == 1 ? row.pieces : row.reverse_pieces);
  }
  Both<Tangent> get(int lane) const {
    const double fraction = fractions.get(lane), per_length = cursor.table.knots.per_length;
    return {self.get(lane).at(fraction, per_length), other.get(lane).at(fraction, per_length)};
  }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the loop passes its own local.
  static const Both<Tangent>& parameter(const Both<Tangent>& both) { return both; }
  void set(int, const Both<Tangent>&) {}
  void end(Slice) {}
};

struct TypedLookUp : ReadBoth<int> {
  using Parameter = const Both<Tangent>&;

  /// What `at_distance` returns.
  struct Unbound {
    const Cubics& cubics;
    int type_count;
    Column& types;

    TypedLookUp bind_to_pairs(Engine& engine, std::source_location site) const {
      engine.storage.check_owns(types, site);
      return {{engine, types}, LookUp(cubics), type_count};
    }
  };

  void declare(Declaration& kernel) const {
    ReadBoth::declare(kernel);
    kernel.may_throw = true;
  }
  std::uint64_t digest() const { return digest_of(ReadBoth::digest(), look_up.digest()); }
  TypedLookUpCursor open(const Piece& piece, std::size_t port) const {
    const Slot count = static_cast<const Surroundings*>(piece.ports[port].table)->nobody;
    const std::span types(piece.in<int>(port), count);
    int least = 1, greatest = 1;
    for (const int type : types) least = std::min(least, type), greatest = std::max(greatest, type);
    check_type(least, type_count), check_type(greatest, type_count);
    return {look_up.table, type_count, types.data()};
  }

  LookUp look_up;
  int type_count;
};

} // namespace hpcweave::particle::detail

namespace hpcweave::dsl {

template <> struct Single<particle::detail::LookUp> : particle::detail::SingleParticle {
  Single(const particle::detail::LookUp& argument, const Spot& /*spot*/, NoTerm& /*term*/)
      : table(argument.table) {}
  void measure(double r2) { place = table.knots.place_of(std::sqrt(r2)); }
  const particle::Tangent parameter() const { return table.at(0, place); }

  particle::detail::LookUpCursor table;
  particle::detail::Knots::Place place{};
};

template <> struct Single<particle::detail::TypedLookUp> : particle::detail::SingleParticle {
  Single(const particle::detail::TypedLookUp& argument, const Spot& spot, NoTerm& /*term*/)
      : cursor{argument.look_up.table, argument.type_count, spot.in<int>()},
        self(cursor.types[spot.at.x]) {
    particle::detail::check_type(self, cursor.type_count);
  }
  void meet(particle::detail::Slot slot) {
    other = cursor.types[slot];
    particle::detail::check_type(other, cursor.type_count);
  }
  void measure(double r2) { place = cursor.table.knots.place_of(std::sqrt(r2)); }
  const particle::Both<particle::Tangent> parameter() const {
    return {cursor.table.at(cursor.first_piece(self, other), place),
            cursor.table.at(cursor.first_piece(other, self), place)};
  }

  particle::detail::TypedLookUpCursor cursor;
  int self, other = 1;
  particle::detail::Knots::Place place{};
};

} // namespace hpcweave::dsl
