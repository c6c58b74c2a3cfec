// The process's one Session: its settings, its signals and its end.
#include "refusal.hpp"
#include "session.hpp"

#include <hpcweave/aspects/outside.hpp>
#include <hpcweave/detail/array_reader.hpp>
#include <hpcweave/settings.hpp>

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iomanip>

namespace hpcweave::checkpoint {
namespace {

/// In seconds, which still fit a Duration.
constexpr double never = 1e9;

/// Never destroyed: the program may exit from inside it.
Session* session = nullptr;
pid_t process = 0;
constinit thread_local bool is_main_thread = false;

std::string own_arguments() {
  std::ifstream words("/proc/self/cmdline");
  std::ostringstream text;
  std::string word;
  std::getline(words, word, '\0'); // The program may have any name.
  for (const char* gap = ""; std::getline(words, word, '\0'); gap = " ") {
    if (word.empty() || word.find_first_of(" \"") != std::string::npos)
      text << gap << std::quoted(word);
    else
      text << gap << word;
  }
  return text.str();
}

/// A link is followed rather than replaced, and the program may change its working folder.
std::string resolved(const std::string& path) {
  std::error_code error;
  std::filesystem::path result = std::filesystem::absolute(path, error);
  for (int links = 0; links < 40 && is_symlink(result, error); ++links)
    result = result.parent_path() / read_symlink(result, error);
  return result;
}

void catch_signals() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { stop_signal.store(signal, std::memory_order_relaxed); };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
}

void note_death() {
  if (session->chronicle() && !is_frozen && getpid() == process) session->chronicle()->note_death();
}

/// Tells a run that has died of its own errors from one that was killed.
void watch_for_death() {
  static const std::terminate_handler earlier_handler = std::set_terminate([] {
    note_death();
    earlier_handler();
  });
  static std::array<struct sigaction, NSIG> earlier_actions;
  struct sigaction action{};
  action.sa_handler = [](int signal) {
    note_death();
    sigaction(signal, &earlier_actions[signal], nullptr);
    raise(signal);
  };
  for (const int signal : {SIGABRT, SIGSEGV}) sigaction(signal, &action, &earlier_actions[signal]);
}

/// Whether the calling code runs alike in a replay, on the lead task.
Chronicle* chronicle_of_serial_code() {
  const bool is_serial = is_main_thread && !Unlogged::now() && !hpcweave::detail::OwnFiles::now();
  return is_serial && !is_frozen && !session->is_unrecorded() ? session->chronicle() : nullptr;
}

} // namespace

void start(const Collectives& tasks) {
  if (std::exchange(process, getpid()) != 0) return;
  is_main_thread = true;
  const hpcweave::detail::OwnFiles of_this_run_alone;
  const hpcweave::detail::OwnArithmetic timing;
  try {
    const auto path = text_setting("HPCWEAVE_CHECKPOINT");
    const auto interval = number_setting("HPCWEAVE_CHECKPOINT_EVERY");
    if (interval && !path)
      throw Error("HPCWEAVE_CHECKPOINT_EVERY is set, but HPCWEAVE_CHECKPOINT names no file");
    if (!path) return;
    catch_signals();
    keep_standard_error();
    start_hdf5();
    const std::chrono::duration<double> between_saves(std::min(interval.value_or(never), never));
    session = new Session(resolved(*path), duration_cast<Duration>(between_saves), own_arguments(),
                          tasks);
  } catch (const Error& error) {
    stop_with(error);
  }
  watch_for_death();
  on_exit([](int status, void* /*unused*/) { end(status); }, nullptr);
  detail::active = true;
}

void end(int status) {
  // A child that a library has forked ends by itself.
  if (!std::exchange(detail::active, false) || getpid() != process) return;
  // Another status may be a result too, unless the program leaves in a hurry or for want of a file.
  const Chronicle* chronicle = session->chronicle();
  if (status == 0 || !(is_frozen || Unlogged::now() || session->is_replaying() ||
                       (chronicle && chronicle->has_had_trouble())))
    session->end();
  else
    note_death();
}

bool is_replaying() { return detail::active && session->is_replaying(); }

std::chrono::nanoseconds clock_shift() {
  const Chronicle* chronicle = is_main_thread && session ? session->chronicle() : nullptr;
  return std::chrono::nanoseconds(chronicle ? chronicle->clock_shift() : 0);
}

void write_output(const std::function<void()>& proceed) {
  if (!detail::active || Unlogged::now()) return proceed();
  session->write_output(proceed);
}

void check_stream(const Store& store) {
  if (detail::active && !Unlogged::now())
    session->rule_out_saves("'" + store.name() + "' was streamed outside write_output");
}

void check_array_file(const hpcweave::detail::ArrayRequest& request) {
  Chronicle* chronicle = detail::active ? chronicle_of_serial_code() : nullptr;
  const hpcweave::detail::OwnFiles index_of_a_series;
  if (chronicle) chronicle->check_array_file(file_of(request));
}

void check_new_process(const char* file, unsigned line) {
  if (detail::active)
    refuse(std::string(file) + ':' + std::to_string(line) +
           ": a resumed run would start this process again; use system or popen, which run once");
}

namespace detail {

bool skips_kernels() { return session->skips_kernels(); }

void hand_over(std::uint64_t digest, const char* file, unsigned line) {
  if (Chronicle* chronicle = chronicle_of_serial_code()) chronicle->hand_over(digest, file, line);
}

void replay_failure(Step& step) { session->replay_failure(step); }

void log_failure(const Step& step) { session->log_failure(step); }

void end_step(Env& env) { session->end_step(env); }

bool recall(Entry entry, std::uint64_t key, std::span<std::byte> value) {
  if (entry == Entry::input && !is_main_thread) return false;
  const std::optional<ByteView> recalled = session->recall(entry, key);
  if (!recalled) return false;
  if (recalled->size() != value.size()) session->went_another_way();
  std::ranges::copy(*recalled, value.begin());
  return true;
}

void record(Entry entry, std::uint64_t key, ByteView value) { session->record(entry, key, value); }

} // namespace detail
} // namespace hpcweave::checkpoint
