#include "refusal.hpp"

#include <hpcweave/error.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

namespace hpcweave::checkpoint {
namespace {

constinit int standard_error = STDERR_FILENO;

} // namespace

void say(const std::string& line) { dprintf(standard_error, "hpcweave: %s\n", line.c_str()); }

void keep_standard_error() { standard_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3); }

void refuse(const std::string& message) {
  is_frozen = true;
  dup2(standard_error, STDERR_FILENO);
  stop_with(Error(message));
}

void refuse_to_resume(const std::string& path, const std::string& cause) {
  refuse("cannot resume from '" + path + "': " + cause +
         "; to start afresh, move it away or set HPCWEAVE_CHECKPOINT to another file");
}

} // namespace hpcweave::checkpoint
