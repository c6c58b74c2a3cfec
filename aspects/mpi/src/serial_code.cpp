#include "serial_code.hpp"

#include "channel.hpp"
#include "own_calls.hpp"

#include <hpcweave/aspects/mpi.hpp>
#include <hpcweave/aspects/outside/layers.hpp>
#include <hpcweave/settings.hpp>

#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace hpcweave::mpi {
namespace {

namespace fs = std::filesystem;

fs::path target_of(const std::string& process, int descriptor) {
  std::error_code ignored;
  return fs::read_symlink("/proc/" + process + "/fd/" + std::to_string(descriptor), ignored);
}

std::string parent_of(const std::string& process) {
  std::ifstream status("/proc/" + process + "/status");
  std::string word;
  while (status >> word && word != "PPid:") continue;
  status >> word;
  return word;
}

class Ranks final : public outside::Ranks {
public:
  explicit Ranks(Job& job) : job_(job) {}

  bool is_follower() const override { return job_.task().id != 0; }
  bool are_in_step() const override { return Job::runs_serial_code(); }

  void tell(std::uint64_t key, const outside::Answer& answer) override {
    Bytes packed;
    answer.pack(packed);
    const std::lock_guard lock(job_.channel().mutex());
    job_.channel().relay().tell(job_.channel().count(), key, packed);
  }
  std::optional<outside::Answer> hear(std::uint64_t key) override {
    const std::lock_guard lock(job_.channel().mutex());
    const std::optional<Bytes> packed = job_.channel().relay().hear(job_.channel().count(), key);
    return packed ? std::optional(outside::Answer::unpack(*packed)) : std::nullopt;
  }

  void merge_flags() override { merge_floating_point_flags(); }
  void leave(int status) override { job_.leave(status); }

  bool is_rank_aware(const void* caller) const override { return mpi::is_rank_aware(caller); }

  // Open MPI's launcher reads a rank's output from a terminal of its own making. It is the first
  // ancestor that does not write there, and what it writes to is what the serial build would.
  bool reaches_terminal(int descriptor) const override {
    if (descriptor != STDOUT_FILENO || !text_setting("OMPI_COMM_WORLD_SIZE")) return true;
    const fs::path own = target_of("self", descriptor);
    std::string launcher = "self";
    while (!own.empty() && target_of(launcher, descriptor) == own) launcher = parent_of(launcher);
    const std::string target = target_of(launcher, descriptor);
    return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
  }

private:
  Job& job_;
};

} // namespace

void start_serial_code(Job& job) {
  watch_own_calls();
  outside::install(*new Ranks(job)); // never destroyed, like the job
}

void end_serial_code() { outside::leave_ranks(); }

} // namespace hpcweave::mpi
