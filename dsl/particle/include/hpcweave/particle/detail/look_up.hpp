/// The arguments that give a pair kernel a spline at the pair's distance.
///
/// A kernel that indexed the table itself would need masked gathers, which few processors do well.
/// Here every lane has a piece, pair or not, so the loop can load those before it calls the kernel.
#pragma once

#include <hpcweave/particle/detail/rangefinder.hpp>
#include <hpcweave/particle/detail/single.hpp>

namespace hpcweave::particle::detail {

inline void check_type(int type, int types) {
  if (type < 1 || type > types)
    throw Error("a particle is of type ", type, ", but the tables are for types 1 to ", types);
}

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

template <> struct Pack<Tangent> {
  Pack<double> values, slopes;

  Tangent get(int lane) const { return {values.get(lane), slopes.get(lane)}; }
  void set(int lane, Tangent tangent) {
    values.set(lane, tangent.value), slopes.set(lane, tangent.slope);
  }
};

struct LookUpCursor {
  static constexpr bool needs_distances = true;

  Knots knots;
  const Cubic* pieces;

  Tangent at(int first_piece, Knots::Place place) const {
    return pieces[first_piece + place.piece].at(place.fraction, knots.per_length);
  }
  /// Likewise for each lane, into each of `results`.
  void at(const Pack<std::int64_t>& numbers, const Pack<double>& fractions,
          auto&... results) const {
    Pack<Cubic> cubics;
    cubics.load(pieces, numbers);
    for_each_lane([&](int lane) {
      const Tangent tangent = cubics.get(lane).at(fractions.get(lane), knots.per_length);
      (results.set(lane, tangent), ...);
    });
  }
  void finish() {}
};

template <> struct Packed<LookUpCursor> {
  LookUpCursor cursor;
  const Places* places = nullptr;
  Pack<Tangent> tangents = {};

  void begin(Slice) {}
  void consult(auto& finder) { places = finder.places(cursor.knots); }
  void meet(const NeighbourList::Row&) {
    cursor.at(places->pieces, places->fractions, tangents);
    ++places;
  }
  Tangent get(int lane) const { return tangents.get(lane); }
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
  static constexpr bool needs_distances = true;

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
  /// Of a row, among those of all types.
  struct Pieces {
    Pack<std::int64_t> self, other;
  };

  TypedLookUpCursor cursor;
  Slice slice = {};
  std::vector<Pieces> all_pieces = {};
  Pieces* pieces = nullptr;
  const Places* places = nullptr;
  Pack<Tangent> self = {}, other = {};

  void begin(Slice next) { slice = next; }
  void consult(auto& finder) {
    places = finder.places(cursor.table.knots);
    if (cursor.type_count == 1) return;
    const Rows rows = finder.rows();
    pieces = room_in(all_pieces, rows.size());
    for (int lane = 0; lane < lanes; ++lane) {
      const int own = cursor.types[slice.slot(lane)];
      for (std::size_t k = 0; k < rows.size(); ++k) {
        // The slot that pads the lists may have any type.
        const int type =
            1 + int(std::min(cursor.types[rows[k][lane]] - 1U, cursor.type_count - 1U));
        pieces[k].self.set(lane, places[k].pieces.get(lane) + cursor.first_piece(own, type));
        pieces[k].other.set(lane, places[k].pieces.get(lane) + cursor.first_piece(type, own));
      }
    }
  }
  void meet(const NeighbourList::Row&) {
    if (cursor.type_count == 1) {
      cursor.table.at(places->pieces, places->fractions, self, other);
    } else {
      cursor.table.at(pieces->self, places->fractions, self);
      cursor.table.at(pieces->other, places->fractions, other);
      ++pieces;
    }
    ++places;
  }
  Both<Tangent> get(int lane) const { return {self.get(lane), other.get(lane)}; }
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

  /// With only one type, the neighbours' are not gathered.
  void declare(Declaration& kernel) const {
    type_count == 1 ? Read::declare(kernel) : ReadBoth::declare(kernel);
    kernel.may_throw = true;
  }
  std::uint64_t digest() const { return digest_of(ReadBoth::digest(), look_up.digest()); }
  TypedLookUpCursor open(const Piece& piece, std::size_t port) const {
    const auto* around = static_cast<const Surroundings*>(piece.ports[port].table);
    const std::span types(piece.in<int>(port), type_count == 1 ? piece.box.hi.x : around->nobody);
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
    if (cursor.type_count > 1) other = cursor.types[slot];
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
