#include <hpcweave/detail/own_files.hpp>
#include <hpcweave/error.hpp>
#include <hpcweave/progress.hpp>
#include <hpcweave/settings.hpp>

#include <unistd.h>

#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>

namespace hpcweave {
namespace {

constexpr double quiet_seconds = 2, refresh_seconds = 0.25;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

bool is_wanted() {
  const auto setting = text_setting("HPCWEAVE_PROGRESS");
  const detail::OwnFiles of_this_run_alone;
  if (!setting) return isatty(STDERR_FILENO) != 0;
  if (*setting != "on" && *setting != "off")
    throw Error("HPCWEAVE_PROGRESS must be 'on' or 'off', not '", *setting, "'");
  return *setting == "on";
}

/// The cursor goes back to the margin, so the program's own lines do not start in mid-line.
void show(const std::string& line) { std::fprintf(stderr, "%s\033[K\r", line.c_str()); }

} // namespace

std::string detail::progress_line(double fraction, Index steps, double seconds) {
  std::array<char, 96> text{};
  const double done = fraction > 0 ? std::min(fraction, 1.0) : 0;
  const double rate = double(steps) / seconds, left = seconds * (1 - done) / done;
  const int length = std::snprintf(text.data(), text.size(), "%3d%%  %.*f steps/s", int(100 * done),
                                   rate < 100 ? 2 : 0, rate);
  if (left < 1e9) {
    const long whole = std::lround(left);
    std::snprintf(text.data() + length, text.size() - length, "  %ld:%02ld:%02ld left",
                  whole / 3600, whole / 60 % 60, whole % 60);
  }
  return text.data();
}

Progress::Progress(double end, double start)
    : start_(start), end_(end), began_(now()), enabled_(is_wanted()) {}

Progress::~Progress() {
  if (last_shown_ > 0) show("");
}

void Progress::report(double position) {
  const double seconds = now() - began_;
  if (seconds >= std::max(quiet_seconds, last_shown_ + refresh_seconds)) {
    show(detail::progress_line((position - start_) / (end_ - start_), steps_, seconds));
    last_shown_ = seconds;
  }
  ++steps_;
}

} // namespace hpcweave
