/// The addresses that each block of one set reads in the blocks of another, and the plan that
/// brings their values. A map has such links, and so have its reverse and a path of two maps.
#pragma once

#include <hpcweave/plan.hpp>
#include <hpcweave/usgrid/detail/elements.hpp>
#include <hpcweave/usgrid/detail/resolution.hpp>

#include <set>

namespace hpcweave::usgrid::detail {

/// What one block reads, in one buffer. It lasts until the same thread next uses that buffer.
struct Gathered {
  const std::byte* values;
  const Resolution* resolution;
};

class Links {
public:
  /// To the elements of `sources`.
  Links(const std::string& name, std::shared_ptr<Elements> readers,
        const std::shared_ptr<Elements>& sources, Runs runs)
      : Links(name, std::move(readers), sources, sources->cuts(), runs, Layout::dense) {}
  /// To the entries of a map from `sources`. Those of each block start at its entry of `cuts`.
  Links(const std::string& name, std::shared_ptr<Elements> readers,
        std::shared_ptr<Elements> sources, std::vector<Id> cuts)
      : Links(name, std::move(readers), std::move(sources), std::move(cuts), Runs::find,
              Layout::ragged) {}

  /// Replaces the rows of every block with `rows_of(block)`, which it calls for this task's.
  void load(const std::function<Rows(const Block&)>& rows_of);
  /// Changes entry `k` of the row at `position`, which must exist.
  void set(Id position, Id k, Id address);
  HPCWEAVE_PARALLEL_SAFE BlockRows rows(const Block& block) const;
  /// The rows of all blocks. Collective.
  Rows all_rows() const { return decode(AllBlocks::of_input<Id>(rows_)); }
  const Store& store() const { return rows_; }
  /// The rows in a block that `store()` has saved.
  static Rows rows_in(ByteView saved);

  /// Collective. Does the dry run if it is due, and says whether it was.
  bool prepare() {
    if (!replays() || plan_.is_current()) return false;
    resolutions_.assign(readers_->env().block_count(), {});
    plan_.build([this](const Block& block) { return memorise(block); });
    return true;
  }
  /// Whether the loop at `site` has not used `values` with the present rows before.
  bool is_first_use(std::source_location site, const Store& values) {
    return uses_.emplace(site.function_name(), site.line(), site.column(), &values).second;
  }
  /// Makes room after each block's own values for those that it gathers, if these links can use it.
  bool make_room(Store& store) const;
  /// Collective. Returns whether this read has the use of that room.
  bool declare(Step& step, Store& store) const;
  /// Gathers into that room if it may and it is enough, which spares copying the block's own
  /// values, and else into this thread's buffer number `buffer`. If the step misses, the values are
  /// meaningless.
  HPCWEAVE_PARALLEL_SAFE Gathered gather(const Block& block, Store& store, bool has_room,
                                         int buffer) const;

private:
  Links(const std::string& name, std::shared_ptr<Elements> readers,
        std::shared_ptr<Elements> sources, std::vector<Id> cuts, Runs runs, Layout layout);

  /// Entries have no global addresses to search for.
  bool replays() const { return sources_->env().uses_mmat() || layout_ == Layout::ragged; }
  bool reads_own_set() const { return readers_ == sources_ && layout_ == Layout::dense; }
  Index room() const;
  static Rows decode(std::span<const Id> words);
  HPCWEAVE_PARALLEL_SAFE std::vector<Transfer> memorise(const Block& block);

  std::shared_ptr<Elements> readers_, sources_;
  std::vector<Id> cuts_;
  Runs runs_;
  Layout layout_; ///< of the Stores that it reads
  Store rows_;
  Plan plan_;
  std::vector<Resolution> resolutions_;
  std::set<std::tuple<const void*, unsigned, unsigned, const Store*>> uses_;
};

/// Gives a field the values of `outside(0)`, `outside(1)` and so on, as a Static block.
void set_outside(Store& store, ByteView values);

} // namespace hpcweave::usgrid::detail
