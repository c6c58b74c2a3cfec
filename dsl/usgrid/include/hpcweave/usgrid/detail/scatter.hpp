/// What loops need in order to add through some links, derived when they first do.
///
/// On the host they use a Delivery. A device has no order among the rows of a block, so there a
/// loop keeps all its terms, beside their elements, and every target gathers its own.
#pragma once

#include <hpcweave/usgrid/detail/delivery.hpp>
#include <hpcweave/usgrid/detail/derived.hpp>

namespace hpcweave::usgrid::detail {

/// Calls are collective. Null `members` stand for all rows.
class Scatter {
public:
  explicit Scatter(Links& links) : links_(links) {}

  Links& links() const { return links_; }
  void follow_entries();
  /// After the rows' lengths may have changed too.
  void follow_rows();

  Delivery& delivery(const std::shared_ptr<Members>& members, bool in_place) {
    std::shared_ptr<Delivery>& known = deliveries_[in_place].from(members);
    if (known && known->is_current()) return *known;
    known.reset();
    return *(known = std::make_shared<Delivery>(links_, members.get(), in_place, combine));
  }

  /// For all terms of a loop's argument number `argument`.
  Store& terms(int argument, std::size_t element_size);
  /// Has a row for each target: the addresses of its terms in such a Store, in the order of the
  /// user's numbers. Deriving it gathers all the links on every task for a moment.
  Links& reverse(const std::shared_ptr<Members>& members) {
    std::shared_ptr<Links>& known = reverses_.from(members);
    if (known) return *known;
    const Rows rows = links_.all_rows();
    const std::vector<Id> numbers = members ? members->numbers() : all_numbers();
    return *(known = transpose(rows, numbers, links_.readers()->positions()));
  }

private:
  std::vector<Id> all_numbers() const;
  std::shared_ptr<Links> transpose(const Rows& placed, std::span<const Id> numbers,
                                   std::span<const Id> positions) const;

  Links& links_;
  std::array<Derived<Delivery>, 2> deliveries_;
  std::map<std::pair<int, std::size_t>, std::shared_ptr<Store>> terms_;
  Derived<Links> reverses_;
};

} // namespace hpcweave::usgrid::detail
