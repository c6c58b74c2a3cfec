/// The argument that tells a pair kernel how closely its two particles are bonded.
///
/// Each neighbour is compared with the particle's few relatives as the kernel meets it. So kernels
/// with and without exclusions share one neighbour list.
#pragma once

#include <hpcweave/particle/detail/relatives.hpp>
#include <hpcweave/particle/detail/single.hpp>

namespace hpcweave::particle::detail {

/// For pairs that are one, two and three bonds apart.
using Weights = std::array<double, Relatives::most_bonds>;

/// Sets the lanes of `into` where `a` and `b` are equal. A loop would be compiled to branches.
inline void take_where_equal(Pack<double>& into, const Pack<double>& from, const Pack<Id>& a,
                             const Pack<Id>& b) {
  using Words [[gnu::vector_size(sizeof into)]] = std::int64_t;
  Words old, other, left, right;
  std::memcpy(&old, &into, sizeof old), std::memcpy(&other, &from, sizeof old);
  std::memcpy(&left, &a, sizeof old), std::memcpy(&right, &b, sizeof old);
  const Words chosen = left == right ? other : old;
  std::memcpy(&into, &chosen, sizeof into);
}

/// `Value` is what the loop gets: a double, or a Veto.
template <class Value> struct WeightCursor {
  const Id* names;
  const Claim* claims;
  const Relative* relatives;
  Weights weights;

  void finish() {}
};

template <class Value> struct Packed<WeightCursor<Value>> {
  /// The relatives of a slice that have the same place in their lists.
  struct Rank {
    Pack<Id> ids;
    Pack<double> weights;
  };

  WeightCursor<Value> cursor;
  std::vector<Rank> ranks = {};
  Slot longest = 0;
  Pack<double> met = {};

  void begin(Slice slice) {
    const auto list = [&](int lane) { return cursor.claims[slice.slot(lane)].items; };
    longest = 0;
    for (int lane = 0; lane < lanes; ++lane) longest = std::max(longest, list(lane).count);
    if (ranks.size() < longest) ranks.resize(longest);
    for (Slot k = 0; k < longest; ++k) {
      const auto relative = [&](int lane) {
        constexpr Relative nobody{-2, 1};
        return k < list(lane).count ? cursor.relatives[list(lane).first + k] : nobody;
      };
      ranks[k].ids.fill([&](int lane) { return relative(lane).id; });
      ranks[k].weights.fill([&](int lane) { return cursor.weights[relative(lane).bonds - 1]; });
    }
  }
  void meet(const NeighbourList::Row& row) {
    Pack<Id> others;
    others.fill([&](int lane) { return cursor.names[row[lane]]; });
    met.fill([](int) { return 1.0; });
    for (const Rank& rank : std::span(ranks).first(longest))
      take_where_equal(met, rank.weights, rank.ids, others);
  }
  Value get(int lane) const { return {met.get(lane)}; }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the loop passes its own local.
  static const Value& parameter(const Value& weight) { return weight; }
  void set(int, Value) {}
  void end(Slice) {}
};

template <class Value> struct Weight : dsl::Argument {
  using Parameter = const Value&;
  static constexpr std::size_t access_count = 3;

  Weight(Engine& engine, Relatives& relatives, const Weights& weights)
      : neighbours(engine.neighbours), relatives(relatives), weights(weights) {}
  void declare(Declaration& kernel) const {
    kernel.add(dsl::reads(relatives.names(), neighbours));
    kernel.add(dsl::reads(relatives.claims()));
    kernel.add(dsl::reads(relatives.lists()));
  }
  std::uint64_t digest() const { return digest_of(weights); }
  WeightCursor<Value> open(const Piece& piece, std::size_t port) const {
    return {piece.in<Id>(port), piece.in<Claim>(port + 1), piece.in<Relative>(port + 2), weights};
  }

  Neighbours& neighbours;
  Relatives& relatives;
  Weights weights;
};

/// What `weight` returns, and what `excluding` keeps.
template <class Value> struct Weighing {
  Topology<2>& bonds;
  std::unique_ptr<Relatives>& relatives; ///< null until a kernel needs them
  Weights weights;

  /// Collective.
  Weight<Value> bind_to_pairs(Engine& engine, std::source_location site) const {
    engine.storage.check_owns(bonds.column(), site);
    int depth = Relatives::most_bonds;
    while (depth > 1 && weights[depth - 1] == 1) --depth;
    if (!relatives) relatives = std::make_unique<Relatives>(bonds, site);
    relatives->update(depth, site);
    return {engine, *relatives, weights};
  }
};

/// Spares a user's pair kernel the parameter for a Veto.
template <class Kernel> struct AfterVeto {
  dsl::Local<Kernel> kernel;

  void operator()(const auto& pair, Veto /*veto*/, auto&... parameters) const {
    kernel(pair, parameters...);
  }
};

} // namespace hpcweave::particle::detail

template <class Value>
struct hpcweave::dsl::Single<hpcweave::particle::detail::Weight<Value>>
    : particle::detail::SingleParticle {
  Single(const particle::detail::Weight<Value>& argument, const Spot& spot, NoTerm& /*term*/)
      : cursor(argument.open(spot.piece, spot.port)), list(cursor.claims[spot.at.x].items) {}
  void meet(particle::detail::Slot other) {
    const auto [first, second, third] = cursor.weights;
    weight = 1;
    for (const auto [id, bonds] : std::span(cursor.relatives + list.first, list.count))
      if (id == cursor.names[other]) weight = bonds == 1 ? first : bonds == 2 ? second : third;
  }
  const Value parameter() const { return {weight}; }

  particle::detail::WeightCursor<Value> cursor;
  particle::detail::SlotRange list;
  double weight = 1;
};
