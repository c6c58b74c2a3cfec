// Opening, duplicating, locking and closing descriptors.
#include "descriptors.hpp"

#include "ask.hpp"

#include <hpcweave/aspects/outside/stand_in.hpp>

#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdarg>
#include <map>
#include <mutex>

namespace hpcweave::outside {
namespace {

/// For each remainder of a descriptor, how many are tracked. Zero spares a look into the table.
constinit std::array<std::atomic<int>, 1024> tracked_counts{};
constinit std::mutex table_mutex;

std::atomic<int>& tracked_count(int descriptor) {
  return tracked_counts[unsigned(descriptor) % tracked_counts.size()];
}

std::map<int, std::shared_ptr<OpenFile>>& table() {
  // Never destroyed: a global's destructor may write.
  static auto* const files = new std::map<int, std::shared_ptr<OpenFile>>;
  return *files;
}

bool takes_mode(int flags) { return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; }

/// A nameless file is each rank's own, and a replay makes it again.
[[gnu::always_inline]] inline int open_at(int folder, const char* path, int flags, mode_t mode) {
  if ((flags & O_TMPFILE) == O_TMPFILE || is_direct(path))
    return HPCWEAVE_NEXT(openat)(folder, path, flags, mode);
  return open_file(folder, path, flags, mode);
}

/// `name` ends in XXXXXX and then `suffix` more letters.
[[gnu::always_inline]] inline int open_temporary(char* name, int suffix, int flags) {
  const auto real = [&] { return HPCWEAVE_NEXT(mkostemps)(name, suffix, flags); };
  if (is_direct(name)) return real();
  const std::string pattern = name;
  const auto perform = [&] { return answer_of(real(), bytes_at(name, pattern.size())); };
  return int(result_of(
      ask_to_open({"mkstemp", Kind::effect, pattern.c_str()}, flags | O_RDWR, perform), name));
}

int duplicated(int original, int copy) {
  if (copy >= 0) track(copy, file_at(original));
  return copy;
}

/// A lock is the lead's to hold: a follower's would only be in its way.
bool skips_locks(int descriptor) {
  const std::shared_ptr<OpenFile> file = file_at(descriptor);
  return file && (file->is_placeholder || is_follower());
}

} // namespace

std::shared_ptr<OpenFile> file_at(int descriptor) {
  if (tracked_count(descriptor) == 0 || is_forked_child()) return nullptr;
  const std::lock_guard lock(table_mutex);
  const auto found = table().find(descriptor);
  return found == table().end() ? nullptr : found->second;
}

void track(int descriptor, std::shared_ptr<OpenFile> file) {
  if ((!file && tracked_count(descriptor) == 0) || is_forked_child()) return;
  decltype(table().extract(0)) earlier; // ends after the lock, as that may write
  const std::lock_guard lock(table_mutex);
  earlier = table().extract(descriptor);
  tracked_count(descriptor) += int(file != nullptr) - int(!earlier.empty());
  if (file) table().emplace(descriptor, std::move(file));
}

std::map<int, std::shared_ptr<OpenFile>> open_files() {
  const std::lock_guard lock(table_mutex);
  return table();
}

int open_placeholder(int flags) {
  return HPCWEAVE_NEXT(openat)(AT_FDCWD, "/dev/null", flags & (O_ACCMODE | O_APPEND | O_CLOEXEC));
}

void replace(const OpenFile& file, int other) {
  for (const auto& [descriptor, owner] : open_files())
    if (owner.get() == &file)
      HPCWEAVE_NEXT(dup3)(other, descriptor, fcntl(descriptor, F_GETFD) != 0 ? O_CLOEXEC : 0);
}

int open_file(int folder, const char* path, int flags, mode_t mode) {
  const bool changes = (flags & O_ACCMODE) != O_RDONLY || (flags & (O_CREAT | O_TRUNC)) != 0;
  const Call call{changes ? "open to write" : "open", changes ? Kind::effect : Kind::question, path,
                  "", folder};
  return int(result_of(ask_to_open(
      call, flags, [&] { return answer_of(HPCWEAVE_NEXT(openat)(folder, path, flags, mode)); })));
}

extern "C" {

int openat(int folder, const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return open_at(folder, path, flags, mode);
}
int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return open_at(AT_FDCWD, path, flags, mode);
}
int creat(const char* path, mode_t mode) {
  return open_at(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}
HPCWEAVE_ALSO_AS(openat, openat64);
HPCWEAVE_ALSO_AS(open, open64);
HPCWEAVE_ALSO_AS(creat, creat64);
// What code that is built with _FORTIFY_SOURCE calls.
HPCWEAVE_ALSO_AS(openat, __openat_2);
HPCWEAVE_ALSO_AS(openat, __openat64_2);
HPCWEAVE_ALSO_AS(open, __open_2);
HPCWEAVE_ALSO_AS(open, __open64_2);

int mkostemps(char* name, int suffix, int flags) { return open_temporary(name, suffix, flags); }
int mkstemps(char* name, int suffix) { return open_temporary(name, suffix, 0); }
int mkostemp(char* name, int flags) { return open_temporary(name, 0, flags); }
int mkstemp(char* name) { return open_temporary(name, 0, 0); }
HPCWEAVE_ALSO_AS(mkostemps, mkostemps64);
HPCWEAVE_ALSO_AS(mkstemps, mkstemps64);
HPCWEAVE_ALSO_AS(mkostemp, mkostemp64);
HPCWEAVE_ALSO_AS(mkstemp, mkstemp64);

int close(int descriptor) {
  track(descriptor, nullptr);
  return HPCWEAVE_NEXT(close)(descriptor);
}

int dup(int original) noexcept { return duplicated(original, HPCWEAVE_NEXT(dup)(original)); }
int dup3(int original, int copy, int flags) noexcept {
  if (copy >= 0 && copy <= STDERR_FILENO && file_at(original)) route_standard_stream(copy);
  return duplicated(original, HPCWEAVE_NEXT(dup3)(original, copy, flags));
}
int dup2(int original, int copy) noexcept {
  return original == copy ? HPCWEAVE_NEXT(dup2)(original, copy) : dup3(original, copy, 0);
}

int fcntl(int descriptor, int command, ...) {
  std::va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  for (const int lock : {F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW})
    if (command == lock && skips_locks(descriptor)) return 0;
  const int result = HPCWEAVE_NEXT(fcntl)(descriptor, command, argument);
  return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? duplicated(descriptor, result) : result;
}
HPCWEAVE_ALSO_AS(fcntl, fcntl64);

int flock(int descriptor, int operation) noexcept {
  return skips_locks(descriptor) ? 0 : HPCWEAVE_NEXT(flock)(descriptor, operation);
}
int lockf(int descriptor, int command, off_t size) {
  return skips_locks(descriptor) ? 0 : HPCWEAVE_NEXT(lockf)(descriptor, command, size);
}
HPCWEAVE_ALSO_AS(lockf, lockf64);

} // extern "C"

} // namespace hpcweave::outside
