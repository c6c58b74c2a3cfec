#include "catalogue.hpp"

#include <hpcweave/weaving/plain_units.hpp>

#include <algorithm>

namespace hpcweave::weaving {

Catalogue& Catalogue::instance() {
  static auto* const catalogue = new Catalogue;
  return *catalogue;
}

std::unordered_set<Key> Catalogue::reads_of(const Layouts& unit, Key start) const {
  std::vector<Key> waiting;
  for (const Node* node = unit.nodes; node->key != 0; ++node)
    if (node->key == start)
      waiting.assign(unit.edges + node->first_edge, unit.edges + node->first_edge + node->edges);

  std::unordered_set<Key> reads, left_out;
  for (auto [node, end] = edges.equal_range(changed_under_vouch); node != end; ++node)
    left_out.insert(node->second.begin(), node->second.end());
  while (!waiting.empty()) {
    const Key key = waiting.back();
    waiting.pop_back();
    if (left_out.contains(key) || !reads.insert(key).second) continue;
    if (edges.contains(if_summarised(key))) waiting.push_back(if_summarised(key));
    for (auto [node, end] = edges.equal_range(edges.contains(key) ? key : if_unwoven(key));
         node != end; ++node)
      waiting.insert(waiting.end(), node->second.begin(), node->second.end());
  }
  return reads;
}

bool Catalogue::has_size(Key type, std::size_t size) const {
  const auto [first, end] = sizes.equal_range(size);
  return std::any_of(first, end, [&](const auto& entry) { return entry.second() == type; });
}

} // namespace hpcweave::weaving
