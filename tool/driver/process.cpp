#include "process.hpp"

#include "failure.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace hpcweave::driver {
namespace {

constexpr int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
constexpr int signal_status = 128;

volatile std::sig_atomic_t running_child = 0;
volatile std::sig_atomic_t deferred_signal = 0;

void defer_signal(int number) {
  deferred_signal = number;
  if (running_child != 0) kill(running_child, number);
}

/// A signal that the caller ignores, as nohup does, stays ignored.
void handle_ending_signals(void (*handler)(int)) {
  for (const int number : ending_signals)
    if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);
}

void start(const Words& command, const posix_spawn_file_actions_t* redirections) {
  std::vector<char*> argv;
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, argv[0], redirections, nullptr, argv.data(), environ))
    throw Failure("cannot run '" + command[0] + "': " + std::strerror(error));
  running_child = child;
  if (deferred_signal != 0) kill(child, deferred_signal);
}

int finish() {
  int status = 0;
  while (waitpid(running_child, &status, 0) < 0)
    if (errno != EINTR) throw Failure(std::string("lost the compiler: ") + std::strerror(errno));
  running_child = 0;
  return WIFSIGNALED(status) ? signal_status + WTERMSIG(status) : WEXITSTATUS(status);
}

} // namespace

int run(const Words& command) {
  if (deferred_signal != 0) return signal_status + deferred_signal;
  start(command, nullptr);
  return finish();
}

std::string output_of(const Words& command, std::string_view input) {
  int ends[2], feed[2];
  if (pipe2(ends, O_CLOEXEC) != 0 || pipe2(feed, O_CLOEXEC) != 0 ||
      write(feed[1], input.data(), input.size()) < 0)
    throw Failure(std::string("no pipe: ") + std::strerror(errno));
  close(feed[1]);
  posix_spawn_file_actions_t redirections;
  posix_spawn_file_actions_init(&redirections);
  posix_spawn_file_actions_adddup2(&redirections, feed[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&redirections, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&redirections, ends[1], STDERR_FILENO);
  start(command, &redirections);
  posix_spawn_file_actions_destroy(&redirections);
  close(feed[0]);
  close(ends[1]);

  llvm::SmallString<0> text;
  llvm::Error error = llvm::sys::fs::readNativeFileToEOF(ends[0], text);
  close(ends[0]);
  finish();
  if (error) throw Failure(llvm::toString(std::move(error)));
  return std::string(text);
}

ScratchFolder::ScratchFolder() {
  handle_ending_signals(defer_signal);
  llvm::SmallString<128> parent;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, parent);
  std::string name = std::string(parent) + "/hpcweave-XXXXXX";
  if (!mkdtemp(name.data()))
    throw Failure("cannot make a folder in '" + std::string(parent) + "': " + std::strerror(errno) +
                  "; set TMPDIR");
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  handle_ending_signals(SIG_DFL);
  if (deferred_signal != 0) std::raise(deferred_signal);
}

HeldMessages::HeldMessages(std::string file)
    : file_(std::move(file)), standard_error_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) {
  const int held = open(file_.c_str(), O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
  if (held < 0) throw Failure("cannot write '" + file_ + "': " + std::strerror(errno));
  dup2(held, STDERR_FILENO);
  close(held);
}

HeldMessages::~HeldMessages() {
  dup2(standard_error_, STDERR_FILENO);
  close(standard_error_);
  if (!replacement_.empty())
    llvm::errs() << replacement_;
  else if (const auto held = llvm::MemoryBuffer::getFile(file_))
    llvm::errs() << (*held)->getBuffer();
}

} // namespace hpcweave::driver
