#include "console.hpp"

#include <hpcweave/aspects/outside/layers.hpp>
#include <hpcweave/settings.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>
#include <tuple>

namespace hpcweave::mpi::console {
namespace {

constexpr std::size_t most_shown = 8192;

int real_error = STDERR_FILENO;
int kept_errors = -1;
/// The process that has something to show, which is not one that it forks.
std::atomic<pid_t> muted = 0;
std::array<struct sigaction, NSIG> earlier_actions;

/// A ring, as a program may print any amount.
std::array<std::byte, most_shown> kept_output;
std::atomic<std::size_t> output_size = 0;

class KeptOutput final : public outside::OpenFile {
public:
  long write(int /*descriptor*/, ByteView bytes, std::optional<std::int64_t> /*offset*/) override {
    const ByteView latest = bytes.last(std::min(bytes.size(), most_shown));
    std::size_t at = output_size.fetch_add(latest.size(), std::memory_order_relaxed);
    for (const std::byte letter : latest) kept_output[at++ % most_shown] = letter;
    return long(bytes.size());
  }
};

void print(ByteView bytes) { syscall(SYS_write, real_error, bytes.data(), bytes.size()); }

void on_crash(int signal) {
  show_recent();
  syscall(SYS_dup3, real_error, STDERR_FILENO, 0);
  sigaction(signal, &earlier_actions[signal], nullptr);
  raise(signal);
}

/// srun sends its input to every rank. It stalls if one does not read, and fails if one closes it.
void drain_input_of_srun() {
  struct stat input{};
  fstat(STDIN_FILENO, &input);
  if (!text_setting("SLURM_STEP_ID") || !S_ISFIFO(input.st_mode)) return;
  std::thread([pipe = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)] {
    std::array<char, 1 << 16> unused{};
    while (TEMP_FAILURE_RETRY(syscall(SYS_read, pipe, unused.data(), unused.size())) > 0) continue;
  }).detach();
}

} // namespace

void mute() {
  drain_input_of_srun();
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(nowhere, STDOUT_FILENO);
  close(nowhere);
  outside::divert_standard(STDOUT_FILENO, std::make_shared<KeptOutput>());
  std::setvbuf(stdout, nullptr, _IOLBF, 0);

  real_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  kept_errors = memfd_create("stderr", MFD_CLOEXEC);
  fcntl(kept_errors, F_SETFL, O_APPEND);
  dup2(kept_errors, STDERR_FILENO);
  muted = getpid();

  struct sigaction action{};
  action.sa_handler = on_crash;
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV})
    sigaction(signal, &action, &earlier_actions[signal]);
}

void print(const std::string& text) { print(std::as_bytes(std::span(text))); }

void show_recent() {
  if (pid_t self = getpid(); !muted.compare_exchange_strong(self, 0)) return;
  const std::size_t split = output_size % most_shown;
  if (output_size >= most_shown) print(ByteView(kept_output).subspan(split));
  print(ByteView(kept_output).first(split));

  std::array<std::byte, most_shown> tail{};
  const off_t first = std::max<off_t>(0, lseek(kept_errors, 0, SEEK_END) - off_t(tail.size()));
  const ssize_t size = pread(kept_errors, tail.data(), tail.size(), first);
  if (size > 0) print(ByteView(tail).first(size));
}

void stay_silent() { muted = 0; }

void forget() {
  if (kept_errors >= 0) std::ignore = ftruncate(kept_errors, 0);
}

void forget_output() { output_size.store(0, std::memory_order_relaxed); }

} // namespace hpcweave::mpi::console

// How MPI itself, and many a library, leaves after printing a fatal error.
extern "C" [[gnu::weak]] void _exit(int status) {
  if (status != 0) hpcweave::mpi::console::show_recent();
  std::_Exit(status);
}
