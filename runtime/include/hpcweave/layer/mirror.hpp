/// A Store's values in another memory, such as a device's.
///
/// For each owned block, the host's buffer, the mirror's, or both are current. The Store tells its
/// mirror before the host uses a buffer, so values move only when something needs them.
#pragma once

#include <hpcweave/dsl/store_memory.hpp>
#include <hpcweave/dsl/transfer.hpp>

namespace hpcweave {

/// Blocks are known by their index among those that the task owns.
class Mirror {
public:
  virtual ~Mirror() = default;

  /// Makes the host's `buffer` current, and says whether that took a copy. From any thread.
  virtual bool bring_home(std::size_t block, std::span<std::byte> buffer) = 0;
  /// The host is about to change the block. From any thread.
  virtual void outdate(std::size_t block) = 0;
  /// The host's buffers have grown. The elements of one were at `origin`, and laid out as in `old`.
  virtual void reshape(const detail::StoreMemory& store, Index origin, Window old) = 0;
  /// The open step has ended. What it has written beside the mirror's values replaces them, or not.
  virtual void commit() = 0;
  virtual void discard() = 0;
  /// Writes the values that `served` select, one after another. False if the host is to.
  virtual bool pack(std::span<const Transfer> served, const detail::StoreMemory& store,
                    std::byte* to) = 0;
};

/// The elements of the owned block from which `transfer` copies, counted from the first. Throws if
/// it selects others.
Box source_elements(const Transfer& transfer, const detail::StoreMemory& store);

} // namespace hpcweave
