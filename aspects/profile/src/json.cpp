#include "summary.hpp"

#include <nlohmann/json.hpp>

#include <set>

namespace hpcweave::profile {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

/// A file's name need not be UTF-8.
std::string text_of(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json track_name(const char* kind, const Span& span, const std::string& name) {
  return {{"ph", "M"},
          {"name", kind},
          {"pid", span.task},
          {"tid", span.thread + 1},
          {"args", {{"name", name}}}};
}

} // namespace

std::string as_json(const Summary& summary) {
  Json kernels = Json::array();
  for (const Row& row : summary.rows)
    kernels.push_back({{"file", row.site.file_name()},
                       {"line", row.site.line()},
                       {"calls", row.totals.calls},
                       {"seconds", row.totals.seconds},
                       {"cells_per_second", row.cells_per_second()},
                       {"seconds_waiting", row.totals.traffic.seconds_waited},
                       {"bytes_sent", row.totals.traffic.bytes_sent},
                       {"rank_imbalance", row.rank_imbalance},
                       {"thread_imbalance", row.thread_imbalance},
                       {"steps_run_again", row.totals.repeats},
                       {"mmat_hits", row.totals.lookups.mmat_hits},
                       {"searches", row.totals.lookups.searches},
                       {"pool_bytes", row.totals.pool_bytes},
                       {"remarks", row.remarks}});
  const Json all{{"version", format_version},
                 {"ranks", summary.ranks},
                 {"seconds", summary.seconds},
                 {"kernels", kernels}};
  return text_of(all, 2) + '\n';
}

// An event at a time, since a tree of all of them would be many times the size of their text.
std::string as_timeline(const Summary& summary) {
  std::string text;
  const auto add = [&](const Json& event) { text += (text.empty() ? "" : ",\n") + text_of(event); };
  std::set<std::pair<int, int>> tracks;
  for (const Span& span : summary.spans) {
    const bool is_step = span.thread == Span::whole_step;
    if (tracks.emplace(span.task, span.thread).second) {
      if (is_step) add(track_name("process_name", span, "rank " + std::to_string(span.task)));
      add(track_name("thread_name", span,
                     is_step ? "steps" : "thread " + std::to_string(span.thread)));
    }
    add({{"ph", "X"},
         {"name", summary.rows[span.kernel].name()},
         {"pid", span.task},
         {"tid", span.thread + 1},
         {"ts", 1e6 * span.start},
         {"dur", 1e6 * span.seconds}});
  }
  return "{\"traceEvents\": [\n" + text + "\n]}\n";
}

} // namespace hpcweave::profile
