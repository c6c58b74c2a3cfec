/// The Stores that one step writes: where their new values go, and how those are kept or dropped.
#pragma once

#include <atomic>
#include <source_location>
#include <vector>

namespace hpcweave::detail {

class StoreMemory;

class Writes {
public:
  /// See the declarations of Step.
  enum class Kind { own_cells, scratch, reads_around, block_by_block, any_block };

  struct Attempt {
    std::source_location site;
    bool is_warm_up;
    bool may_miss;
    bool may_be_undone;
  };

  void clear();
  bool has(const StoreMemory& store) const;
  void add(StoreMemory& store, Kind kind);
  /// Has the old values of `store` stay readable, should it be written too.
  void keep_readable(const StoreMemory& store);

  void start(const Attempt& attempt);
  void commit();
  void discard();
  /// Takes back all that was written. Returns a Store for which that was impossible, if any.
  const StoreMemory* undo();

  // The owned blocks, by index, that have committed themselves and need no other attempt.

  /// From any thread.
  void finish(std::size_t block);
  bool has_finished_blocks() const { return has_finished_blocks_; }
  bool is_finished(std::size_t block) const { return finished_[block] != 0; }

private:
  struct Write {
    StoreMemory* store;
    Kind kind;
  };

  std::vector<Write> writes_;
  std::vector<const StoreMemory*> read_;
  std::vector<char> finished_;
  std::atomic<bool> has_finished_blocks_ = false;
};

} // namespace hpcweave::detail
