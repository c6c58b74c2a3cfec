/// What a Map holds: its links, and what is derived from them when a loop first needs it.
#pragma once

#include <hpcweave/usgrid/detail/matrix_entries.hpp>
#include <hpcweave/usgrid/detail/paged_reads.hpp>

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

  /// Null unless the links are paged, and replay.
  PagedReads* paged_reads() {
    return forward_.is_paged() && forward_.replays() ? &paged_reads_ : nullptr;
  }
  Scatter& scatter() { return scatter_; }

  // Collective. The first two gather a whole map on every task for a moment, when first called.

  /// Has a row for each entry of this map: the row of `second` that the entry names.
  Links& then(const Relation& second) {
    std::shared_ptr<Links>& known = paths_.from(second.identity_);
    if (!known) known = compose(second, second.forward_.all_rows());
    return *known;
  }
  /// For adding element matrices to fields on this map.
  Scatter& assembly(const Relation& rows, const Relation& columns, std::source_location site) {
    std::shared_ptr<MatrixEntries>& known = matrices_.from(rows.identity_, columns.identity_);
    if (!known)
      known = std::make_shared<MatrixEntries>(forward_, forward_.all_rows(), rows.forward_,
                                              columns.forward_, site, combine);
    return known->scatter();
  }
  /// Whether any row among `members`, or among all, has an outside entry.
  bool leads_outside(const std::shared_ptr<Members>& members) {
    if (outside_count_ == 0 || !members) return outside_count_ > 0;
    std::shared_ptr<bool>& known = leads_outside_.from(members);
    if (!known) known = std::make_shared<bool>(find_outside(*members, combine));
    return *known;
  }

  /// A new Store of zeros, with an element for each entry.
  std::unique_ptr<Store> entry_store(const std::string& name, std::size_t element_size) const;

private:
  // Rows called `placed` are by position, and hold addresses.
  void load(const Rows& rows, std::span<const Id> to_positions);
  void forget_derived();
  static bool has_shape(const Rows& rows, const Rows& placed, std::span<const Id> from_positions);
  Id own_arity(Id position) const;
  void check_entry(Index number, Index k, Id arity) const;
  void set_entry(Id position, Id k, Id address);
  static Rows in_users_numbers(const Rows& placed, std::span<const Id> from_positions,
                               std::span<const Id> to_positions);
  std::unique_ptr<Links> compose(const Relation& second, const Rows& placed_second) const;
  bool find_outside(const Members& members, Combine combine) const;

  std::shared_ptr<Elements> from_, to_;
  std::string name_;
  Links forward_;
  Index outside_count_ = 0;
  std::uint64_t shape_ = 0;
  std::shared_ptr<const void> identity_; ///< replaced whenever an entry changes
  PagedReads paged_reads_{forward_};
  Scatter scatter_{forward_};
  Derived<Links> paths_;
  Derived<MatrixEntries> matrices_;
  Derived<bool> leads_outside_;
};

} // namespace hpcweave::usgrid::detail
