/// Reads through paged rows, which find each value where its Store holds it. Only what is on other
/// tasks, or outside the set, is brought into a buffer.
///
/// A loop takes such rows a few at a time. It lines up their values in the first-level cache,
/// column by column, so that they are a run and vectorise however irregular the mesh is.
#pragma once

#include <hpcweave/usgrid/detail/links.hpp>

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
    constexpr Index group = 8, ahead = 128;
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
        hpcweave::detail::prefetch(value_at(slots[i]) + sizeof(T) * ahead, sizeof(T) * group);
#pragma GCC unroll 8
        for (Index j = 0; j < group; ++j) copy(i + j);
      }
      for (; i < count; ++i) copy(i);
    }
  }
  static const Id* first_row();

  /// For rows that are no run, once they are in the first half: copies the values of their outside
  /// entries to the offsets from `inside()` on, and gives the offset of every entry.
  HPCWEAVE_PARALLEL_SAFE const Id* set_outside_apart(Stretch rows) const;
  Id inside() const { return arity_ * most_rows; }

private:
  friend class PagedReads;

  const PackedRows::Slot* first_column_ = nullptr;
  Id size_ = 0, arity_ = 0;
  int page_bits_ = 0;
  const Segment* segments_ = nullptr;
  /// For each page, where slot 0 would be if all lay as that page's do.
  std::vector<std::uintptr_t> origins_;
  Index first_outside_slot_ = 0;
  std::size_t element_size_ = 0;
  std::byte* lined_up_ = nullptr;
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
  /// The pages of a block's rows that this task does not hold. They follow each other in the
  /// buffer, where only the values that the rows name are filled in.
  struct Foreign {
    Index length = 0;
    std::vector<std::pair<Id, Index>> outside; ///< addresses, and their places
    std::vector<Segment> segments;
  };

  bool is_held(Id address) const { return address >= 0 && links_.holder(address).is_valid(); }
  std::vector<Transfer> memorise(const Block& block);

  const Links& links_;
  Plan plan_;
  std::vector<Foreign> foreign_; ///< for each owned block
};

} // namespace hpcweave::usgrid::detail
