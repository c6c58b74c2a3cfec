// The process's one profile: its settings, and its report at exit.
#include "summary.hpp"

#include <hpcweave/aspects/profile.hpp>
#include <hpcweave/detail/files.hpp>
#include <hpcweave/detail/own_files.hpp>
#include <hpcweave/error.hpp>
#include <hpcweave/layer/counters.hpp>
#include <hpcweave/settings.hpp>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace hpcweave::profile {
namespace {

constexpr std::size_t most_spans = 1'000'000;

/// Absolute, since the program may change its working folder.
std::optional<std::string> path_setting(const char* name) {
  const std::optional<std::string> path = text_setting(name);
  return path ? std::optional(std::filesystem::absolute(*path).string()) : std::nullopt;
}

struct Profile {
  const std::optional<std::string> json = path_setting("HPCWEAVE_PROFILE_JSON");
  const std::optional<std::string> timeline = path_setting("HPCWEAVE_PROFILE_TIMELINE");
  Recorder recorder{timeline ? most_spans : 0};
  Collectives tasks{};
};

Profile& profile() {
  static auto* const instance = new Profile; // never destroyed: it is read at exit
  return *instance;
}

void write(const std::string& path, const std::string& text) {
  const detail::OwnFiles of_this_run_alone;
  const detail::PendingFile file(path);
  file.fill(std::as_bytes(std::span(text)));
  file.commit();
}

void report() {
  const Recorder& recorder = profile().recorder;
  // The other tasks do not join one that exits inside a kernel.
  if (recorder.is_in_step() && recorder.task().count > 1) return;
  const Summary summary = summarise(recorder, profile().tasks);
  profile().tasks.once([&summary] {
    std::fflush(stdout);
    if (!summary.rows.empty()) std::fputs(as_table(summary).c_str(), stderr);
    if (profile().json) write(*profile().json, as_json(summary));
    if (!profile().timeline) return;
    write(*profile().timeline, as_timeline(summary));
    if (profile().recorder.has_dropped_spans())
      std::fprintf(stderr, "hpcweave: the timeline holds the first %zu events\n", most_spans);
  });
}

} // namespace

void start(const Collectives& tasks) {
  profile().tasks = tasks;
  steps_are_timed = true;
  // A bad path is better found before the run than after it.
  tasks.once([] {
    const detail::OwnFiles of_this_run_alone;
    for (const auto& path : {profile().json, profile().timeline})
      if (path) detail::PendingFile(*path).fill({});
  });
  std::atexit(report);
}

void begin_attempt() { profile().recorder.begin_attempt(); }

void end_attempt(Env& env, bool committed, bool replayed) {
  profile().recorder.end_attempt(env, committed, replayed);
}

Computing::Computing() : started_(now()) {}

Computing::~Computing() {
  profile().recorder.add_computing(started_, {lookups.mmat_hits - lookups_before_.mmat_hits,
                                              lookups.searches - lookups_before_.searches});
}

} // namespace hpcweave::profile
