// Reading, writing and asking about what a descriptor refers to.
#include "ask.hpp"
#include "descriptors.hpp"

#include <hpcweave/aspects/outside/stand_in.hpp>

#include <hpcweave/aspects/outside.hpp>

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>

namespace hpcweave::outside {
namespace {

/// A longer read is shared in pieces, so that it needs no second copy of its size.
constexpr std::size_t longest_piece = 4 << 20;

/// `real` makes the call, which leaves its findings in `output`.
template <class Real>
std::int64_t on_descriptor(int descriptor, const Call& call, const Real& real, Place output = {}) {
  const std::shared_ptr<OpenFile> file = file_at(descriptor);
  if (!file) return real();
  return result_of(ask(*file, descriptor, call, [&] { return answer_of(real(), output); }),
                   output.data());
}

/// Likewise, but also for the standard descriptors, which differ between ranks and between runs.
template <class Real>
[[gnu::always_inline]] inline int on_terminal(int descriptor, const char* name, const Real& real,
                                              Place output = {}) {
  if (is_direct("")) return real();
  if (descriptor < 0 || descriptor > STDERR_FILENO)
    return int(on_descriptor(descriptor, {name}, real, output));
  const std::string question = name + std::to_string(descriptor);
  return int(
      result_of(ask({question.c_str()}, [&] { return answer_of(real(), output); }), output.data()));
}

ssize_t read_from(OpenFile& file, int descriptor, void* bytes, std::size_t size,
                  std::optional<off_t> offset) {
  for (std::size_t done = 0;;) {
    std::byte* piece = static_cast<std::byte*>(bytes) + done;
    const std::size_t wanted = std::min(size - done, longest_piece);
    const Answer answer = ask(file, descriptor, {"read"}, [&] {
      const ssize_t count =
          offset ? HPCWEAVE_NEXT(pread)(descriptor, piece, wanted, *offset + off_t(done))
                 : HPCWEAVE_NEXT(read)(descriptor, piece, wanted);
      return answer_of(count, bytes_at(piece, std::max<ssize_t>(count, 0)));
    });
    if (answer.data.size() > wanted)
      stop_with(Error("'", file.name,
                      "' is read in another way than on rank 0, or than in the run ",
                      "that is resumed; the code between kernels must do the same everywhere"));
    if (result_of(answer, piece) < 0) return done > 0 ? ssize_t(done) : -1;
    done += answer.data.size();
    if (answer.data.size() < longest_piece || done == size) return ssize_t(done);
  }
}

/// `real` has the system copy bytes between two descriptors, and moves the offsets that it is
/// given.
template <class Real>
ssize_t copy_between(int from, off_t* from_offset, int to, off_t* to_offset, const Real& real) {
  const std::shared_ptr<OpenFile> source = file_at(from), target = file_at(to);
  if (source && !target) {
    // As between file systems that cannot do this: callers then read and write for themselves.
    errno = EINVAL;
    return -1;
  }
  const off_t from_start = from_offset ? *from_offset : 0, to_start = to_offset ? *to_offset : 0;
  const ssize_t count =
      on_descriptor(to, {"copy", Kind::effect, "", source ? source->name.c_str() : ""}, real);
  if (from_offset && count > 0) *from_offset = from_start + count;
  if (to_offset && count > 0) *to_offset = to_start + count;
  return count;
}

} // namespace

long OpenFile::write(int descriptor, ByteView bytes, std::optional<std::int64_t> offset) {
  if (is_placeholder) return long(bytes.size());
  return offset ? HPCWEAVE_NEXT(pwrite)(descriptor, bytes.data(), bytes.size(), *offset)
                : HPCWEAVE_NEXT(write)(descriptor, bytes.data(), bytes.size());
}

void* map(void* address, std::size_t size, int protection, int flags, int descriptor, long offset) {
  const std::shared_ptr<OpenFile> file =
      (flags & MAP_ANONYMOUS) != 0 ? nullptr : file_at(descriptor);
  if (file) file->before_unseen_use("mapped into memory");
  if (!file || (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
    return mmap(address, size, protection, flags, descriptor, offset);

  void* copy = mmap(is_follower() ? address : nullptr, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | (is_follower() ? flags & MAP_FIXED : 0), -1, 0);
  if (copy == MAP_FAILED) return copy;
  read_from(*file, descriptor, copy, size, offset);
  if (is_follower()) return copy;
  munmap(copy, size);
  return mmap(address, size, protection, flags, descriptor, offset);
}

extern "C" {

ssize_t read(int descriptor, void* bytes, std::size_t size) {
  const std::shared_ptr<OpenFile> file = file_at(descriptor);
  return file ? read_from(*file, descriptor, bytes, size, std::nullopt)
              : HPCWEAVE_NEXT(read)(descriptor, bytes, size);
}
ssize_t pread(int descriptor, void* bytes, std::size_t size, off_t offset) {
  const std::shared_ptr<OpenFile> file = file_at(descriptor);
  return file ? read_from(*file, descriptor, bytes, size, offset)
              : HPCWEAVE_NEXT(pread)(descriptor, bytes, size, offset);
}
ssize_t readv(int descriptor, const iovec* parts, int count) {
  if (!file_at(descriptor)) return HPCWEAVE_NEXT(readv)(descriptor, parts, count);
  ssize_t total = 0;
  for (const iovec& part : std::span(parts, count)) {
    const ssize_t got = read(descriptor, part.iov_base, part.iov_len);
    if (got < 0) return total > 0 ? total : got;
    total += got;
    if (std::size_t(got) < part.iov_len) break;
  }
  return total;
}
HPCWEAVE_ALSO_AS(pread, pread64);
// What code that is built with _FORTIFY_SOURCE calls, with one more argument.
HPCWEAVE_ALSO_AS(read, __read_chk);
HPCWEAVE_ALSO_AS(pread, __pread_chk);
HPCWEAVE_ALSO_AS(pread, __pread64_chk);

ssize_t write(int descriptor, const void* bytes, std::size_t size) {
  const std::shared_ptr<OpenFile> file = file_at(descriptor);
  return file ? file->write(descriptor, bytes_at(bytes, size), std::nullopt)
              : HPCWEAVE_NEXT(write)(descriptor, bytes, size);
}
ssize_t pwrite(int descriptor, const void* bytes, std::size_t size, off_t offset) {
  const std::shared_ptr<OpenFile> file = file_at(descriptor);
  return file ? file->write(descriptor, bytes_at(bytes, size), offset)
              : HPCWEAVE_NEXT(pwrite)(descriptor, bytes, size, offset);
}
ssize_t writev(int descriptor, const iovec* parts, int count) {
  if (!file_at(descriptor)) return HPCWEAVE_NEXT(writev)(descriptor, parts, count);
  ssize_t total = 0;
  for (const iovec& part : std::span(parts, count)) {
    const ssize_t put = part.iov_len == 0 ? 0 : write(descriptor, part.iov_base, part.iov_len);
    if (put < 0) return total > 0 ? total : put;
    total += put;
    if (std::size_t(put) < part.iov_len) break;
  }
  return total;
}
HPCWEAVE_ALSO_AS(pwrite, pwrite64);

ssize_t sendfile(int to, int from, off_t* offset, std::size_t size) noexcept {
  return copy_between(from, offset, to, nullptr,
                      [&] { return HPCWEAVE_NEXT(sendfile)(to, from, offset, size); });
}
ssize_t copy_file_range(int from, off_t* from_offset, int to, off_t* to_offset, std::size_t size,
                        unsigned flags) {
  return copy_between(from, from_offset, to, to_offset, [&] {
    return HPCWEAVE_NEXT(copy_file_range)(from, from_offset, to, to_offset, size, flags);
  });
}
HPCWEAVE_ALSO_AS(sendfile, sendfile64);

off_t lseek(int descriptor, off_t offset, int origin) noexcept {
  const auto real = [&] { return HPCWEAVE_NEXT(lseek)(descriptor, offset, origin); };
  return has_no_layers() ? real() : on_descriptor(descriptor, {"lseek"}, real);
}
HPCWEAVE_ALSO_AS(lseek, lseek64);

// Before version 2.33 the GNU C library has no symbol of this name to pass the call on to.
int fstat(int descriptor, struct stat* status) noexcept {
  const auto real = [&] { return syscall(SYS_fstat, descriptor, status); };
  return int(has_no_layers() ? real()
                             : on_descriptor(descriptor, {"fstat"}, real, place_of(*status)));
}
int __fxstat(int /*version*/, int descriptor, struct stat* status) noexcept {
  return fstat(descriptor, status);
}
HPCWEAVE_ALSO_AS(fstat, fstat64);
HPCWEAVE_ALSO_AS(__fxstat, __fxstat64);

int ftruncate(int descriptor, off_t size) noexcept {
  return int(on_descriptor(descriptor, {"ftruncate", Kind::effect},
                           [&] { return HPCWEAVE_NEXT(ftruncate)(descriptor, size); }));
}
int posix_fallocate(int descriptor, off_t offset, off_t size) {
  return int(on_descriptor(descriptor, {"posix_fallocate", Kind::effect}, [&] {
    return HPCWEAVE_NEXT(posix_fallocate)(descriptor, offset, size);
  }));
}
int fchmod(int descriptor, mode_t mode) noexcept {
  return int(on_descriptor(descriptor, {"fchmod", Kind::effect},
                           [&] { return HPCWEAVE_NEXT(fchmod)(descriptor, mode); }));
}
int fsync(int descriptor) {
  const std::shared_ptr<OpenFile> file = file_at(descriptor);
  return file && file->is_placeholder ? 0 : HPCWEAVE_NEXT(fsync)(descriptor);
}
int fdatasync(int descriptor) {
  const std::shared_ptr<OpenFile> file = file_at(descriptor);
  return file && file->is_placeholder ? 0 : HPCWEAVE_NEXT(fdatasync)(descriptor);
}
HPCWEAVE_ALSO_AS(ftruncate, ftruncate64);
HPCWEAVE_ALSO_AS(posix_fallocate, posix_fallocate64);

int isatty(int descriptor) noexcept {
  return on_terminal(descriptor, "isatty", [&] {
           if (HPCWEAVE_NEXT(isatty)(descriptor) == 0) return -1;
           errno = ENOTTY;
           return ranks == nullptr || ranks->reaches_terminal(descriptor) ? 0 : -1;
         }) == 0;
}

int ioctl(int descriptor, unsigned long request, ...) noexcept {
  std::va_list rest;
  va_start(rest, request);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  const auto real = [&] { return HPCWEAVE_NEXT(ioctl)(descriptor, request, argument); };
  if (request == TIOCGWINSZ)
    return on_terminal(descriptor, "window size", real, place_of(*static_cast<winsize*>(argument)));
  if (request != FIONREAD) return real();
  return int(
      on_descriptor(descriptor, {"waiting bytes"}, real, place_of(*static_cast<int*>(argument))));
}

} // extern "C"

} // namespace hpcweave::outside
