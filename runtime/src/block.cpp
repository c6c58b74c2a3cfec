#include <hpcweave/block.hpp>
#include <hpcweave/env.hpp>

#include <ctime>

namespace hpcweave {
namespace {

/// Processor time, which other jobs on the same core do not inflate.
double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
}

} // namespace

void BlockRange::Iterator::charge_time() {
  const double now = thread_seconds();
  timed_->load().add_seconds((*position_)->id, now - started_);
  started_ = now;
}

BlockRange::Iterator BlockRange::begin() const {
  Iterator first;
  first.position_ = blocks_.data();
  if (!empty() && env_->task().count > 1 && env_->load().timing()) {
    first.timed_ = env_;
    first.started_ = thread_seconds();
  }
  return first;
}

BlockRange::Iterator BlockRange::end() const {
  Iterator last;
  last.position_ = blocks_.data() + blocks_.size();
  return last;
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
