#include "bisection.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace hpcweave::usgrid::detail {
namespace {

using Edges = std::int64_t;
/// For each block, the number of edges between it and each block that it touches.
using Contacts = std::vector<std::map<Id, Edges>>;

/// How many halves are grown for each cut, from seeds all over the piece.
constexpr std::size_t attempts = 8;

/// Slight contacts are left out, since in a graph without shape every block touches every other.
Contacts contacts_of(const Rows& graph, std::span<const Id> order, std::span<const Id> blocks,
                     Id length) {
  constexpr double least_share = 1.0 / 64; // of the block's border
  const Id count = graph.size() / length;
  Contacts contacts(count);
  std::vector<Edges> edges(count + 1);
  std::vector<Id> touched;
  for (Id own = 0; own < count; ++own) {
    Edges border = 0;
    for (const Id vertex : order.subspan(std::size_t(own) * length, length))
      for (const Id neighbour : graph[vertex]) {
        if (neighbour < 0 || blocks[neighbour] == own) continue;
        const Id other = blocks[neighbour];
        if (edges[other]++ == 0) touched.push_back(other);
        ++border;
      }
    for (const Id other : std::exchange(touched, {})) {
      const Edges shared = std::exchange(edges[other], 0);
      if (other == count || double(shared) < least_share * double(border)) continue;
      contacts[own][other] += shared;
      contacts[other][own] += shared;
    }
  }
  return contacts;
}

struct Half {
  std::set<Id> blocks;
  Edges border = 0;
};

/// Grows half of `piece` from `seed`, always by the block that lengthens the border least.
Half grow_half(const Contacts& contacts, std::span<const Id> piece, Id seed) {
  std::map<Id, Edges> growth; // of the border, for each block that is not yet taken
  for (const Id block : piece) growth[block] = 0;
  for (const Id block : piece)
    for (const auto& [other, edges] : contacts[block])
      if (growth.contains(other)) growth[block] += edges;

  Half half;
  std::set<std::pair<Edges, Id>> touching{{growth[seed], seed}};
  while (half.blocks.size() < piece.size() / 2) {
    const Id block = touching.empty() ? growth.begin()->first : touching.begin()->second;
    half.blocks.insert(block);
    half.border += growth[block];
    touching.erase({growth[block], block});
    growth.erase(block);
    for (const auto& [other, edges] : contacts[block]) {
      if (!growth.contains(other)) continue;
      touching.erase({growth[other], other});
      touching.emplace(growth[other] -= 2 * edges, other);
    }
  }
  return half;
}

void bisect(const Contacts& contacts, std::span<Id> piece) {
  if (piece.size() <= 2) return; // either order is as good
  Half best = grow_half(contacts, piece, piece.front());
  const std::size_t seeds = std::min(attempts, piece.size());
  for (std::size_t i = 1; i < seeds; ++i) {
    Half half = grow_half(contacts, piece, piece[(piece.size() - 1) * i / (seeds - 1)]);
    if (half.border < best.border) best = std::move(half);
  }
  // The half with the first block goes first, which keeps the direction of the sweeps.
  const bool leads = best.blocks.contains(piece.front());
  const auto rest = std::ranges::stable_partition(
      piece, [&](Id block) { return best.blocks.contains(block) == leads; });
  bisect(contacts, {piece.begin(), rest.begin()});
  bisect(contacts, rest);
}

} // namespace

std::vector<Id> blocks_by_bisection(const Rows& graph, std::span<const Id> order, Id length) {
  std::vector<Id> blocks = inverse(order);
  for (Id& position : blocks) position /= length;
  const Contacts contacts = contacts_of(graph, order, blocks, length);

  // The last is a short block, if there is one. It stays last, since blocks start at equal steps.
  Order sequence(contacts.size() + 1);
  std::iota(sequence.begin(), sequence.end(), 0);
  bisect(contacts, std::span(sequence).first(contacts.size()));
  const std::vector<Id> numbers = inverse(sequence);
  for (Id& number : blocks) number = numbers[number];
  return blocks;
}

} // namespace hpcweave::usgrid::detail
