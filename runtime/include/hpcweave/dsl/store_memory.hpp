/// The buffers that hold one field's values on this task's blocks. It is the part of a Store that
/// knows nothing of steps or of other tasks.
///
/// Each Data block has a current buffer, which kernels read, and while it is being written may have
/// a second, whose new values replace the first's when the step is committed.
#pragma once

#include <hpcweave/boundary.hpp>
#include <hpcweave/detail/cache.hpp>
#include <hpcweave/detail/unpadded.hpp>
#include <hpcweave/dsl/partition.hpp>
#include <hpcweave/pool.hpp>

#include <numeric>
#include <source_location>
#include <string>

namespace hpcweave {

class Mirror;

enum class Layout {
  dense,  ///< one element per address
  ragged, ///< any number of elements per block, in one dimension; read through plans alone
};

struct PageState {
  bool valid = false; ///< can be read on this task, at least in part
  bool dirty = false; ///< written by the open step and not yet committed
};

namespace detail {

class Writes;

class StoreMemory {
public:
  StoreMemory(const StoreMemory&) = delete;
  StoreMemory& operator=(const StoreMemory&) = delete;

  const Partition& partition() const { return partition_; }
  const std::string& name() const { return name_; }
  std::size_t element_size() const { return format_.size; }
  ElementFormat format() const { return format_; }
  /// Changes whenever a value may have. The same on every task, and never shared by two Stores.
  std::uint64_t version() const { return version_; }

  /// Names the elements' type. A checkpoint tells problems apart by the Stores whose bytes are all
  /// known to belong to values, since padding may differ between equal runs.
  template <class T> void holds() { unpadded_ = detail::is_unpadded<T>(); }
  bool is_unpadded() const { return unpadded_; }

  /// The addresses that Data blocks hold: by default the Env's box, else less at the upper ends.
  const Box& domain() const { return domain_; }
  /// What holds the other addresses.
  Boundary& boundary() { return boundary_; }
  const Boundary& boundary() const { return boundary_; }
  /// The addresses of the elements of `block`; in a ragged Store, of an owned block, [0, size).
  HPCWEAVE_PARALLEL_SAFE Box elements(const Block& block) const;
  /// Makes each buffer span at least `span`, counted from its block's first element, so that it has
  /// room for a ghost ring. What is outside a block's elements is scratch, and this clears it.
  void reserve(const Box& span);
  /// The bytes from one row to the next, in a span that is `width` elements wide.
  static constexpr Index row_pitch(Index width, Index element_size) {
    const Index row = width * element_size, unit = std::lcm(cache_line, element_size);
    return row >= 4 * cache_line ? (row + unit - 1) / unit * unit : row;
  }
  /// Whether a task's share is so large that each step streams it from memory. The same on every
  /// task; HPCWEAVE_CACHE_MIB sets the threshold, by default 3.
  bool outgrows_cache() const { return domain_.volume() > most_in_cache_; }

  /// Exchanges values, in constant time, with a Store of the same Env, domain and format.
  void swap_values(StoreMemory& other);

  // In a kernel, on its own block. Windows have their origin at the block's first element.

  HPCWEAVE_PARALLEL_SAFE Window current(const Block& block) const;
  /// Where to write all new values of the addresses in `part`; what they hold until then is
  /// unspecified. It is the current buffer itself if the step cannot miss and reads nothing else of
  /// this Store.
  HPCWEAVE_PARALLEL_SAFE Window overwrite(const Block& block, const Box& part = Box::everything());
  /// Likewise, but they start out with their current values.
  HPCWEAVE_PARALLEL_SAFE Window modify(const Block& block, const Box& part = Box::everything());
  /// Where to write the `size` elements that replace those of a ragged block. Never in place.
  HPCWEAVE_PARALLEL_SAFE Window resize(const Block& block, Index size);
  /// In a step that `replaces` this Store: makes what was written to the block current.
  HPCWEAVE_PARALLEL_SAFE void commit(const Block& block);
  /// Or drops it.
  HPCWEAVE_PARALLEL_SAFE void discard(const Block& block);

  // Pages and whole blocks, for aspects. A page is a run of a block's elements, x fastest.

  Index page_size() const { return page_size_; }
  /// One page of an owned block, packed. The last may be short.
  void save_page(const Block& block, Index page, std::byte* values) const;
  /// The elements of an owned block, packed. They take over the memory of `values`.
  Bytes save(const Block& block, Bytes values = {}) const;
  /// The reverse. Afterwards call `Env::reset_mmat` on every task, unless `reassign` came before.
  void load(const Block& block, ByteView values);
  /// Between steps: `current`, to be changed.
  Window edit(const Block& block);

