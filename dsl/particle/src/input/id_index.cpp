#include "id_index.hpp"

#include <algorithm>
#include <numeric>

namespace hpcweave::particle::detail {

Id IdIndex::add(const TextLines& lines, std::string_view word) {
  lines_.push_back(lines.number());
  return entries_.emplace_back(lines.integer(word, "the id", 0), entries_.size()).first;
}

void IdIndex::finish(const TextLines& lines, std::vector<Id>& ids) {
  lacks_ids_ = entries_.size() > 1 && std::ranges::count(ids, 0) == std::ssize(ids);
  if (lacks_ids_) {
    std::iota(ids.begin(), ids.end(), 1);
    entries_.clear();
  }
  if (!std::ranges::is_sorted(entries_)) std::ranges::stable_sort(entries_);
  const auto twice = std::ranges::adjacent_find(entries_, {}, &Entry::first);
  if (twice != entries_.end())
    lines.fail_at(lines_[twice[1].second], "id ", twice->first, " is repeated; it is also on line ",
                  lines_[twice->second]);
  lines_ = std::vector<long>();
}

std::optional<std::size_t> IdIndex::find(Id id) const {
  if (entries_.empty()) return std::nullopt;
  // Most files have ids without gaps.
  const auto guess = std::size_t(id - entries_.front().first);
  if (guess < entries_.size() && entries_[guess].first == id) return entries_[guess].second;
  const auto entry = std::ranges::lower_bound(entries_, id, {}, &Entry::first);
  if (entry == entries_.end() || entry->first != id) return std::nullopt;
  return entry->second;
}

} // namespace hpcweave::particle::detail
