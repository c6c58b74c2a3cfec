#include "input.hpp"

#include "channel.hpp"

#include <hpcweave/aspects/mpi.hpp>
#include <hpcweave/aspects/mpi/serial_code.hpp>

#include <ext/stdio_sync_filebuf.h>
#include <unistd.h>

#include <iostream>
#include <utility>

namespace hpcweave::mpi {
namespace {

std::FILE* shared_stream = nullptr;
std::streambuf* shared_buffer = nullptr;

} // namespace

long read_input(void* bytes, std::size_t size) {
  if (task().count == 1) return read(STDIN_FILENO, bytes, size);
  if (!Job::in_step_with_others())
    Job::instance().fail("standard input is read where ranks cannot share it; read it on the main "
                         "thread, outside kernels and hpcweave::once");
  long count = 0;
  on_lead([&] { count = read(STDIN_FILENO, bytes, size); });
  share("reading standard input", count);
  if (count > 0) share("reading standard input", bytes, count);
  return count;
}

void share_standard_input() {
  const auto read_some = [](void*, char* bytes, std::size_t size) -> ssize_t {
    return read_input(bytes, size);
  };
  shared_stream = fopencookie(nullptr, "r", {read_some, nullptr, nullptr, nullptr});
  // Those who ask for the descriptor, as in `isatty(fileno(stdin))`, must still get one.
  shared_stream->_fileno = STDIN_FILENO;
  replace_shared_input(shared_stream);
}

bool is_shared_input(const std::FILE* stream) { return stream == shared_stream; }

std::FILE* replace_shared_input(std::FILE* file) {
  if (file == nullptr) return nullptr;
  stdin = file;
  delete std::exchange(shared_buffer, new __gnu_cxx::stdio_sync_filebuf<char>(file));
  reconnect_cin();
  return file;
}

void reconnect_cin() {
  static const std::ios_base::Init streams;
  if (shared_buffer) std::cin.rdbuf(shared_buffer);
}

} // namespace hpcweave::mpi
