// Calls that name a file without opening it. They are weak, since a program may well have a global
// with a name such as `link`.
#include "ask.hpp"

#include <hpcweave/aspects/outside/stand_in.hpp>

#include <hpcweave/aspects/outside.hpp>

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <tuple>

namespace hpcweave::outside {
namespace {

/// `real` makes the call, which leaves its findings in `output`.
template <class Real>
[[gnu::always_inline]] inline int on_path(const Call& call, const Real& real, Place output = {}) {
  if (is_direct(call.subject)) return int(real());
  return int(result_of(ask(call, [&] { return answer_of(real(), output); }), output.data()));
}

// Before version 2.33 the GNU C library has no symbol to pass these calls on to.
[[gnu::always_inline]] inline int status_at(int folder, const char* path, struct stat* status,
                                            int flags) {
  return on_path(
      {(flags & AT_SYMLINK_NOFOLLOW) != 0 ? "lstat" : "stat", Kind::question, path, "", folder},
      [&] { return syscall(SYS_newfstatat, folder, path, status, flags); }, place_of(*status));
}

[[gnu::always_inline]] inline int rename_at(int from_folder, const char* from, int to_folder,
                                            const char* to, unsigned flags) {
  return on_path({"rename", Kind::renaming, from, to, from_folder},
                 [&] { return HPCWEAVE_NEXT(renameat2)(from_folder, from, to_folder, to, flags); });
}

Answer answer_with_text(const char* text) {
  return text == nullptr ? answer_of(-1) : answer_of(0, bytes_at(text, std::strlen(text) + 1));
}

const char* text_of(const Answer& answer) {
  return reinterpret_cast<const char*>(answer.data.data());
}

} // namespace

extern "C" {

// Questions.

[[gnu::weak]] int fstatat(int folder, const char* path, struct stat* status, int flags) noexcept {
  return status_at(folder, path, status, flags);
}
[[gnu::weak]] int stat(const char* path, struct stat* status) noexcept {
  return status_at(AT_FDCWD, path, status, 0);
}
[[gnu::weak]] int lstat(const char* path, struct stat* status) noexcept {
  return status_at(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
[[gnu::weak]] int __xstat(int /*version*/, const char* path, struct stat* status) noexcept {
  return status_at(AT_FDCWD, path, status, 0);
}
[[gnu::weak]] int __lxstat(int /*version*/, const char* path, struct stat* status) noexcept {
  return status_at(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
HPCWEAVE_ALSO_AS(fstatat, fstatat64);
HPCWEAVE_ALSO_AS(stat, stat64);
HPCWEAVE_ALSO_AS(lstat, lstat64);
HPCWEAVE_ALSO_AS(__xstat, __xstat64);
HPCWEAVE_ALSO_AS(__lxstat, __lxstat64);

[[gnu::weak]] int statvfs(const char* path, struct statvfs* status) noexcept {
  return on_path(
      {"statvfs", Kind::question, path}, [&] { return HPCWEAVE_NEXT(statvfs)(path, status); },
      place_of(*status));
}
HPCWEAVE_ALSO_AS(statvfs, statvfs64);

[[gnu::weak]] int access(const char* path, int mode) noexcept {
  return on_path({"access", Kind::question, path},
                 [&] { return HPCWEAVE_NEXT(access)(path, mode); });
}
[[gnu::weak]] int faccessat(int folder, const char* path, int mode, int flags) noexcept {
  return on_path({"access", Kind::question, path, "", folder},
                 [&] { return HPCWEAVE_NEXT(faccessat)(folder, path, mode, flags); });
}

[[gnu::weak]] ssize_t readlink(const char* path, char* target, std::size_t size) noexcept {
  const auto real = [&] { return HPCWEAVE_NEXT(readlink)(path, target, size); };
  if (is_direct(path)) return real();
  return result_of(ask({"readlink", Kind::question, path},
                       [&] {
                         const ssize_t length = real();
                         return answer_of(length, bytes_at(target, std::max<ssize_t>(length, 0)));
                       }),
                   target);
}

// The search for the next `realpath` would find its oldest version, which takes no null.
[[gnu::weak]] char* realpath(const char* path, char* resolved) noexcept {
  std::array<char, PATH_MAX> room{};
  const auto perform = [&] { return answer_with_text(HPCWEAVE_NEXT(realpath)(path, room.data())); };
  const Answer answer =
      is_direct(path) ? perform() : ask({"realpath", Kind::question, path}, perform);
  if (result_of(answer) < 0) return nullptr;
  if (resolved == nullptr) return strdup(text_of(answer));
  result_of(answer, resolved);
  return resolved;
}

// Each process has a working folder of its own, which follows the lead's as far as it can.
[[gnu::weak]] int chdir(const char* path) noexcept {
  if (is_direct(path)) return HPCWEAVE_NEXT(chdir)(path);
  bool is_done = false;
  const Answer answer = ask({"chdir", Kind::question, path}, [&] {
    is_done = true;
    std::array<char, PATH_MAX> room{};
    return answer_with_text(HPCWEAVE_NEXT(chdir)(path) == 0 ? getcwd(room.data(), room.size())
                                                            : nullptr);
  });
  if (!is_done && answer.result == 0 && HPCWEAVE_NEXT(chdir)(path) != 0)
    std::ignore = HPCWEAVE_NEXT(chdir)(text_of(answer));
  return int(result_of(answer));
}

// Effects.

[[gnu::weak]] int mkdir(const char* path, mode_t mode) noexcept {
  return on_path({"mkdir", Kind::effect, path}, [&] { return HPCWEAVE_NEXT(mkdir)(path, mode); });
}
[[gnu::weak]] int mkdirat(int folder, const char* path, mode_t mode) noexcept {
  return on_path({"mkdir", Kind::effect, path, "", folder},
                 [&] { return HPCWEAVE_NEXT(mkdirat)(folder, path, mode); });
}
[[gnu::weak]] char* mkdtemp(char* name) noexcept {
  const std::string pattern = name;
  const auto real = [&] { return HPCWEAVE_NEXT(mkdtemp)(name) == nullptr ? -1 : 0; };
  const Place made = std::as_writable_bytes(std::span(name, pattern.size()));
  return on_path({"mkdtemp", Kind::effect, pattern.c_str()}, real, made) == 0 ? name : nullptr;
}
[[gnu::weak]] int mkfifo(const char* path, mode_t mode) noexcept {
  return on_path({"mkfifo", Kind::effect, path}, [&] { return HPCWEAVE_NEXT(mkfifo)(path, mode); });
}
[[gnu::weak]] int symlink(const char* target, const char* path) noexcept {
  return on_path({"symlink", Kind::effect, path},
                 [&] { return HPCWEAVE_NEXT(symlink)(target, path); });
}
[[gnu::weak]] int link(const char* target, const char* path) noexcept {
  return on_path({"link", Kind::effect, path}, [&] { return HPCWEAVE_NEXT(link)(target, path); });
}
[[gnu::weak]] int truncate(const char* path, off_t size) noexcept {
  return on_path({"truncate", Kind::effect, path},
                 [&] { return HPCWEAVE_NEXT(truncate)(path, size); });
}
HPCWEAVE_ALSO_AS(truncate, truncate64);
[[gnu::weak]] int chmod(const char* path, mode_t mode) noexcept {
  return on_path({"chmod", Kind::effect, path}, [&] { return HPCWEAVE_NEXT(chmod)(path, mode); });
}
[[gnu::weak]] int fchmodat(int folder, const char* path, mode_t mode, int flags) noexcept {
  return on_path({"chmod", Kind::effect, path, "", folder},
                 [&] { return HPCWEAVE_NEXT(fchmodat)(folder, path, mode, flags); });
}
[[gnu::weak]] int utimensat(int folder, const char* path, const timespec times[2],
                            int flags) noexcept {
  return on_path({"utimensat", Kind::effect, path, "", folder},
                 [&] { return HPCWEAVE_NEXT(utimensat)(folder, path, times, flags); });
}

[[gnu::weak]] int utimes(const char* path, const timeval times[2]) noexcept {
  return on_path({"utimensat", Kind::effect, path},
                 [&] { return HPCWEAVE_NEXT(utimes)(path, times); });
}
[[gnu::weak]] int utime(const char* path, const utimbuf* times) noexcept {
  return on_path({"utimensat", Kind::effect, path},
                 [&] { return HPCWEAVE_NEXT(utime)(path, times); });
}

[[gnu::weak]] int remove(const char* path) noexcept {
  return on_path({"remove", Kind::removal, path}, [&] { return HPCWEAVE_NEXT(remove)(path); });
}
[[gnu::weak]] int unlink(const char* path) noexcept {
  return on_path({"remove", Kind::removal, path}, [&] { return HPCWEAVE_NEXT(unlink)(path); });
}
[[gnu::weak]] int rmdir(const char* path) noexcept {
  return on_path({"remove", Kind::removal, path}, [&] { return HPCWEAVE_NEXT(rmdir)(path); });
}
[[gnu::weak]] int unlinkat(int folder, const char* path, int flags) noexcept {
  return on_path({"remove", Kind::removal, path, "", folder},
                 [&] { return HPCWEAVE_NEXT(unlinkat)(folder, path, flags); });
}

[[gnu::weak]] int renameat2(int from_folder, const char* from, int to_folder, const char* to,
                            unsigned flags) noexcept {
  return rename_at(from_folder, from, to_folder, to, flags);
}
[[gnu::weak]] int renameat(int from_folder, const char* from, int to_folder,
                           const char* to) noexcept {
  return rename_at(from_folder, from, to_folder, to, 0);
}
[[gnu::weak]] int rename(const char* from, const char* to) noexcept {
  return rename_at(AT_FDCWD, from, AT_FDCWD, to, 0);
}

[[gnu::weak]] int system(const char* command) {
  const auto real = [&] { return HPCWEAVE_NEXT(system)(command); };
  if (command == nullptr || is_direct("")) return real();
  return int(result_of(ask({"system", Kind::command, command}, [&] { return answer_of(real()); })));
}

} // extern "C"

} // namespace hpcweave::outside
