/// A PTX module, decoded to be run: each instruction is a function and the registers that it uses.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

namespace hpcweave::simulator {

/// What a register holds. A narrower value is in the low bits, and its readers ignore the rest.
using Word = std::uint64_t;

template <class T> T from_word(Word word) {
  if constexpr (std::is_same_v<T, bool>)
    return word & 1;
  else if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<T>(std::uint32_t(word));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<T>(word);
  else
    return T(word);
}

/// Extends the sign of a signed type, as a load or a conversion into a wider register must.
template <class T> Word to_word(T value) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<std::uint32_t>(value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<Word>(value);
  else
    return Word(value);
}

/// The number of a register of the running function. Literals are kept in registers too.
using Slot = std::uint32_t;
/// Holds the local address of the running function's frame.
inline constexpr Slot frame_slot = 0;

enum class Space : std::uint8_t { generic, global, constant, shared, local, parameter };

struct Instruction;
class Thread;

/// Returns the next instruction, or null when the thread has stopped for now.
using Handler = const Instruction* (*)(const Instruction&, Thread&);

struct Instruction {
  Handler run = nullptr;
  /// The result first, if there is one.
  std::array<Slot, 5> slots = {};
  std::uint32_t line = 0;
  /// Added to an address. In a branch, the distance; in a call, the index of its `Call`; at a
  /// barrier, whether the lanes of a warp must all come by this instruction.
  std::int64_t offset = 0;
  Space space = Space::generic;
  /// The elements of a vector.
  std::uint8_t count = 1;
};

inline constexpr Word max_shared_bytes = 48 * 1024, max_local_bytes = 512 * 1024;

/// `alignment` is a power of two.
constexpr Word align_up(Word offset, Word alignment) {
  return (offset + alignment - 1) & -alignment;
}

/// A part of a frame, or of a kernel's parameters.
struct Area {
  std::uint32_t offset = 0, bytes = 0;
};

struct Signature {
  Area result;
  std::vector<Area> parameters;
};

/// Where the caller's frame holds the arguments and takes the result.
using Call = Signature;

struct Extent {
  unsigned x = 1, y = 1, z = 1;
  Word volume() const { return Word(x) * y * z; }
  bool operator==(const Extent&) const = default;
};

/// What the launches of one kernel have done. Bytes are those of global and constant memory.
struct Usage {
  Word launches = 0, threads = 0, instructions = 0, loaded = 0, stored = 0;
};

struct Module;

struct Function {
  std::string name;
  const Module* module = nullptr;
  bool is_kernel = false;
  Signature signature;
  /// Empty until the function is defined.
  std::vector<Instruction> code;
  std::vector<Call> calls;
  std::vector<std::pair<Slot, Word>> literals;
  Slot slot_count = frame_slot + 1;
  /// Local variables, the parameters of a function that is no kernel, and arguments of calls.
  std::uint32_t frame_bytes = 0;
  Word frame_alignment = 1;

  // For kernels.
  std::uint32_t parameter_bytes = 0;
  /// Of the shared variables that the kernel's own body names.
  Word shared_bytes = 0;
  Word max_threads = 1024;
  /// The one shape of block that is allowed, unless it is empty.
  Extent required_block = {0, 0, 0};
  Usage usage;
};

struct Module {
  std::deque<Function> functions;
  /// The size of each shared variable. The first is the one whose size the launch gives.
  std::vector<Word> shared_sizes = {0};
};

/// The address map. An address says what it points into, so that each access is checked against
/// its own variable or allocation. The host can use none of these, for they are not canonical.
namespace address_map {

/// A generic address in shared, local or parameter memory is that space's window plus the address
/// within the space. Global and constant addresses are generic as they are.
inline constexpr int window_shift = 56;
constexpr Word window(Space space) {
  return space < Space::shared ? 0 : Word(space) << window_shift;
}

/// The space whose window holds a generic address, or else `generic`.
constexpr Space space_of(Word address) {
  const Word window = address >> window_shift;
  const bool named = window >= Word(Space::shared) && window <= Word(Space::parameter);
  return named ? Space(window) : Space::generic;
}

inline constexpr int shared_shift = 20;
constexpr Word shared_variable(Word index) { return (index + 1) << shared_shift; }

constexpr Word function(Word index) { return (Word(8) << window_shift) + index; }

inline constexpr Word allocations = Word(1) << 62;

} // namespace address_map

} // namespace hpcweave::simulator