  // For an aspect that keeps the values in another memory too; see layer/mirror.hpp.

  /// Null again once blocks change owner or buffers their shape. The values have then come home.
  Mirror* mirror() const { return mirror_.get(); }
  /// It changes no value.
  void set_mirror(std::unique_ptr<Mirror> mirror) const;
  /// The host's buffer of the owned block number `index`, whether or not it is current.
  std::span<std::byte> host_buffer(std::size_t index) const;
  /// Whether that is known to hold only zeros.
  bool is_blank(std::size_t index) const {
    return layout_ == Layout::dense && !buffers_[index].written;
  }
  /// A block's elements in a copy of its buffer that starts at `buffer`.
  Window window_in(std::byte* buffer) const { return {buffer + origin_, stride_, word_stride_}; }
  /// Whether the open step may overwrite the current values, and keep none of them.
  bool is_written_in_place() const { return is_in_place() && !keeps_old_values_; }

protected:
  using CellReader = bool (*)(void* context, const Block&, Address, void* value);

  StoreMemory(const Partition& partition, std::string name, ElementFormat format, Layout layout,
              Index page_size);
  ~StoreMemory();

  /// "field 'u'", for messages.
  const std::string& purpose() const { return purpose_; }
  void set_domain(const Box& domain);
  /// Drops the blocks that have left this task, and gives zeros to those that have come.
  void follow_owners();
  /// Changes the version.
  void touch();
  /// Of an owned block.
  PageState page_state(const Block& block, Index page) const;

  /// Follows `address` to the block that holds it. False if `from_data` could not read it there.
  bool lookup(Address address, const Block* reader, void* value, CellReader from_data,
              void* context) const;
  void copy_cell(const Block& block, Address address, void* value) const;
  void store_cell(Address address, const void* value);

private:
  friend class Writes;

  /// What a part of a block held before the open step wrote there, packed.
  struct OldValues {
    Box box; ///< counted from the block's first element
    Chunk values;
  };
  struct Buffers {
    Chunk current, next;
    std::vector<OldValues> old;
    Index size = 0, next_size = 0;        ///< of a ragged block
    Index first_dirty = 0, end_dirty = 0; ///< pages
    Box staged_part; ///< all that `next` holds, counted from the first element; empty for the block
    mutable bool written = false; ///< until then, its memory is left untouched
  };
  /// `shared` is in place too, by any thread.
  enum class Writing { no, in_place, shared, staged, double_buffered, rolling };

  bool is_in_place() const { return writing_ == Writing::in_place || writing_ == Writing::shared; }
  const Buffers& buffers(const Block& block) const { return buffers_[block.id - first_owned_]; }
  Buffers& buffers(const Block& block) { return buffers_[block.id - first_owned_]; }
  Window window(const Chunk& chunk) const { return window_in(chunk.data()); }
  void bring_home(std::size_t index) const;
  /// Before the host changes `block`.
  void will_write(const Block& block);
  Index page_count(const Block& block) const;
  void set_span(const Box& span);
  Window stage(const Block& block, Index first_page, Index end_page);
  /// `part` is counted from the windows' origin.
  void copy_part(Window from, Window to, const Box& part) const;
  void check_writable(const Block& block) const;
  void check_unstaged(const Block& block) const;
  /// Throws if the kernel of another block would `use` this one.
  void check_own(const Block& block, const char* use) const;
  void commit();
  void discard();
  /// Before the addresses in `part` change ahead of `refresh`.
  void keep_old_values(const Block& block, const Box& part);
  void forget_old_values();
  /// Takes back all that the open step wrote. False if some old values were not kept.
  bool undo();

  const Partition& partition_;
  std::string name_, purpose_;
  ElementFormat format_;
  Layout layout_;
  bool unpadded_ = false;
  Index page_size_;
  Index most_in_cache_; ///< elements, over all tasks
  Box domain_, span_;
  Address stride_;
  Index word_stride_ = 0, origin_ = 0;
  std::size_t buffer_bytes_ = 0;
  std::uint64_t version_ = 0;
  Writing writing_ = Writing::no;
  std::source_location writer_; ///< the kernel that is writing
  bool keeps_old_values_ = false;
  BlockId first_owned_ = 0;
  std::vector<Buffers> buffers_;
  Boundary boundary_;
  mutable std::unique_ptr<Mirror> mirror_;
};

} // namespace detail
} // namespace hpcweave
