#include <hpcweave/usgrid/rows.hpp>

#include "large_array.hpp"

#include <hpcweave/error.hpp>

#include <algorithm>
#include <numeric>

namespace hpcweave::usgrid {
namespace {

using detail::max_id;

void check_size(std::size_t count) {
  if (count >= std::size_t(max_id))
    throw Error("a map has ", count, " entries or rows; the limit is ", max_id - 1);
}

} // namespace

Rows::Rows(Id arity, std::vector<Id> entries) : entries_(std::move(entries)) {
  check_size(entries_.size());
  if (arity < 1 || entries_.size() % arity != 0)
    throw Error("cannot cut ", entries_.size(), " entries into rows of ", arity);
  size_ = Id(entries_.size() / arity);
  arity_ = size_ > 0 ? arity : 0;
}

Rows::Rows(std::vector<Id> starts, std::vector<Id> entries) : entries_(std::move(entries)) {
  check_size(std::max(entries_.size(), starts.size()));
  if (starts.empty() || starts.front() != 0 || starts.back() != Id(entries_.size()) ||
      !std::ranges::is_sorted(starts))
    throw Error("the starts of rows must rise from 0 to the number of entries, ", entries_.size());
  size_ = Id(starts.size() - 1);
  const Id first = size_ > 0 ? starts[1] : 0;
  const auto differs = [=](Id begin, Id end) { return end - begin != first; };
  if (std::ranges::adjacent_find(starts, differs) == starts.end())
    arity_ = first;
  else
    starts_ = std::move(starts);
}

Rows Rows::blank(Id size, Id arity) {
  if (size < 0 || arity < 1) throw Error("cannot make ", size, " rows of ", arity, " entries");
  check_size(std::size_t(size) * arity);
  return {arity, detail::large_array(std::size_t(size) * arity, outside())};
}

void Rows::push_back(std::span<const Id> row) {
  check_size(std::max(entries_.size() + row.size(), std::size_t(size_) + 1));
  if (size_ == 0) arity_ = Id(row.size());
  if (is_uniform() && Id(row.size()) != arity_) {
    for (Id i = 0; i <= size_; ++i) starts_.push_back(i * arity_);
    arity_ = 0;
  }
  entries_.insert(entries_.end(), row.begin(), row.end());
  if (!is_uniform()) starts_.push_back(Id(entries_.size()));
  ++size_;
}

Rows Rows::select(std::span<const Id> numbers) const {
  const auto gather = [&](std::size_t total) {
    check_size(total);
    std::vector<Id> entries(total);
    // Rows that lie far apart each miss the cache, unless they are asked for early.
    constexpr std::size_t ahead = 32;
    for (std::size_t i = 0, to = 0; i < numbers.size(); ++i) {
      __builtin_prefetch((*this)[numbers[std::min(i + ahead, numbers.size() - 1)]].data());
      for (const Id entry : (*this)[numbers[i]]) entries[to++] = entry;
    }
    return entries;
  };
  if (is_uniform() && arity_ > 0) return {arity_, gather(numbers.size() * arity_)};

  std::size_t total = 0;
  std::vector<Id> starts{0};
  for (const Id number : numbers) starts.push_back(Id(total += (*this)[number].size()));
  return {std::move(starts), gather(total)};
}

Rows detail::transposed(const Rows& rows, Id columns) {
  std::vector<Id> starts(std::size_t(columns) + 1);
  for (const Id column : rows.entries()) {
    if (column >= columns) throw Error("a row names ", column, " among ", columns, " columns");
    if (column >= 0) ++starts[column];
  }
  // Each start begins at its row's end and moves down as the row is filled from the back.
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Id> entries = detail::large_array(starts.back());
  for (Id i = rows.size(); i-- > 0;)
    for (const Id column : rows[i])
      if (column >= 0) entries[--starts[column]] = i;
  return {std::move(starts), std::move(entries)};
}

} // namespace hpcweave::usgrid
