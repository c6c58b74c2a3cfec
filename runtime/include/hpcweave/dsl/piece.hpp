/// What a sweep is given: some elements to compute, and plain views of the memory for them.
#pragma once

#include <hpcweave/block.hpp>
#include <hpcweave/dsl/bytes.hpp>
#include <hpcweave/dsl/reach.hpp>
#include <hpcweave/dsl/window.hpp>

#include <csetjmp>

namespace hpcweave {
class Step;
class Store;
} // namespace hpcweave

namespace hpcweave::dsl {

/// The memory of one access. Both windows have their origin at the piece's first element, or at its
/// image if the access is mapped. A Pattern lays out `in` as it sees fit.
struct Port {
  Window in;
  Window out; ///< of an access that writes; may be `in` itself
  Store* store = nullptr;
  const void* table = nullptr; ///< what a Pattern says of its layout
  Reach valid = 0;             ///< how far around each cell `in` holds true values
  Reach touched = 0;           ///< gains a checked sweep's reads beyond that, even if it throws
};

/// Work that can hide behind a sweep's arithmetic. What the sweep leaves undone is done after it.
class Chore {
public:
  HPCWEAVE_PARALLEL_SAFE virtual void do_some() noexcept = 0;

protected:
  ~Chore() = default;
};

/// How best to go through a piece of a lattice. It affects speed alone.
struct Traversal {
  Index strip = 0; ///< rows to sweep through all planes before the next rows; 0 for all
  Index run = 0;   ///< cells to sweep between prefetches for the next row; 0 for no prefetches
  Chore* chore = nullptr; ///< to do some of before each run, in place of those prefetches
};

struct Piece {
  /// The addresses to compute or, in a range that counts its elements, those from 0 to the count.
  Box box;
  std::span<Port> ports;        ///< one for each access
  const Block* block = nullptr; ///< that holds the piece, if one does
  Step* step = nullptr;         ///< likewise
  bool is_trial = false;        ///< contributes to no reduction
  bool is_covered = false;      ///< the sweep is known to read only what its ports hold
  Traversal traversal{};
  /// Without a `block`: where a read beyond a port jumps to. The sweep has nothing to destroy.
  std::jmp_buf* way_out = nullptr;

  template <class T> HPCWEAVE_PARALLEL_SAFE const T* in(std::size_t port) const {
    return ports[port].in.as<T>();
  }
  template <class T> HPCWEAVE_PARALLEL_SAFE T* out(std::size_t port) const {
    return ports[port].out.as<T>();
  }
  /// For a checked sweep: finds a value that `port` does not hold, at `offset` from the address
  /// `cell` of the port's Store.
  HPCWEAVE_PARALLEL_SAFE void read_beyond(std::size_t port, Address cell, Address offset,
                                          void* value) const;
};

} // namespace hpcweave::dsl
