/// Finds nodes or elements by the tags that a file gave them, which may be sparse and in any order.
#pragma once

#include <hpcweave/usgrid/rows.hpp>

#include <unordered_map>

namespace hpcweave::usgrid::detail {

class TagIndex {
public:
  /// Tags below `table_limit` are kept in a table, which is quicker but takes room for the gaps.
  explicit TagIndex(std::size_t table_limit) : table_limit_(table_limit) {}

  /// The number that `tag` has: `number`, unless it had one already.
  Id insert(std::int64_t tag, Id number) {
    if (std::size_t(tag) >= table_limit_) return others_.try_emplace(tag, number).first->second;
    if (std::size_t(tag) >= table_.size()) table_.resize(tag + 1, outside());
    if (table_[tag] == outside()) table_[tag] = number;
    return table_[tag];
  }

  /// `outside()` if there is no such tag.
  Id find(std::int64_t tag) const {
    if (std::size_t(tag) < table_.size()) return table_[tag];
    const auto found = others_.find(tag);
    return found == others_.end() ? outside() : found->second;
  }

private:
  std::size_t table_limit_;
  std::vector<Id> table_;
  std::unordered_map<std::int64_t, Id> others_;
};

} // namespace hpcweave::usgrid::detail
