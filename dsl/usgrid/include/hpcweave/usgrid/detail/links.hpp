/// The addresses that each block of one set reads in the blocks of another, and the plan that
/// brings their values. A map has such links, and so have its reverse and a path of two maps.
#pragma once

#include <hpcweave/dsl/pattern.hpp>
#include <hpcweave/usgrid/detail/elements.hpp>
#include <hpcweave/usgrid/detail/resolution.hpp>

#include <set>

namespace hpcweave::usgrid::detail {

/// As a Pattern, it gathers what a block reads into one array, whose table is a Resolution.
class Links final : public dsl::Pattern {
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
  /// Those of a block whose values in `store()` are `words`.
  static BlockRows view(const Id* words) {
    const Id size = words[0], arity = words[1];
    const Id* body = words + header_words;
    if (arity != varying) return {size, {nullptr, arity}, {body, std::size_t(size) * arity}};
    return {size, {body, 0}, {body + size + 1, std::size_t(body[size])}};
  }
  /// The rows of all blocks. Collective.
  Rows all_rows() const { return decode(AllBlocks::of_input<Id>(rows_)); }
  const Store& store() const { return rows_; }
  /// The rows in a block that `store()` has saved.
  static Rows rows_in(ByteView saved);

  /// Whether the loop at `site` has not used `values` with the present rows before.
  bool is_first_use(std::source_location site, const Store& values) {
    return uses_.emplace(site.function_name(), site.line(), site.column(), &values).second;
  }
  /// Makes room after each block's own values for those that it gathers, if these links can use it.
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
  // A block's rows are stored as their number, their arity or `varying`, their starts if they vary,
  // and their addresses.
  static constexpr Id varying = -1, header_words = 2;

  Links(const std::string& name, std::shared_ptr<Elements> readers,
        std::shared_ptr<Elements> sources, std::vector<Id> cuts, Runs runs, Layout layout);

  bool reads_own_set() const { return readers_ == sources_ && layout_ == Layout::dense; }
  bool uses_room() const { return replays() && reads_own_set(); }
  Index room() const;
  void search(const Block& block, const Read& read, dsl::Port& port) const;
  static std::vector<Id> encode(const Rows& rows);
  static Rows decode(std::span<const Id> words);
  std::vector<Transfer> memorise(const Block& block);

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
