/// One thread of a kernel: its registers, its stack, and its checked view of each space.
#pragma once

#include "machine/memory.hpp"
#include "machine/read_only_cache.hpp"

namespace hpcweave::simulator {

inline constexpr unsigned warp_size = 32;

struct Launch {
  Function* kernel;
  Extent grid, block;
  Word dynamic_shared_bytes;
  std::vector<std::byte> parameters;
  ReadOnlyCache cache = {};
};

/// What the threads of a block have in common.
struct Block {
  Launch* launch;
  Memory* memory;
  Extent index;
  /// By variable. Each is empty until it is first used.
  std::vector<std::vector<std::byte>> shared;
};

/// What threads learn of each other at a barrier, a shuffle or a vote.
struct Meeting {
  /// How many took part, and how many of them offered a true predicate.
  unsigned size = 0, votes = 0;
  /// In a warp's meeting, the lanes that took part, and the offer of each.
  std::uint32_t lanes = 0;
  std::array<Word, warp_size> offers = {};
};

class Thread {
public:
  enum class State { ready, at_barrier, at_warp_meeting, exited };

  /// Makes this thread number `rank` of `block`, at the start of the kernel.
  void start(Block& block, unsigned rank);
  /// Runs until the thread waits, exits, or has used memory that others see `accesses` times.
  void run(int accesses);

  State state() const { return state_; }
  const Block& block() const { return *block_; }
  Extent index() const;
  unsigned rank() const { return rank_; }
  unsigned lane() const { return rank_ % warp_size; }
  /// The kernel, the thread and the line of `at`, for a message.
  std::string place(const Instruction& at) const;

  // For instructions. Those that return an instruction give the handler's result.

  Word& operator[](Slot slot) { return registers_[slot]; }

  /// Throws unless the thread may make this access. `bytes` is a power of two.
  std::byte* locate(Space space, Word address, unsigned bytes, Access access);
  const Instruction* after_access(const Instruction& done) {
    return accesses_left_ > 0 ? &done + 1 : stop_after(done, State::ready);
  }
  const Instruction* stop_after(const Instruction& done, State state) {
    next_ = &done + 1;
    state_ = state;
    return nullptr;
  }
  const Instruction* call(const Instruction& site, Word callee_address);
  const Instruction* leave(const Instruction& done);

  // For meetings. A waiting thread has run the instruction that arrives, and the next one reads
  // `meeting`.

  const Instruction& arrival() const { return next_[-1]; }
  void release() { state_ = State::ready; }
  Word offer = 0;
  /// The lanes that the thread waits for, or the number of its barrier.
  std::uint32_t awaited = 0;
  Meeting meeting;

private:
  struct Frame {
    const Function* function;
    /// The caller's instruction.
    const Instruction* site;
    std::size_t first_register, first_byte;
  };

  void enter(const Function& function, const Instruction* site);
  std::byte* locate_in(Space space, Word address, unsigned bytes, Access access);
  std::byte* locate_global(Space space, Word address, unsigned bytes, Access access);
  std::byte* locate_shared(std::uint32_t address, unsigned bytes);

  Word* registers_ = nullptr;
  const Instruction* next_ = nullptr;
  Block* block_ = nullptr;
  int accesses_left_ = 0;
  unsigned rank_ = 0;
  State state_ = State::exited;
  std::vector<Frame> frames_;
  /// It never shrinks, so a register that is read too early holds what another thread left.
  std::vector<Word> register_stack_;
  std::vector<std::byte> local_;
};

} // namespace hpcweave::simulator
