// Files that the serial code opens. Rank 0 writes them, and the others write where nobody looks.
#include "channel.hpp"
#include "input.hpp"

#include <hpcweave/aspects/mpi.hpp>
#include <hpcweave/aspects/mpi/serial_code.hpp>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <filesystem>
#include <set>

namespace hpcweave::mpi {
namespace {

enum class Access { read, write, read_and_write };

/// Opens the path that it is given, and says whether it could.
using Opener = std::function<bool(const char*)>;

/// A nameless file in memory, which can be opened by a path.
class PrivateFile {
public:
  PrivateFile() = default;
  PrivateFile(const PrivateFile&) = delete;
  ~PrivateFile() { close(descriptor_); }

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

  void copy(const char* original) const {
    const int source = open(original, O_RDONLY | O_CLOEXEC);
    if (source < 0) return;
    while (sendfile(descriptor_, source, nullptr, 1 << 30) > 0) continue;
    close(source);
  }
  void append(ByteView bytes) const {
    if (write(descriptor_, bytes.data(), bytes.size()) != ssize_t(bytes.size()))
      Job::instance().fail("there is no memory left for a copy of the program's input");
  }

private:
  int descriptor_ = memfd_create("hpcweave", MFD_CLOEXEC);
};

std::string full_name(const char* path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored).lexically_normal();
}

std::set<std::string>& written_files() {
  static auto* const names = new std::set<std::string>; // never destroyed: globals may write files
  return *names;
}

bool open_to_read(const char* path, const Opener& open_path) {
  const std::string name = full_name(path);
  if (name == "/dev/urandom" || name == "/dev/random")
    Job::instance().fail(name + " would give each rank other bytes; use std::random_device");
  if (name == "/dev/stdin" || name == "/dev/fd/0" || name == "/proc/self/fd/0") {
    const PrivateFile input;
    Bytes piece(1 << 16);
    for (long count = 0; (count = read_input(piece.data(), piece.size())) > 0;)
      input.append(ByteView(piece).first(count));
    return open_path(input.path().c_str());
  }
  if (written_files().contains(name)) {
    channel().begin("reading back a file");
    channel().meet();
  }
  return open_path(path);
}

bool open_shared(const char* path, Access access, const Opener& open_path) {
  if (!Job::in_step_with_others()) return open_path(path);
  if (access == Access::read) return open_to_read(path, open_path);

  const PrivateFile stand_in;
  if (task().id != 0 && access == Access::read_and_write) stand_in.copy(path);
  written_files().insert(full_name(path));
  // Ranks that name different files have diverged, and must not lose what they write in silence.
  channel().begin("opening a file to write", std::hash<std::string_view>()(path));
  bool opened = false;
  on_lead([&] { opened = open_path(path); });
  share("opening a file to write", opened);
  if (task().id == 0 || !opened) return opened;
  return open_path(access == Access::write ? "/dev/null" : stand_in.path().c_str());
}

/// `open_path(path, mode)` is the C library's own function.
template <class Open> std::FILE* open_stream(const char* path, const char* mode, Open open_path) {
  if (path == nullptr || !Job::in_step_with_others()) return open_path(path, mode);
  const Access access = std::strchr(mode, '+') ? Access::read_and_write
                        : mode[0] == 'r'       ? Access::read
                                               : Access::write;
  std::FILE* file = nullptr;
  open_shared(path, access, [&](const char* chosen) {
    std::string allowed = mode;
    if (chosen != path) std::erase(allowed, 'x');
    file = open_path(chosen, allowed.c_str());
    return file != nullptr;
  });
  return file;
}

template <class Function> Function* next_definition(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

} // namespace

int open_descriptor(const char* path, int& flags,
                    const std::function<int(const char*)>& open_path) {
  const Access access = (flags & O_ACCMODE) == O_RDONLY   ? Access::read
                        : (flags & O_ACCMODE) == O_WRONLY ? Access::write
                                                          : Access::read_and_write;
  int descriptor = -1;
  open_shared(path, access, [&](const char* chosen) {
    if (chosen != path) flags &= ~(O_EXCL | O_NOFOLLOW);
    descriptor = open_path(chosen);
    return descriptor >= 0;
  });
  return descriptor;
}

} // namespace hpcweave::mpi

// The constructors of std::ofstream are compiled into the standard library, where no advice can go.
// They open their file with fopen, as C files do, so the program gets a definition of its own.
extern "C" {

std::FILE* fopen(const char* path, const char* mode) {
  static auto* const next = hpcweave::mpi::next_definition<decltype(fopen)>("fopen");
  return hpcweave::mpi::open_stream(path, mode, next);
}

std::FILE* fopen64(const char* path, const char* mode) { return fopen(path, mode); }

std::FILE* freopen(const char* path, const char* mode, std::FILE* stream) {
  static auto* const next = hpcweave::mpi::next_definition<decltype(freopen)>("freopen");
  if (hpcweave::mpi::is_shared_input(stream))
    return hpcweave::mpi::replace_shared_input(path == nullptr ? stream : fopen(path, mode));
  return hpcweave::mpi::open_stream(path, mode, [&](const char* chosen, const char* allowed) {
    return next(chosen, allowed, stream);
  });
}

std::FILE* freopen64(const char* path, const char* mode, std::FILE* stream) {
  return freopen(path, mode, stream);
}

} // extern "C"
