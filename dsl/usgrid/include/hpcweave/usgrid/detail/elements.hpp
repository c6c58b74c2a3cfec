/// What the copies of a Set share: its Env, in which an element's address is its position in an
/// order chosen for locality, and the translation between positions and the user's numbers.
#pragma once

#include <hpcweave/usgrid/detail/all_blocks.hpp>
#include <hpcweave/usgrid/detail/ordering.hpp>
#include <hpcweave/usgrid/detail/resolution.hpp>

namespace hpcweave::usgrid::detail {

class Drawing;

class Elements {
public:
  Elements(std::string name, Index size);

  const std::string& name() const { return name_; }
  Id size() const { return size_; }
  /// Where each block starts, and then `size()`.
  std::vector<Id> cuts() const;

  /// Tells the guard the subsets of this set apart, and the maps from it, alike in every run.
  std::uint64_t new_serial() { return ++last_serial_; }

  bool is_placed() const { return env_ != nullptr; }
  /// Once only. An empty `order` stands for the user's.
  void place(const Order& order = {}) {
    env_ = std::make_unique<Env>(env_cuts());
    adopt(order);
  }

  /// Null unless the set is part of a mesh.
  std::shared_ptr<const Drawing> drawing() const { return drawing_.lock(); }
  void draw_as(const std::shared_ptr<const Drawing>& drawing) { drawing_ = drawing; }

  // Once placed.

  Env& env() const { return *env_; }
  /// Of each element. Collective. Every task holds this table until the next loop over any set.
  std::span<const Id> positions() const {
    if (table_->empty()) hold_table(gather_positions());
    return *table_;
  }
  /// Before a loop, so that a task's memory in a step does not grow with the job.
  static void drop_tables();
  /// Collective. Throws if there is no such element.
  Id position(Index number) const {
    check_number(number);
    if (!table_->empty() || lookups_ > 1024 + size_ / 64) return positions()[number];
    hpcweave::detail::Alone::refuse("read a cell");
    if (!own_positions_) own_positions_ = share_of(gather_positions(), ".positions");
    Id found = 0;
    own_positions_->get({number, 0, 0}, &found);
    ++lookups_;
    return found;
  }
  void check_number(Index number) const;
  /// The number of the element at each position.
  const std::shared_ptr<Store>& numbers() const { return numbers_; }
  HPCWEAVE_PARALLEL_SAFE std::span<const Id> numbers(const Block& block) const;
  /// Fills a new dense Store from `values`, which are in the user's order.
  template <class T> void load(Store& store, std::span<const T> values) const {
    for (const Block* block : env_->owned()) {
      Bytes packed(block->box.volume() * sizeof(T));
      std::byte* to = packed.data();
      for (const Id number : numbers(*block)) {
        std::memcpy(to, &values[number], sizeof(T));
        to += sizeof(T);
      }
      store.load(*block, packed);
    }
  }

  /// Says that the loop at `site` is changing `field` in place, and could not take that back.
  void start_adding(std::source_location site, const Store& field);
  void finish_adding() { damage_.clear(); }
  /// Throws if an exception has come between those two.
  void check_intact() const {
    if (!damage_.empty()) throw Error(damage_);
  }

private:
  Cuts env_cuts() const;
  std::vector<Id> gather_positions() const { return inverse(AllBlocks::of_input<Id>(*numbers_)); }
  void adopt(const Order& order);
  void hold_table(std::vector<Id> positions) const;
  std::unique_ptr<Store> share_of(std::span<const Id> values, const std::string& suffix) const;

  std::string name_;
  Id size_;
  std::uint64_t last_serial_ = 0;
  std::unique_ptr<Env> env_;
  /// Addressed by number, and made for the first look-up.
  mutable std::unique_ptr<Store> own_positions_;
  std::shared_ptr<std::vector<Id>> table_ = std::make_shared<std::vector<Id>>();
  /// Since the table was last gathered, which costs less than many of them.
  mutable Index lookups_ = 0;
  std::shared_ptr<Store> numbers_;
  std::weak_ptr<const Drawing> drawing_;
  std::string damage_;
};

inline Stretch positions_of(const Block& block) { return {Id(block.box.lo.x), Id(block.box.hi.x)}; }

/// What the copies of a Subset share: the stretches of each block that belong to it.
class Members {
public:
  Members(std::shared_ptr<Elements> set, std::span<const Id> numbers)
      : set_(std::move(set)), serial_(set_->new_serial()),
        stretches_(set_->env(), set_->name() + ".subset", sizeof(Stretch), Layout::ragged) {
    load(numbers, set_->positions());
  }

  Id size() const { return size_; }
  HPCWEAVE_PARALLEL_SAFE std::span<const Stretch> stretches(const Block& block) const;
  /// A byte for each element of the block, which is 1 for a member.
  Bytes flags(const Block& block) const;
  /// Tells these members from all others.
  std::uint64_t edition() const { return edition_; }
  /// See `Elements::new_serial`.
  std::uint64_t serial() const { return serial_; }
  /// In ascending order. Collective.
  std::vector<Id> numbers() const {
    const std::vector<Stretch> stretches = AllBlocks::of_input<Stretch>(stretches_);
    return numbers_in(stretches, set_->positions());
  }

private:
  void load(std::span<const Id> numbers, std::span<const Id> positions);
  std::vector<Id> numbers_in(std::span<const Stretch> stretches,
                             std::span<const Id> positions) const;

  std::shared_ptr<Elements> set_;
  std::uint64_t serial_;
  Store stretches_;
  std::uint64_t edition_ = 0;
  Id size_ = 0;
};

} // namespace hpcweave::usgrid::detail
