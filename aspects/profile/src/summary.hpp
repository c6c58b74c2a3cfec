/// The figures of all tasks, combined, and the forms that they are reported in.
#pragma once

#include "recorder.hpp"

#include <hpcweave/tasks.hpp>

namespace hpcweave::profile {

/// Times are those of the slowest task, and counts those of all together.
struct Row {
  std::source_location site;
  Totals totals;
  /// The greatest time of computing over the mean.
  double rank_imbalance = 1, thread_imbalance = 1;
  std::vector<std::string> remarks;

  std::string name() const { return site.file_name() + (':' + std::to_string(site.line())); }
  double cells_per_second() const { return totals.seconds > 0 ? totals.cells / totals.seconds : 0; }
};

struct Summary {
  int ranks = 1;
  double seconds = 0;    ///< since `main` began
  std::vector<Row> rows; ///< in the order of the recorder's kernels
  std::vector<Span> spans;
};

/// Collective.
Summary summarise(const Recorder& recorder, const Collectives& tasks);

std::string as_table(const Summary& summary);
std::string as_json(const Summary& summary);
/// In the Trace Event format, which Perfetto opens.
std::string as_timeline(const Summary& summary);

} // namespace hpcweave::profile
