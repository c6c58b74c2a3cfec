#include "machine/scheduler.hpp"

#include "machine/error.hpp"

#include <cfenv>
#include <numeric>

namespace hpcweave::simulator {
namespace {

using State = Thread::State;

constexpr int longest_turn = 24;

/// Kernels neither see the host's rounding mode and traps, nor raise its flags.
class DefaultFloatingPoint {
public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_;
};

/// Gives each number below `count` once, from a random start by a random stride.
class ShuffledRange {
public:
  ShuffledRange(Word count, Random& random)
      : count_(count), left_(count), at_(random.below(count)) {
    do stride_ = 1 + random.below(count);
    while (std::gcd(stride_, count) != 1);
  }
  bool empty() const { return left_ == 0; }
  Word take() {
    --left_;
    return at_ = (at_ + stride_) % count_;
  }

private:
  Word count_, left_, at_, stride_;
};

std::span<Thread> warp_of(std::span<Thread> threads, const Thread& member) {
  const std::size_t first = member.rank() - member.lane();
  return threads.subspan(first, std::min<std::size_t>(warp_size, threads.size() - first));
}

/// Whether two waiting threads wait for each other, in instructions of one kind.
bool wait_together(const Thread& a, const Thread& b) {
  return a.state() == b.state() && a.awaited == b.awaited &&
         (&a.arrival())[1].run == (&b.arrival())[1].run;
}

[[noreturn]] void fail(const Thread& waiter, const std::string& why) {
  throw Error{Result::launch_failed, waiter.place(waiter.arrival()) + ": " + why};
}

} // namespace

void Scheduler::run(Launch& launch) {
  const DefaultFloatingPoint environment;
  ShuffledRange blocks(launch.grid.volume(), random_);
  for (Resident& resident : residents_)
    if (!blocks.empty()) admit(resident, launch, blocks.take());

  while (!ready_.empty()) {
    Ready& chosen = ready_[random_.below(ready_.size())];
    const auto [thread, resident] = chosen;
    thread->run(1 + int(random_.below(longest_turn)));
    if (thread->state() == State::ready) continue;
    chosen = ready_.back();
    ready_.pop_back();
    note_stop(*resident, *thread);
    if (resident->live == 0 && !blocks.empty()) admit(*resident, launch, blocks.take());
  }
}

void Scheduler::admit(Resident& resident, Launch& launch, Word block_number) {
  const Extent grid = launch.grid;
  resident.block = {&launch,
                    &memory_,
                    Extent{unsigned(block_number % grid.x),
                           unsigned(block_number / grid.x % grid.y),
                           unsigned(block_number / grid.x / grid.y)},
                    {}};
  resident.block.shared.resize(launch.kernel->module->shared_sizes.size());
  resident.live = launch.block.volume();
  if (resident.storage.size() < resident.live) resident.storage.resize(resident.live);
  resident.threads = {resident.storage.data(), resident.live};
  for (unsigned rank = 0; rank < resident.live; ++rank) {
    resident.threads[rank].start(resident.block, rank);
    ready_.push_back({&resident.threads[rank], &resident});
  }
  launch.kernel->usage.threads += resident.live;
}

void Scheduler::note_stop(Resident& resident, Thread& thread) {
  if (thread.state() == State::at_barrier) {
    ++resident.at_barrier;
  } else if (thread.state() == State::at_warp_meeting) {
    ++resident.at_warp_meeting;
    if (!(thread.awaited >> thread.lane() & 1)) fail(thread, "the lane is not in its own mask");
    try_warp_meeting(resident, thread);
  } else {
    // Nobody waits for a thread that has exited.
    --resident.live;
    if (resident.at_warp_meeting > 0)
      for (const Thread& other : warp_of(resident.threads, thread))
        if (other.state() == State::at_warp_meeting) try_warp_meeting(resident, other);
  }
  if (resident.live == 0 || resident.at_barrier + resident.at_warp_meeting < resident.live) return;
  for (const Thread& other : resident.threads)
    if (other.state() == State::at_warp_meeting)
      fail(other, "deadlock: lanes of the mask " + hex(other.awaited) + " wait somewhere else");
  pass_barrier(resident);
}

void Scheduler::try_warp_meeting(Resident& resident, const Thread& waiter) {
  const std::span<Thread> warp = warp_of(resident.threads, waiter);
  std::uint32_t lanes = 0;
  for (const Thread& other : warp) {
    if (!(waiter.awaited >> other.lane() & 1) || other.state() == State::exited) continue;
    if (!wait_together(other, waiter)) return;
    lanes |= 1u << other.lane();
  }

  Meeting meeting{.size = unsigned(std::popcount(lanes)), .lanes = lanes};
  meeting.offers.fill(garbage);
  for (const Thread& other : warp) {
    if (!(lanes >> other.lane() & 1)) continue;
    meeting.offers[other.lane()] = other.offer;
    meeting.votes += from_word<bool>(other.offer);
  }
  for (Thread& other : warp) {
    if (!(lanes >> other.lane() & 1)) continue;
    other.meeting = meeting;
    release(resident, other);
  }
}

void Scheduler::pass_barrier(Resident& resident) {
  unsigned votes = 0;
  const Thread* previous = nullptr;
  for (const Thread& thread : resident.threads) {
    if (thread.state() == State::exited) continue;
    if (previous && !wait_together(thread, *previous))
      fail(thread, "deadlock: threads of the block wait at another barrier");
    const bool same_warp = previous && previous->rank() / warp_size == thread.rank() / warp_size;
    const bool must_be_aligned = thread.arrival().offset != 0;
    if (same_warp && must_be_aligned && &previous->arrival() != &thread.arrival())
      fail(thread, "the warp has diverged: its other lanes are at the barrier on line " +
                       std::to_string(previous->arrival().line));
    votes += from_word<bool>(thread.offer);
    previous = &thread;
  }
  for (Thread& thread : resident.threads) {
    if (thread.state() == State::exited) continue;
    thread.meeting.size = resident.live;
    thread.meeting.votes = votes;
    release(resident, thread);
  }
}

void Scheduler::release(Resident& resident, Thread& thread) {
  --(thread.state() == State::at_barrier ? resident.at_barrier : resident.at_warp_meeting);
  thread.release();
  ready_.push_back({&thread, &resident});
}

} // namespace hpcweave::simulator
