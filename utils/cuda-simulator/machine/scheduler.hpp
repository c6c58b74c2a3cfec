/// Runs a launch in an order that is as unkind as CUDA allows. Blocks start in a shuffled order, a
/// few at a time. Their threads take turns at random, and a turn ends just after an access to
/// memory that others see. The lanes of a warp are in step only where the kernel says so.
#pragma once

#include "machine/random.hpp"
#include "machine/thread.hpp"

namespace hpcweave::simulator {

class Scheduler {
public:
  Scheduler(Memory& memory, Random& random) : memory_(memory), random_(random) {}

  /// Throws at the first fault.
  void run(Launch& launch);

private:
  struct Resident {
    Block block;
    std::vector<Thread> storage;
    std::span<Thread> threads;
    /// Counts of threads: those that have not exited, and those among them that wait.
    unsigned live = 0, at_barrier = 0, at_warp_meeting = 0;
  };
  struct Ready {
    Thread* thread;
    Resident* resident;
  };

  void admit(Resident& resident, Launch& launch, Word block_number);
  void note_stop(Resident& resident, Thread& thread);
  void try_warp_meeting(Resident& resident, const Thread& waiter);
  void pass_barrier(Resident& resident);
  void release(Resident& resident, Thread& thread);

  Memory& memory_;
  Random& random_;
  std::array<Resident, 2> residents_;
  std::vector<Ready> ready_;
};

} // namespace hpcweave::simulator
