#include <hpcweave/block.hpp>
#include <hpcweave/env.hpp>

#include <ctime>
#include <optional>
#include <utility>

extern "C" [[gnu::weak]] const char hpcweave_has_early_exit;

namespace hpcweave {
namespace {

thread_local const Block* in_hand = nullptr;
/// The block that an exception has just taken this thread out of.
thread_local std::optional<BlockId> left_block;

/// Processor time, which other jobs on the same core do not inflate.
std::int64_t thread_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * std::int64_t{1'000'000'000} + time.tv_nsec;
}

} // namespace

bool detail::has_early_exit() { return &hpcweave_has_early_exit != nullptr; }

const Block* detail::block_in_hand() { return in_hand; }

std::int64_t BlockRange::enter(Env& env) noexcept {
  left_block.reset();
  if (env.step().is_running()) env.step().floating_point_.enter();
  return env.task().count > 1 && env.load().timing() ? thread_nanoseconds() : untimed;
}

void BlockRange::enter_block(const Block& block) noexcept { in_hand = &block; }

std::int64_t BlockRange::charge_time(Env& env, const Block& block, std::int64_t started) noexcept {
  const detail::OwnArithmetic own;
  const std::int64_t now = thread_nanoseconds();
  env.load().add_seconds(block.id, 1e-9 * double(now - started));
  return now;
}

void BlockRange::leave(Env& env) noexcept {
  in_hand = nullptr;
  env.step().floating_point_.leave();
}

void BlockRange::leave_early(Env& env, const Block& block, std::size_t range_size) noexcept {
  leave(env);
  if (std::uncaught_exceptions() == 0) return;
  left_block = block.id;
  // No other thread has blocks, and the exception may be on its way past `refresh`.
  if (env.step().is_running() && range_size == env.attempted_.size()) env.step().interrupt();
}

void BlockRange::fail() const {
  const BlockId first = empty() ? env_->block_count() : blocks_.front()->id;
  env_->step().fail(std::exchange(left_block, std::nullopt).value_or(first),
                    std::current_exception());
}

BlockRange BlockRange::share(int part, int parts) const {
  thread_local std::vector<double> weights;
  weights.clear();
  for (const Block* block : blocks_) weights.push_back(env_->load().weight(block->id));
  const std::vector<BlockId> firsts = detail::divide(weights, parts);

  const BlockRange piece(*env_, blocks_.subspan(firsts[part], firsts[part + 1] - firsts[part]),
                         task_ * parts + part);
  for (Block* block : piece.blocks_) block->ch_tid = piece.task_;
  return piece;
}

} // namespace hpcweave
