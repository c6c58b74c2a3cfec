#include "summary.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace hpcweave::profile {
namespace {

constexpr int column_width = 9;

std::string fixed(double number, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << number;
  return text.str();
}

/// With a metric prefix from 10,000 on.
std::string count(double number) {
  if (number < 1e4) return fixed(number, 0);
  const char* prefix = "kMGTPE";
  for (number /= 1e3; number >= 1e3 && prefix[1] != '\0'; ++prefix) number /= 1e3;
  return fixed(number, 1) + *prefix;
}

void print_line(std::ostream& out, const std::vector<std::string>& cells, const std::string& name) {
  for (const std::string& cell : cells) out << std::setw(column_width) << cell;
  out << "  " << name << '\n';
}

} // namespace

std::string as_table(const Summary& summary) {
  std::vector<Row> rows = summary.rows;
  std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return row.totals.seconds; });
  double in_kernels = 0;
  for (const Row& row : rows) in_kernels += row.totals.seconds;

  std::ostringstream out;
  out << "hpcweave: profile of " << summary.ranks << (summary.ranks == 1 ? " rank: " : " ranks: ")
      << fixed(summary.seconds, 3) << " s, of which " << fixed(in_kernels, 3) << " s in kernels\n";
  print_line(out, {"", "", "", "seconds", "bytes", "rank", "thread", "steps", "MMAT", "pool"}, "");
  print_line(out,
             {"calls", "seconds", "cells/s", "waiting", "sent", "max/mean", "max/mean", "re-run",
              "hits", "bytes"},
             "kernel");
  for (const Row& row : rows) {
    const Totals& totals = row.totals;
    print_line(out,
               {count(double(totals.calls)), fixed(totals.seconds, 3),
                count(row.cells_per_second()), fixed(totals.traffic.seconds_waited, 3),
                count(double(totals.traffic.bytes_sent)), fixed(row.rank_imbalance, 2),
                fixed(row.thread_imbalance, 2), count(double(totals.repeats)),
                count(double(totals.lookups.mmat_hits)), count(double(totals.pool_bytes))},
               row.name());
    for (const std::string& remark : row.remarks) print_line(out, {""}, remark);
  }
  return out.str();
}

} // namespace hpcweave::profile
