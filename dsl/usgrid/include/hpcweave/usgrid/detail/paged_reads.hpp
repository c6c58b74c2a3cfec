/// Reads through paged rows, which find each value where its Store holds it. Only what is on other
/// tasks, or outside the set, is brought into a buffer.
///
/// A loop takes such rows a few at a time. It lines up their values in the first-level cache,
/// column by column, so that they are a run and vectorise however irregular the mesh is.
#pragma once

#include <hpcweave/usgrid/detail/links.hpp>

#include <bit>

namespace hpcweave::usgrid::detail {

/// What one block reads of one Store.
class Pages {
public:
  static constexpr Id most_rows = 64, most_columns = 32;

  /// Rows that lead outside are no run, and come in segments of up to `most_rows`.
  const Segment* segments() const { return segments_; }

  /// There is room to line up some rows while the kernel has others. This is the first half.
  template <class T> T* values() const { return reinterpret_cast<T*>(lined_up_); }
  template <class T> T* other_half(const T* half) const {
    return values<T>() + (half == values<T>() ? inside() : 0);
  }
  /// Entry `k` of the i-th of `rows` goes to `half[first_row()[k] + i]`.
  template <class T> [[gnu::noinline]] void line_up(Stretch rows, T* half) const {
    const std::uintptr_t* const origins = origins_.data();
    const unsigned bits = page_bits_;
    const auto value_at = [&](std::uintptr_t slot) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): an origin need not lie in any array.
      return reinterpret_cast<const std::byte*>(origins[slot >> bits] + sizeof(T) * slot);
    };
    constexpr Index ahead = 128;
    const Index count = rows.size();
    const PackedRows::Slot* slots = first_column_ + rows.begin;
    for (Id k = 0; k < arity_; ++k, slots += size_) {
      T* const to = half + k * most_rows;
      const auto copy = [&](Index i) {
        std::memcpy(static_cast<void*>(to + i), value_at(slots[i]), sizeof(T));
      };
      Index i = 0;
      for (; i + group <= count; i += group) {
        // Sets follow each other's order, so later rows read further on.
        const std::byte* const first = value_at(slots[i]);
        hpcweave::detail::prefetch(first + sizeof(T) * ahead, sizeof(T) * group);
        // A group then lies on two pages at most.
        if (Index{1} << bits >= group && is_rising(slots + i) &&
            value_at(slots[i + group - 1]) == first + sizeof(T) * (group - 1)) {
          std::memcpy(static_cast<void*>(to + i), first, sizeof(T) * group);
          continue;
        }
#pragma GCC unroll 8
        for (Index j = 0; j < group; ++j) copy(i + j);
      }
      for (; i < count; ++i) copy(i);
    }
  }
  static const Id* first_row();
  /// Before many rows, as each of these values would wait for memory by itself. It acts once.
  HPCWEAVE_PARALLEL_SAFE void prefetch_isolated() const;

  /// For rows that are no run, once they are in the first half: copies the values of their outside
  /// entries to the offsets from `inside()` on, and gives the offset of every entry.
  HPCWEAVE_PARALLEL_SAFE const Id* set_outside_apart(Stretch rows) const;
  Id inside() const { return arity_ * most_rows; }

private:
  friend class PagedReads;
  static constexpr Index group = 8;

  /// Whether each of a `group` of slots is one more than the last.
  static bool is_rising(const PackedRows::Slot* slots) {
    using Slots [[gnu::vector_size(sizeof *slots * group)]] = PackedRows::Slot;
    Slots found;
    std::memcpy(&found, slots, sizeof found);
    const auto gaps = std::bit_cast<std::array<std::uint64_t, 2>>(found - slots[0] -
                                                                  Slots{0, 1, 2, 3, 4, 5, 6, 7});
    return (gaps[0] | gaps[1]) == 0;
  }

  const PackedRows::Slot* first_column_ = nullptr;
  Id size_ = 0, arity_ = 0;
  int page_bits_ = 0;
  const Segment* segments_ = nullptr;
  /// For each page, where slot 0 would be if all lay as that page's do.
  std::vector<std::uintptr_t> origins_;
  Index first_outside_slot_ = 0;
  std::size_t element_size_ = 0;
  std::byte* lined_up_ = nullptr;
  mutable std::span<const PackedRows::Slot> isolated_;
  mutable std::vector<Id> offsets_;
};

/// The Pattern whose table is Pages.
class PagedReads final : public dsl::Pattern {
public:
  explicit PagedReads(const Links& links)
      : links_(links), plan_(links.readers()->env(), links.sources()->env()) {}

  /// After the rows have changed.
  void invalidate() { plan_.invalidate(); }

  bool prepare(std::source_location site) override;
  void declare(Step& step, const Read& read) const override { step.reads(read.store, plan_); }
  void gather(const Block& block, const Read& read, dsl::Port& port) const override;

private:
  struct Memo {
    /// Of the pages that this task does not hold. They follow each other in the buffer, where only
    /// the values that the rows name are filled in.
    Index foreign_length = 0;
    std::vector<std::pair<Id, Index>> outside; ///< addresses, and their places
    std::vector<Segment> segments;
    /// Slots on held pages that no prefetch from earlier pages reaches.
    std::vector<PackedRows::Slot> isolated;
  };

  bool is_held(Id address) const { return address >= 0 && links_.holder(address).is_valid(); }
  std::vector<Transfer> memorise(const Block& block);

  const Links& links_;
  Plan plan_;
  std::vector<Memo> memos_; ///< for each owned block
};

} // namespace hpcweave::usgrid::detail
