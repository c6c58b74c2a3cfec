/// Maps, which give each element of one set a row of elements of another.
#pragma once

#include <hpcweave/usgrid/detail/relation.hpp>
#include <hpcweave/usgrid/set.hpp>

namespace hpcweave::usgrid {

class Map {
  using Site = std::source_location;

public:
  /// `rows` has a row for each element of `from`, of numbers in `to` or `outside(k)`. A set that
  /// has no order yet gets one from this map.
  Map(Set from, Set to, const Rows& rows, Site site = Site::current())
      : Map(received(site, rows), std::move(from), std::move(to), rows) {}
  Map(detail::Received, Set from, Set to, const Rows& rows)
      : from_(std::move(from)), to_(std::move(to)) {
    detail::check_rows(*from_.elements(), *to_.elements(), rows);
    place_sets(rows);
    relation_ = std::make_shared<detail::Relation>(from_.elements(), to_.elements(), rows);
  }
  Map(Map&&) = default;
  Map& operator=(Map&&) = default;

  const Set& from() const { return from_; }
  const Set& to() const { return to_; }

  // Collective. After a change, the next loop through the map repeats its dry run.

  Rows rows() const { return relation_->rows(); }
  /// Replaces all rows. The sets keep their order.
  void assign(const Rows& rows, Site site = Site::current()) {
    detail::receive(site, rows);
    relation_->assign(rows);
  }
  /// Makes entry `k` of the row of `element` name `target`.
  void set(Index element, Index k, Index target, Site site = Site::current()) {
    detail::receive(site, element, k, target);
    relation_->set(element, k, target);
  }

  // For hpcweave's own use.

  const std::shared_ptr<detail::Relation>& relation() const { return relation_; }

private:
  static detail::Received received(Site site, const Rows& rows) {
    detail::receive(site, rows);
    return {};
  }
  void place_sets(const Rows& rows) const {
    detail::Elements &from = *from_.elements(), &to = *to_.elements();
    const Id block = detail::block_length(from.size());
    if (!from.is_placed())
      from.place(from_ == to_     ? detail::graph_order(rows, block)
                 : to.is_placed() ? detail::order_like_columns(rows, to.positions())
                                  : detail::shared_column_order(rows, to.size(), block));
    if (!to.is_placed()) to.place(detail::order_like_rows(rows, from.positions(), to.size()));
  }

  Set from_, to_;
  std::shared_ptr<detail::Relation> relation_;
};

/// The map for a sparse matrix into which elements are assembled: from each of `rows.to()` to all
/// of `columns.to()` that share an element with it, in ascending order.
inline Map couplings(const Map& rows, const Map& columns,
                     std::source_location site = std::source_location::current()) {
  if (rows.from() != columns.from())
    throw error_at(site, "the maps '", rows.relation()->name(), "' and '",
                   columns.relation()->name(), "' must start at the same elements");
  const Rows down = rows.rows();
  return {rows.to(), columns.to(), detail::couplings_of(down, columns.rows(), rows.to().size()),
          site};
}
/// For a square matrix, with its diagonal.
inline Map couplings(const Map& nodes,
                     std::source_location site = std::source_location::current()) {
  return couplings(nodes, nodes, site);
}

} // namespace hpcweave::usgrid
