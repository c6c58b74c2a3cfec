/// `ld.global.nc` reads through a cache that no store brings up to date. Compilers use it where
/// they are told that memory does not change, and on a GPU a false promise gives stale values in
/// silence.
#pragma once

#include "machine/error.hpp"
#include "machine/memory.hpp"

#include <unordered_map>

namespace hpcweave::simulator {

/// What one launch has done with each byte of global memory.
class ReadOnlyCache {
public:
  enum Use : std::uint8_t { loaded = 1, stored = 2 };

  /// The access is aligned. Throws if a byte now has both uses, in whichever order.
  void note(Word address, unsigned bytes, Use use) {
    std::uint8_t* uses = pages_[address / page_bytes].data() + address % page_bytes;
    for (unsigned i = 0; i < bytes; ++i) {
      uses[i] |= use;
      if (uses[i] != use)
        throw Error{Result::launch_failed, "the launch both stores to " + hex(address + i) +
                                               " and reads it with ld.global.nc"};
    }
  }

private:
  static constexpr Word page_bytes = 1024;
  std::unordered_map<Word, std::array<std::uint8_t, page_bytes>> pages_;
};

} // namespace hpcweave::simulator
