/* Preloaded, it prints the calls that decide what is on disk: the process, the call, and its file. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static void trace(const char* call, int descriptor, long first, long end) {
  char link[64], path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (readlink(link, path, sizeof path - 1) > 0) dprintf(99, "%d %s %s %ld %ld\n", getpid(), call, path, first, end);
}

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  trace("write", descriptor, offset, offset + (long)size);
  return ((__typeof__(&pwrite))dlsym(RTLD_NEXT, "pwrite"))(descriptor, bytes, size, offset);
}

int fsync(int descriptor) {
  trace("sync", descriptor, 0, 0);
  return ((__typeof__(&fsync))dlsym(RTLD_NEXT, "fsync"))(descriptor);
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
  dprintf(99, "%d rename %s 0 0\n", getpid(), to);
  return ((__typeof__(&renameat2))dlsym(RTLD_NEXT, "renameat2"))(from_folder, from, to_folder, to, flags);
}
