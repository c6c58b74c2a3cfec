// Listing folders. The whole list is one answer, which `readdir` then hands out.
#include "ask.hpp"
#include "descriptors.hpp"

#include <hpcweave/aspects/outside/stand_in.hpp>

#include <dirent.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

namespace hpcweave::outside {
namespace {

struct Listing {
  int descriptor = -1;
  Bytes entries;
  std::size_t next = 0;
  dirent current{};
};

constinit std::mutex listings_mutex;

/// By a stream of the C library's that serves as a handle alone.
std::map<DIR*, Listing>& listings() {
  static auto* const open = new std::map<DIR*, Listing>; // never destroyed, like the descriptors
  return *open;
}

Listing* listing_of(DIR* handle) {
  const std::lock_guard lock(listings_mutex);
  const auto found = listings().find(handle);
  return found == listings().end() ? nullptr : &found->second;
}

Answer list(int descriptor, const OpenFile& folder) {
  // Not a call on the descriptor: a replay may have no such folder to open.
  return ask({"list", Kind::question, ".", folder.name.c_str(), descriptor}, [&] {
    DIR* stream = HPCWEAVE_NEXT(fdopendir)(openat(descriptor, ".", O_RDONLY | O_CLOEXEC));
    if (stream == nullptr) return answer_of(-1);
    Answer answer;
    ByteWriter writer(answer.data);
    while (const dirent* entry = HPCWEAVE_NEXT(readdir)(stream)) {
      writer.value(entry->d_ino);
      writer.value(entry->d_type);
      writer.raw(bytes_at(entry->d_name, std::strlen(entry->d_name) + 1));
    }
    HPCWEAVE_NEXT(closedir)(stream);
    return answer;
  });
}

DIR* open_folder(const char* path) {
  const int descriptor = open_file(AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0);
  if (descriptor < 0) return nullptr;
  DIR* handle = fdopendir(descriptor);
  if (handle == nullptr) close(descriptor);
  return handle;
}

} // namespace

extern "C" {

DIR* fdopendir(int descriptor) {
  const std::shared_ptr<OpenFile> folder = file_at(descriptor);
  if (!folder) return HPCWEAVE_NEXT(fdopendir)(descriptor);
  Answer answer = list(descriptor, *folder);
  DIR* handle = result_of(answer) < 0 ? nullptr : HPCWEAVE_NEXT(opendir)("/");
  if (handle == nullptr) return nullptr;
  const std::lock_guard lock(listings_mutex);
  listings()[handle] = {descriptor, std::move(answer.data)};
  return handle;
}

DIR* opendir(const char* path) {
  return is_direct(path) ? HPCWEAVE_NEXT(opendir)(path) : open_folder(path);
}

dirent* readdir(DIR* handle) {
  Listing* listing = listing_of(handle);
  if (listing == nullptr) return HPCWEAVE_NEXT(readdir)(handle);
  if (listing->next == listing->entries.size()) return nullptr;
  dirent& entry = listing->current;
  ByteReader reader(ByteView(listing->entries).subspan(listing->next));
  entry.d_ino = reader.value<ino_t>();
  entry.d_type = reader.value<unsigned char>();
  const auto* name = reinterpret_cast<const char*>(reader.raw(1).data());
  const std::size_t size = std::strlen(name) + 1;
  std::copy_n(name, size, entry.d_name);
  entry.d_reclen = sizeof entry;
  listing->next += sizeof entry.d_ino + sizeof entry.d_type + size;
  return &entry;
}
HPCWEAVE_ALSO_AS(readdir, readdir64);

void rewinddir(DIR* handle) noexcept {
  Listing* listing = listing_of(handle);
  if (listing == nullptr) return HPCWEAVE_NEXT(rewinddir)(handle);
  listing->entries = list(listing->descriptor, *file_at(listing->descriptor)).data;
  listing->next = 0;
}

long telldir(DIR* handle) noexcept {
  const Listing* listing = listing_of(handle);
  return listing == nullptr ? HPCWEAVE_NEXT(telldir)(handle) : long(listing->next);
}

void seekdir(DIR* handle, long position) noexcept {
  Listing* listing = listing_of(handle);
  if (listing == nullptr) return HPCWEAVE_NEXT(seekdir)(handle, position);
  listing->next = position;
}

int dirfd(DIR* handle) noexcept {
  const Listing* listing = listing_of(handle);
  return listing == nullptr ? HPCWEAVE_NEXT(dirfd)(handle) : listing->descriptor;
}

int closedir(DIR* handle) {
  if (const Listing* listing = listing_of(handle)) {
    close(listing->descriptor);
    const std::lock_guard lock(listings_mutex);
    listings().erase(handle);
  }
  return HPCWEAVE_NEXT(closedir)(handle);
}

int scandir(const char* path, dirent*** entries, int (*is_wanted)(const dirent*),
            int (*compare)(const dirent**, const dirent**)) {
  if (is_direct(path)) return HPCWEAVE_NEXT(scandir)(path, entries, is_wanted, compare);
  DIR* handle = open_folder(path);
  if (handle == nullptr) return -1;
  std::vector<dirent*> wanted;
  while (const dirent* entry = readdir(handle))
    if (is_wanted == nullptr || is_wanted(entry) != 0)
      wanted.push_back(new (std::malloc(sizeof(dirent))) dirent(*entry));
  closedir(handle);
  if (compare != nullptr)
    std::ranges::stable_sort(wanted,
                             [&](const dirent* a, const dirent* b) { return compare(&a, &b) < 0; });
  *entries = static_cast<dirent**>(std::calloc(wanted.size() + 1, sizeof(dirent*)));
  std::ranges::copy(wanted, *entries);
  return int(wanted.size());
}
HPCWEAVE_ALSO_AS(scandir, scandir64);

[[gnu::weak]] int glob(const char* pattern, int flags, int (*on_error)(const char*, int),
                       glob_t* found) noexcept {
  if (!is_direct(pattern) && (flags & GLOB_ALTDIRFUNC) == 0) {
    flags |= GLOB_ALTDIRFUNC;
    found->gl_opendir = [](const char* path) -> void* { return opendir(path); };
    found->gl_readdir = [](void* handle) { return readdir(static_cast<DIR*>(handle)); };
    found->gl_closedir = [](void* handle) { closedir(static_cast<DIR*>(handle)); };
    found->gl_stat = stat;
    found->gl_lstat = lstat;
  }
  return HPCWEAVE_NEXT(glob)(pattern, flags, on_error, found);
}
HPCWEAVE_ALSO_AS(glob, glob64);

} // extern "C"

} // namespace hpcweave::outside
