// The process's one Session: its settings, its signals and its end.
#include "session.hpp"

#include <hpcweave/settings.hpp>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iomanip>

namespace hpcweave::checkpoint {
namespace {

/// Never destroyed: the program may exit from inside it.
Session* session = nullptr;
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

void end(int status, void* /*unused*/) {
  detail::active = false;
  if (status == 0 && session->is_replaying()) session->went_another_way();
}

} // namespace

void start(const Collectives& tasks) {
  static bool started = false;
  if (started) return;
  started = is_main_thread = true;
  try {
    const auto path = text_setting("HPCWEAVE_CHECKPOINT");
    const auto interval = number_setting("HPCWEAVE_CHECKPOINT_EVERY");
    if (interval && !path)
      throw Error("HPCWEAVE_CHECKPOINT_EVERY is set, but HPCWEAVE_CHECKPOINT names no file");
    if (!path) return;
    catch_signals();
    session = new Session(resolved(*path), interval.value_or(std::numeric_limits<double>::max()),
                          own_arguments(), tasks);
  } catch (const Error& error) {
    stop_with(error);
  }
  on_exit(end, nullptr);
  detail::active = true;
}

bool is_replaying() { return detail::active && session->is_replaying(); }

void end_step(Env& env) {
  if (detail::active) session->end_step(env);
}

std::chrono::nanoseconds clock_shift() {
  return is_main_thread && session ? session->clock_shift() : std::chrono::nanoseconds();
}

void check_stream(const Store& store) {
  if (detail::active && !Unlogged::now())
    session->rule_out_saves("'" + store.name() + "' was streamed outside write_output");
}

namespace detail {

bool skips_kernels() { return session->skips_kernels(); }

void threw(const char* what) {
  session->rule_out_saves(std::string("the program caught an exception from ") + what);
}

bool is_on_main_thread() { return is_main_thread; }

std::optional<ByteView> recall(Entry entry, std::uint64_t key) {
  return session->recall(entry, key);
}

void record(Entry entry, std::uint64_t key, ByteView value) { session->record(entry, key, value); }

void copy_recalled(ByteView recalled, std::span<std::byte> value) {
  if (recalled.size() != value.size()) session->went_another_way();
  std::ranges::copy(recalled, value.begin());
}

} // namespace detail
} // namespace hpcweave::checkpoint
