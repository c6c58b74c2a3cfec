/// What a Map holds: its links, and those derived from them when a loop first needs them. Deriving
/// gathers a whole map on every task for a moment.
#pragma once

#include <hpcweave/usgrid/detail/links.hpp>

#include <map>

namespace hpcweave::usgrid::detail {

std::string name_of_map(const Elements& from, const Elements& to);
/// Throws unless `rows` has one row for each element of `from`, and names elements of `to`.
void check_rows(const Elements& from, const Elements& to, const Rows& rows);

class Relation {
public:
  /// Both sets must be placed, and the `rows` checked.
  Relation(std::shared_ptr<Elements> from, std::shared_ptr<Elements> to, const Rows& rows)
      : from_(std::move(from)), to_(std::move(to)), name_(name_of_map(*from_, *to_)),
        forward_(name_, from_, to_, Runs::find) {
    load(rows, to_->positions());
  }

  const std::string& name() const { return name_; }
  const Elements& from() const { return *from_; }
  const Elements& to() const { return *to_; }
  /// One more than the greatest `k` of any `outside(k)` since the rows were last assigned.
  Index outside_count() const { return outside_count_; }
  /// Changes whenever the length of a row may have.
  std::uint64_t shape() const { return shape_; }

  Rows rows() const {
    const Rows placed = forward_.all_rows();
    const std::span<const Id> from_positions = from_->positions();
    return in_users_numbers(placed, from_positions, to_->positions());
  }
  void assign(const Rows& rows) {
    check_rows(*from_, *to_, rows);
    const Rows placed = forward_.all_rows();
    if (!has_shape(rows, placed, from_->positions())) ++shape_;
    load(rows, to_->positions());
  }
  void set(Index number, Index k, Index target) {
    const Id position = from_->position(number);
    // Only the row's owner knows how long it is.
    Sum<Id> arity;
    arity.contribute(std::uint64_t(own_arity(position)));
    combine(arity);
    check_entry(number, k, arity.value());
    const bool is_outside = target < 0 && target >= outside(max_id);
    set_entry(position, Id(k), is_outside ? Id(target) : to_->position(target));
  }

  Links& forward() { return forward_; }
  const Links& forward() const { return forward_; }

  /// Has a row for each entry of this map: the row of `second` that the entry names.
  Links& then(const Relation& second) {
    if (Links* known = paths_.find(second.identity_)) return *known;
    return paths_.add(second.identity_, compose(second, second.forward_.all_rows()));
  }

  /// Has a row for each element of `to`: the entries that name it, from `members` or from all, in
  /// the order of the user's numbers. They are addresses in a Store made by `entry_store`.
  Links& reverse(const std::shared_ptr<Members>& members) {
    const auto key = members ? std::shared_ptr<const void>(members) : identity_;
    if (Links* known = reverses_.find(key)) return *known;
    const Rows rows = forward_.all_rows();
    const std::vector<Id> numbers = members ? members->numbers() : all_numbers();
    return reverses_.add(key, transpose(rows, numbers, from_->positions()));
  }

  /// A new Store of zeros, with an element for each entry.
  std::unique_ptr<Store> entry_store(const std::string& name, std::size_t element_size) const;
  /// Such a Store for what argument number `argument` of a loop adds through this map.
  Store& increments(int argument, std::size_t element_size);

private:
  /// Links that last as long as what they were derived from.
  class Derived {
  public:
    Links* find(const std::shared_ptr<const void>& origin);
    Links& add(const std::shared_ptr<const void>& origin, std::unique_ptr<Links> links);
    void clear() { entries_.clear(); }

  private:
    std::vector<std::pair<std::weak_ptr<const void>, std::unique_ptr<Links>>> entries_;
  };

  // Rows called `placed` are by position, and hold addresses.
  void load(const Rows& rows, std::span<const Id> to_positions);
  void forget_derived();
  static bool has_shape(const Rows& rows, const Rows& placed, std::span<const Id> from_positions);
  Id own_arity(Id position) const;
  void check_entry(Index number, Index k, Id arity) const;
  void set_entry(Id position, Id k, Id address);
  static Rows in_users_numbers(const Rows& placed, std::span<const Id> from_positions,
                               std::span<const Id> to_positions);
  std::vector<Id> all_numbers() const;
  std::unique_ptr<Links> compose(const Relation& second, const Rows& placed_second) const;
  std::unique_ptr<Links> transpose(const Rows& placed, std::span<const Id> numbers,
                                   std::span<const Id> from_positions) const;

  std::shared_ptr<Elements> from_, to_;
  std::string name_;
  Links forward_;
  Index outside_count_ = 0;
  std::uint64_t shape_ = 0;
  std::shared_ptr<const void> identity_; ///< replaced whenever an entry changes
  Derived paths_, reverses_;
  std::map<std::pair<int, std::size_t>, std::unique_ptr<Store>> increments_;
};

} // namespace hpcweave::usgrid::detail
