/// The addresses that each block of one set reads in the blocks of another, and the plan that
/// brings their values. A map has such links, and so have its reverse and a path of two maps.
#pragma once

#include <hpcweave/dsl/pattern.hpp>
#include <hpcweave/usgrid/detail/elements.hpp>
#include <hpcweave/usgrid/detail/packed_rows.hpp>

#include <set>

namespace hpcweave::usgrid::detail {

/// As a Pattern, it gathers what a block reads into one array, whose table is a Resolution.
class Links final : public dsl::Pattern {
public:
  /// To the elements of `sources`.
  Links(const std::string& name, std::shared_ptr<Elements> readers,
        std::shared_ptr<Elements> sources, Runs runs);
  /// To the values in ragged Stores on `sources`, such as the entries of a map. Those of each block
  /// start at its entry of `cuts`. A checkpoint leaves these links out.
  Links(const std::string& name, std::shared_ptr<Elements> readers,
        std::shared_ptr<Elements> sources, std::vector<Id> cuts);

  const std::string& name() const { return rows_->name(); }
  /// See `Elements::new_serial`. It is 0 for links that a checkpoint leaves out.
  std::uint64_t serial() const { return serial_; }
  const std::shared_ptr<Elements>& readers() const { return readers_; }
  const std::shared_ptr<Elements>& sources() const { return sources_; }
  /// The first address in each block of the sources, and then their number.
  std::span<const Id> cuts() const { return cuts_; }
  /// The block of the sources that holds `address`.
  const Block& holder(Id address) const;

  /// Replaces the rows of every block with `rows_of(block)`, which it calls for this task's.
  /// `arity` is the length of all rows on all tasks, or else 0.
  void load(const std::function<Rows(const Block&)>& rows_of, Id arity = 0);
  /// Changes entry `k` of the row at `position`, which must exist.
  void set(Id position, Id k, Id address);
  Id arity() const { return arity_; }
  /// Whether the rows of all blocks are.
  bool is_paged() const;
  HPCWEAVE_PARALLEL_SAFE PackedRows rows(const Block& block) const;
  /// The rows of all blocks. Collective.
  Rows all_rows() const { return unpack_rows(AllBlocks::of_input<Id>(*rows_)); }
  const Store& store() const { return *rows_; }
  /// The rows in a block that `store()` has saved.
  static Rows rows_in(ByteView saved);
  /// Gives a new ragged Store on the readers a zero for each entry.
  void make_entries(Store& store) const;

  /// Whether the loop at `site` has not used `values` with the present rows before.
  bool is_first_use(std::source_location site, const Store& values) {
    return uses_.emplace(site.function_name(), site.line(), site.column(), &values).second;
  }
  /// Once prepared: makes room after each block's own values for those that it gathers, if these
  /// links can use it.
  void make_room(Store& store) const;

  bool prepare(std::source_location site) override;
  void declare(Step& step, const Read& read) const override;
  /// Gathers into that room if it may and it is enough, which spares copying the block's own
  /// values.
  void gather(const Block& block, const Read& read, dsl::Port& port) const override;
  std::optional<dsl::Gathering> describe(const Block& block, const Read& read) const override;

  /// Entries have no global addresses to search for.
  bool replays() const { return sources_->env().uses_mmat() || layout_ == Layout::ragged; }
  /// Changes whenever the result of `offsets` may have.
  std::uint64_t edition() const { return plan_.routes().edition(); }
  /// Of links that replay, once prepared: how many of the values that `block` gathers are inside
  /// the set, and then the offset of each of its entries among those values.
  std::vector<Id> offsets(const Block& block) const;

private:
  bool reads_own_set() const { return readers_ == sources_ && layout_ == Layout::dense; }
  bool uses_room() const { return replays() && reads_own_set(); }
  void pack(const Block& block, const Rows& rows);
  void search(const Block& block, const Read& read, dsl::Port& port) const;
  std::vector<Transfer> memorise(const Block& block);

  std::shared_ptr<Elements> readers_, sources_;
  std::uint64_t serial_ = 0;
  std::vector<Id> cuts_;
  Runs runs_;
  Layout layout_; ///< of the Stores that it reads
  Id arity_ = 0;
  Index room_ = 0; ///< for a block and what it gathers, the same on every task
  std::shared_ptr<Store> rows_;
  Plan plan_;
  std::vector<Resolution> resolutions_;
  std::set<std::tuple<const void*, unsigned, unsigned, const Store*>> uses_;
};

/// Gives a field the values of `outside(0)`, `outside(1)` and so on, as a Static block.
void set_outside(Store& store, ByteView values);
/// Leaves `to` as it is if the field has no such value.
void read_outside(const Store& store, Id address, Window to);

} // namespace hpcweave::usgrid::detail
