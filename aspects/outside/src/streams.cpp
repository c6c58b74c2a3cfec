// C's streams, on which those of C++ are built. An ordinary FILE calls the system from inside the
// C library, where nothing can stand in, so a stream on a tracked descriptor is made by hand.
#include "ask.hpp"
#include "descriptors.hpp"

#include <hpcweave/aspects/outside/stand_in.hpp>

#include <ext/stdio_sync_filebuf.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <array>
#include <iostream>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

namespace hpcweave::outside {
namespace {

int descriptor_in(void* cookie) { return int(reinterpret_cast<std::intptr_t>(cookie)); }

constexpr cookie_io_functions_t routed_calls{
    .read = [](void* cookie, char* bytes,
               std::size_t size) { return read(descriptor_in(cookie), bytes, size); },
    .write =
        [](void* cookie, const char* bytes, std::size_t size) {
          std::size_t done = 0;
          for (ssize_t count = 1; done < size && count > 0; done += std::max<ssize_t>(count, 0))
            count = write(descriptor_in(cookie), bytes + done, size - done);
          return ssize_t(done);
        },
    .seek =
        [](void* cookie, off_t* offset, int origin) {
          *offset = lseek(descriptor_in(cookie), *offset, origin);
          return *offset < 0 ? -1 : 0;
        },
    .close = [](void* cookie) { return close(descriptor_in(cookie)); },
};

int flags_of(std::string_view mode) {
  const auto has = [&](char letter) { return mode.find(letter) != mode.npos; };
  const int access = has('+') ? O_RDWR : mode.starts_with('r') ? O_RDONLY : O_WRONLY;
  return access | (mode.starts_with('w') ? O_CREAT | O_TRUNC : 0) |
         (mode.starts_with('a') ? O_CREAT | O_APPEND : 0) | (has('x') ? O_EXCL : 0) |
         (has('e') ? O_CLOEXEC : 0);
}

int open_for_stream(const char* path, const char* mode) {
  const int flags = flags_of(mode), descriptor = open_file(AT_FDCWD, path, flags, 0666);
  if (descriptor >= 0 && (flags & (O_ACCMODE | O_APPEND)) == (O_WRONLY | O_APPEND))
    lseek(descriptor, 0, SEEK_END);
  return descriptor;
}

std::FILE*& standard_stream(int descriptor) {
  return descriptor == STDIN_FILENO ? stdin : descriptor == STDOUT_FILENO ? stdout : stderr;
}

void replace_standard_stream(int descriptor, std::FILE* stream) {
  static const std::ios_base::Init streams;
  if (descriptor != STDIN_FILENO) {
    (descriptor == STDOUT_FILENO ? std::cout : std::clog).flush();
    std::fflush(standard_stream(descriptor));
  }
  standard_stream(descriptor) = stream;
  auto* buffer = new __gnu_cxx::stdio_sync_filebuf<char>(stream); // lasts as long as the program
  if (descriptor == STDIN_FILENO) {
    std::cin.rdbuf(buffer);
  } else if (descriptor == STDOUT_FILENO) {
    std::cout.rdbuf(buffer);
  } else {
    std::cerr.rdbuf(buffer);
    std::clog.rdbuf(buffer);
  }
}

/// A command that `popen` has started.
struct Pipe {
  std::FILE* real = nullptr; ///< null where the command does not run
  std::string command;
};

constinit std::mutex pipes_mutex;

std::map<std::FILE*, Pipe>& pipes() {
  static auto* const open = new std::map<std::FILE*, Pipe>; // never destroyed, like the descriptors
  return *open;
}

} // namespace

std::FILE* routed_stream(int descriptor) {
  // It may be reopened in any mode, so it is the descriptor that refuses a read or a write.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::FILE* stream = fopencookie(reinterpret_cast<void*>(descriptor), "r+", routed_calls);
  // `fileno` must still answer, not least for std::fstream.
  stream->_fileno = descriptor;
  return stream;
}

std::FILE* route_standard_stream(int descriptor) {
  static constinit std::array<std::FILE*, 3> routed{};
  std::FILE*& stream = routed[descriptor];
  if (stream == standard_stream(descriptor)) return stream;
  stream = routed_stream(descriptor);
  // Reading by lines has a prompt shown first.
  constexpr std::array buffering{_IOLBF, _IOFBF, _IONBF};
  std::setvbuf(stream, nullptr, buffering[descriptor], 0);
  replace_standard_stream(descriptor, stream);
  return stream;
}

void divert_standard(int descriptor, std::shared_ptr<OpenFile> file) {
  route_standard_stream(descriptor);
  track(descriptor, std::move(file));
}

extern "C" {

std::FILE* fdopen(int descriptor, const char* mode) noexcept {
  return file_at(descriptor) ? routed_stream(descriptor) : HPCWEAVE_NEXT(fdopen)(descriptor, mode);
}

std::FILE* fopen(const char* path, const char* mode) {
  if (is_direct(path)) return HPCWEAVE_NEXT(fopen)(path, mode);
  const int descriptor = open_for_stream(path, mode);
  return descriptor < 0 ? nullptr : fdopen(descriptor, mode);
}
HPCWEAVE_ALSO_AS(fopen, fopen64);

std::FILE* freopen(const char* path, const char* mode, std::FILE* stream) {
  const int descriptor = fileno(stream);
  const bool is_standard =
      descriptor >= 0 && descriptor <= STDERR_FILENO && stream == standard_stream(descriptor);
  if (is_standard ? ranks == nullptr && record == nullptr : !file_at(descriptor))
    return HPCWEAVE_NEXT(freopen)(path, mode, stream);
  if (path == nullptr) return stream;

  if (is_standard) stream = route_standard_stream(descriptor);
  if (__fwriting(stream) != 0) std::fflush(stream);
  __fpurge(stream);
  clearerr(stream);
  const int opened =
      is_direct(path) ? open(path, flags_of(mode), 0666) : open_for_stream(path, mode);
  if (opened < 0) return nullptr;
  dup2(opened, descriptor);
  close(opened);
  return stream;
}
HPCWEAVE_ALSO_AS(freopen, freopen64);

std::FILE* popen(const char* command, const char* mode) {
  if (is_direct("")) return HPCWEAVE_NEXT(popen)(command, mode);
  Pipe pipe{nullptr, command};
  const int flags = (mode[0] == 'r' ? O_RDONLY : O_WRONLY) | O_CLOEXEC;
  const auto descriptor = int(result_of(ask_to_open({"popen", Kind::command, command}, flags, [&] {
    pipe.real = HPCWEAVE_NEXT(popen)(command, mode);
    return answer_of(pipe.real == nullptr ? -1 : fcntl(fileno(pipe.real), F_DUPFD_CLOEXEC, 0));
  })));
  if (descriptor < 0) return nullptr;
  std::FILE* stream = routed_stream(descriptor);
  const std::lock_guard lock(pipes_mutex);
  pipes()[stream] = std::move(pipe);
  return stream;
}

int pclose(std::FILE* stream) {
  std::unique_lock lock(pipes_mutex);
  const auto found = pipes().extract(stream);
  lock.unlock();
  if (found.empty()) return HPCWEAVE_NEXT(pclose)(stream);

  const Pipe& pipe = found.mapped();
  // The file lasts until the command has ended, by which a record knows that it has.
  std::shared_ptr<OpenFile> file = file_at(fileno(stream));
  std::fclose(stream);
  bool is_done = pipe.real == nullptr;
  const auto wait = [&] {
    Answer status = answer_of(std::exchange(is_done, true) ? 0 : HPCWEAVE_NEXT(pclose)(pipe.real));
    file.reset();
    return status;
  };
  const Answer answer = file ? ask({"pclose", Kind::command, pipe.command.c_str()}, wait) : wait();
  wait();
  return int(result_of(answer));
}

} // extern "C"

} // namespace hpcweave::outside
