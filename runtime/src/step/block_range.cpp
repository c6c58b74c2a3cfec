#include "early_exit.hpp"

#include <hpcweave/env.hpp>

#include <ctime>
#include <utility>

namespace hpcweave {
namespace {

constinit thread_local std::span<Block* const> range_in_hand;

/// Processor time, which other jobs on the same core do not inflate.
std::int64_t thread_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * std::int64_t{1'000'000'000} + time.tv_nsec;
}

} // namespace

bool detail::may_leave_a_loop_early() { return is_early_exit_linked; }

std::span<Block* const> detail::blocks_in_hand() { return range_in_hand; }

std::int64_t BlockRange::enter(Env& env, std::span<Block* const> blocks) noexcept {
  range_in_hand = blocks;
  detail::left_block.reset();
  if (env.step().is_running()) env.step().floating_point_.enter();
  return env.task().count > 1 && env.leader().load().timing() ? thread_nanoseconds() : untimed;
}

void BlockRange::enter_block(const Block& block) noexcept { detail::block_in_hand = &block; }

std::int64_t BlockRange::charge_time(Env& env, const Block& block, std::int64_t started) noexcept {
  const detail::OwnArithmetic own;
  const std::int64_t now = thread_nanoseconds();
  env.load().add_seconds(block.id, 1e-9 * double(now - started));
  return now;
}

void BlockRange::leave(Env& env) noexcept {
  detail::block_in_hand = nullptr;
  env.step().floating_point_.leave();
}

void BlockRange::fail() const {
  const BlockId first = empty() ? env_->block_count() : blocks_.front()->id;
  env_->step().fail(std::exchange(detail::left_block, std::nullopt).value_or(first),
                    std::current_exception());
}

BlockRange BlockRange::share(int part, int parts) const {
  thread_local std::vector<double> weights;
  weights.clear();
  for (const Block* block : blocks_) weights.push_back(env_->load().weights()[block->id]);
  const std::vector<BlockId> firsts = detail::divide(weights, parts);

  const BlockRange piece(*env_, blocks_.subspan(firsts[part], firsts[part + 1] - firsts[part]),
                         task_ * parts + part);
  for (Block* block : piece.blocks_) block->ch_tid = piece.task_;
  return piece;
}

} // namespace hpcweave
