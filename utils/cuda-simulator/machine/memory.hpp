/// All that kernels and copies can reach: the device's allocations.
#pragma once

#include "machine/program.hpp"

#include <cstddef>
#include <span>

namespace hpcweave::simulator {

/// What memory holds before it is written: a NaN as a `double` and as two `float`s, and far out
/// of range as an index or an address.
inline constexpr Word garbage = 0x7ff7a5a5'7fa5a5a5;
void fill_with_garbage(std::span<std::byte> bytes);

std::string hex(Word number);

enum class Access { load, store, update };

class Memory {
public:
  enum class Kind : std::uint8_t { allocation, variable, constant, freed };

  explicit Memory(Word capacity) : capacity_(capacity) {}

  /// No address is given out twice, so a stale one is always noticed.
  Word allocate(Word bytes, Kind kind);
  void free(Word address);

  /// Where the simulator keeps these bytes. Throws unless one live allocation holds them all.
  std::byte* locate(Word address, Word bytes) {
    const Word index = (address - address_map::allocations) >> index_shift;
    if (index < allocations_.size()) {
      auto& held = allocations_[index].bytes;
      const Word offset = address - start_of(index);
      if (offset < held.size() && bytes <= held.size() - offset) return held.data() + offset;
    }
    refuse(address);
  }

  static bool is_on_device(Word address) { return address >= address_map::allocations; }
  /// `address` must have been located.
  bool is_constant(Word address) const {
    return allocations_[(address - address_map::allocations) >> index_shift].kind == Kind::constant;
  }

  Word capacity() const { return capacity_; }
  Word used() const { return used_; }
  Word peak() const { return peak_; }

private:
  struct Allocation {
    std::vector<std::byte> bytes;
    Kind kind;
  };

  /// Each allocation starts in the middle of its own range of addresses, so that an access before
  /// it is still blamed on it. It is aligned to the 256 bytes that CUDA promises, and no further.
  static constexpr int index_shift = 36;
  static constexpr Word largest = Word(1) << (index_shift - 2);
  static constexpr Word start_of(Word index) {
    return address_map::allocations + (index << index_shift) + 2 * largest + 256;
  }

  [[noreturn]] void refuse(Word address) const;
  std::string why_unreachable(Word address) const;

  std::vector<Allocation> allocations_;
  Word capacity_, used_ = 0, peak_ = 0;
};

} // namespace hpcweave::simulator
