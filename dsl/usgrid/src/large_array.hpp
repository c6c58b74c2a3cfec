/// Arrays that set-up visits at random.
#pragma once

#include <hpcweave/usgrid/rows.hpp>

#include <sys/mman.h>

#include <memory>

namespace hpcweave::usgrid::detail {

/// `count` copies of `value`, on huge pages where the system grants them. On small pages nearly
/// every visit would also miss the TLB.
inline std::vector<Id> large_array(std::size_t count, Id value = 0) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  std::vector<Id> array;
  array.reserve(count);
  void* start = array.data();
  std::size_t bytes = count * sizeof(Id);
  if (std::align(huge_page, huge_page, start, bytes))
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  array.assign(count, value);
  return array;
}

} // namespace hpcweave::usgrid::detail
