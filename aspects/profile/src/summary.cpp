#include "summary.hpp"

#include <hpcweave/dsl/collect.hpp>

#include <algorithm>

namespace hpcweave::profile {
namespace {

template <class T>
std::vector<T> from_all_tasks(const std::vector<T>& mine, Task task, const Collectives& tasks) {
  Collect<T> all;
  all.add(task.id, mine);
  tasks.combine(all);
  return all.value();
}

void add_task(Row& row, const Totals& task) {
  Totals& all = row.totals;
  all.seconds = std::max(all.seconds, task.seconds);
  all.busiest_thread = std::max(all.busiest_thread, task.busiest_thread);
  all.traffic.seconds_waited = std::max(all.traffic.seconds_waited, task.traffic.seconds_waited);
  all.traffic.bytes_sent += task.traffic.bytes_sent;
  all.lookups.mmat_hits += task.lookups.mmat_hits;
  all.lookups.searches += task.lookups.searches;
  all.pool_bytes = std::max(all.pool_bytes, task.pool_bytes);
  if (task.mean_thread > 0)
    row.thread_imbalance = std::max(row.thread_imbalance, task.busiest_thread / task.mean_thread);
}

} // namespace

Summary summarise(const Recorder& recorder, const Collectives& tasks) {
  const Task task = recorder.task();
  const std::vector<Kernel> kernels = recorder.kernels();
  std::vector<Totals> totals(kernels.size());
  std::ranges::transform(kernels, totals.begin(), &Kernel::totals);
  totals = from_all_tasks(totals, task, tasks);

  Summary summary{task.count, now() - recorder.started(), {}, {}};
  for (std::size_t kernel = 0; kernel < kernels.size(); ++kernel) {
    Row& row = summary.rows.emplace_back();
    row.site = kernels[kernel].site;
    row.totals.calls = totals[kernel].calls;
    row.totals.repeats = totals[kernel].repeats;
    row.totals.cells = totals[kernel].cells;
    double computing = 0;
    for (std::size_t at = kernel; at < totals.size(); at += kernels.size()) {
      add_task(row, totals[at]);
      computing += totals[at].busiest_thread;
    }
    if (computing > 0) row.rank_imbalance = row.totals.busiest_thread * task.count / computing;
    for (const Remark& remark : remarks())
      if (is_same_line(remark.site, row.site)) row.remarks.push_back(remark.text);
  }
  summary.spans = from_all_tasks(recorder.spans(), task, tasks);
  return summary;
}

} // namespace hpcweave::profile
