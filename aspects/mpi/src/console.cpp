#include "console.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <tuple>

namespace hpcweave::mpi::console {
namespace {

int real_error = STDERR_FILENO;
int kept = -1;
std::array<struct sigaction, NSIG> earlier_actions;

void on_crash(int signal) {
  show_recent();
  dup2(real_error, STDERR_FILENO);
  sigaction(signal, &earlier_actions[signal], nullptr);
  raise(signal);
}

} // namespace

void mute() {
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(nowhere, STDOUT_FILENO);
  close(nowhere);

  real_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  kept = memfd_create("stderr", MFD_CLOEXEC);
  fcntl(kept, F_SETFL, O_APPEND);
  dup2(kept, STDERR_FILENO);

  struct sigaction action{};
  action.sa_handler = on_crash;
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV})
    sigaction(signal, &action, &earlier_actions[signal]);
}

void print(const std::string& text) { std::ignore = write(real_error, text.data(), text.size()); }

void show_recent() {
  if (kept < 0) return;
  std::array<char, 8192> tail{};
  const off_t first = std::max<off_t>(0, lseek(kept, 0, SEEK_END) - off_t(tail.size()));
  const ssize_t size = pread(kept, tail.data(), tail.size(), first);
  if (size > 0) std::ignore = write(real_error, tail.data(), size);
}

void forget() {
  if (kept >= 0) std::ignore = ftruncate(kept, 0);
}

} // namespace hpcweave::mpi::console
