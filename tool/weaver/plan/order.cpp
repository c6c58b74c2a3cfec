#include "weaver/plan/order.hpp"

#include <llvm/ADT/STLExtras.h>

namespace hpcweave::weaver {

std::optional<std::vector<size_t>> nest_aspects(size_t count, llvm::ArrayRef<const Order*> orders) {
  std::vector<std::set<size_t>> outside(count);
  for (const Order* order : orders) {
    std::set<size_t> earlier;
    for (const std::vector<size_t>& rank : order->ranks) {
      for (const size_t aspect : rank) {
        outside[aspect].insert(earlier.begin(), earlier.end());
        outside[aspect].erase(aspect);
      }
      earlier.insert(rank.begin(), rank.end());
    }
  }

  // Each aspect in turn, after those that must be outside it.
  enum class State { waiting, placing, placed };
  std::vector<State> states(count, State::waiting);
  std::vector<size_t> nesting;
  const auto place = [&](const auto& self, size_t aspect) -> bool {
    if (states[aspect] != State::waiting) return states[aspect] == State::placed;
    states[aspect] = State::placing;
    if (!llvm::all_of(outside[aspect], [&](size_t outer) { return self(self, outer); }))
      return false;
    states[aspect] = State::placed;
    nesting.push_back(aspect);
    return true;
  };
  for (size_t aspect = 0; aspect < count; ++aspect)
    if (!place(place, aspect)) return std::nullopt;
  return nesting;
}

} // namespace hpcweave::weaver
