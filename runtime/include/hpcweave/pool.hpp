/// The pools that buffers are drawn from: memory, on huge pages where the system grants them, and
/// memory-mapped files. They grow with the problem and are safe to use from any thread.
///
///   HPCWEAVE_POOL_MEMORY   MiB of memory that a task may use; by default, all of the machine's
///   HPCWEAVE_POOL_FOLDER   where to map files for what does not fit; by default, nowhere
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace hpcweave {

class Pool;

/// Memory from a pool, aligned to a cache line, that goes back when the chunk is destroyed.
class Chunk {
public:
  Chunk() = default;

  std::byte* data() const { return memory_.get(); }
  std::size_t size() const { return memory_ ? memory_.get_deleter().size : 0; }
  explicit operator bool() const { return memory_ != nullptr; }

private:
  friend class Pool;
  struct Release {
    Pool* pool;
    std::size_t size;
    void operator()(std::byte* data) const;
  };

  std::unique_ptr<std::byte, Release> memory_;
};

enum class Contents { any, zeros };

class Pool {
public:
  /// Holds up to `capacity` bytes: in memory or, given a `folder`, in nameless files there.
  explicit Pool(std::size_t capacity, std::string folder = {});
  ~Pool();

  /// An empty chunk if the pool is full.
  Chunk take(std::size_t size, Contents contents);
  std::size_t available() const;
  std::size_t used() const;
  /// The most that was in use at once.
  std::size_t peak() const;

private:
  friend class Chunk;
  struct Arena {
    std::byte* begin;
    std::byte* end;
    std::byte* untouched; ///< all zeros from here on
  };

  void grow(std::size_t size);
  void add_free(std::byte* data, std::size_t size);

  const std::size_t capacity_;
  const std::string folder_;
  mutable std::mutex mutex_;
  std::vector<Arena> arenas_;
  std::map<std::byte*, std::size_t> free_;
  std::size_t used_ = 0, peak_ = 0;
};

/// The program's pools, in the order in which they fill.
const std::vector<std::unique_ptr<Pool>>& pools();

/// Throws, naming `purpose` and the numbers, unless the pools have room for `size` more bytes.
void require_memory(double size, const std::string& purpose);
/// A chunk from the first pool with room. Throws like `require_memory`.
Chunk allocate(std::size_t size, Contents contents, const std::string& purpose);

} // namespace hpcweave
