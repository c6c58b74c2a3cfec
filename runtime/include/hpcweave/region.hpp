/// Resolves a whole box of addresses at once, through any chain of virtual blocks, so that a ghost
/// ring is filled by a few copies and no search.
#pragma once

#include <hpcweave/boundary.hpp>
#include <hpcweave/dsl/transfer.hpp>

namespace hpcweave {

namespace detail {
class StoreMemory;
}

/// The part of a resolved box that virtual blocks compute. Apply it after the transfers.
class Patches {
public:
  struct Patch {
    std::size_t block; ///< index in the Boundary
    Box box;
    Address to, direction;
  };

  void add(const Patch& patch) { patches_.push_back(patch); }
  /// In the order in which they apply.
  std::span<const Patch> all() const { return patches_; }
  /// `boundary` must have the same blocks as when the box was resolved; their functions may differ.
  HPCWEAVE_PARALLEL_SAFE void apply(const Boundary& boundary, Window window) const;

private:
  std::vector<Patch> patches_;
};

/// Adds what fills `box` of `store` in a window whose origin is the address `origin`. Addresses
/// that no block holds are left out.
HPCWEAVE_PARALLEL_SAFE void resolve(const detail::StoreMemory& store, const Box& box,
                                    Address origin, std::vector<Transfer>& transfers,
                                    Patches& patches);

} // namespace hpcweave
