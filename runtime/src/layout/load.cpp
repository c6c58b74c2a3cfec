#include <hpcweave/detail/floating_point.hpp>
#include <hpcweave/layer/load.hpp>

#include <numeric>

namespace hpcweave::detail {
namespace {

constexpr int window_steps = 32, timed_steps = 4;

} // namespace

std::vector<BlockId> divide(std::span<const double> costs, int parts) {
  const double total = std::accumulate(costs.begin(), costs.end(), 0.0);
  std::vector<BlockId> firsts(parts + 1, BlockId(costs.size()));
  firsts[0] = 0;
  // A block goes to the part in which its middle falls, except that the first part, whose task
  // leads, always gets the first block.
  double before = 0;
  int part = 0;
  for (std::size_t block = 0; block < costs.size(); before += costs[block++]) {
    const double middle = total > 0 ? (before + costs[block] / 2) / total
                                    : (double(block) + 0.5) / double(costs.size());
    while (block > 0 && part + 1 < parts && middle * parts >= part + 1)
      firsts[++part] = BlockId(block);
  }
  return firsts;
}

double busiest(std::span<const double> costs, const std::vector<BlockId>& firsts) {
  double most = 0;
  for (std::size_t part = 0; part + 1 < firsts.size(); ++part)
    most =
        std::max(most, std::reduce(costs.begin() + firsts[part], costs.begin() + firsts[part + 1]));
  return most;
}

Load::Load(std::span<Block* const> blocks) : work_(blocks.size()), seconds_(blocks.size()) {
  for (const Block* block : blocks) weights_.push_back(double(block->box.volume()));
}

void Load::hand_on(BlockId block, Load& other, BlockId anchor) {
  if (work_[block] == 0 && seconds_[block] == 0) return;
  const OwnArithmetic own;
  other.charge(anchor, std::exchange(work_[block], 0));
  other.add_seconds(anchor, std::exchange(seconds_[block], 0));
}

void Load::shorten_window() {
  std::ranges::fill(work_, 0.0);
  steps_ = window_steps - 1;
  is_shortened_ = true;
}

bool Load::timing() const { return is_timed_ && steps_ >= window_steps - timed_steps; }

std::optional<Load::Measured> Load::take_window() { return std::exchange(ended_, std::nullopt); }

void Load::count_step(std::span<Block* const> blocks) {
  if (++steps_ < window_steps) return;
  steps_ = 0;

  const OwnArithmetic own;
  Measured& window = ended_.emplace(Measured{});
  window.was_shortened = std::exchange(is_shortened_, false);
  window.is_charged =
      std::ranges::any_of(blocks, [&](const Block* block) { return work_[block->id] > 0; });
  for (const Block* block : blocks) {
    if (window.is_charged) weights_[block->id] = work_[block->id];
    window.costs.push_back(window.is_charged ? work_[block->id] : 1e6 * seconds_[block->id]);
    work_[block->id] = seconds_[block->id] = 0;
  }
}

} // namespace hpcweave::detail
