#pragma once

#include <hpcweave/detail/alone.hpp>
#include <hpcweave/dsl/collect.hpp>
#include <hpcweave/dsl/partition.hpp>

namespace hpcweave::usgrid::detail {

/// Collective, between steps: what each task calls its `own`, in the order of the tasks.
template <class T>
std::vector<T> from_all_tasks(const std::vector<T>& own, Task task, void (*combine)(Reduction&)) {
  hpcweave::detail::Alone::refuse("start a step");
  Collect<T> all;
  all.add(task.id, own);
  combine(all);
  return all.value();
}

} // namespace hpcweave::usgrid::detail
