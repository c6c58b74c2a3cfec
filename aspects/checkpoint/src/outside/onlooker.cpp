#include "onlooker.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <utility>

namespace hpcweave::checkpoint {

namespace fs = std::filesystem;

Onlooker::~Onlooker() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Onlooker::watch(const Path& folder) {
  const int watch = inotify_add_watch(descriptor_, folder.c_str(), IN_CLOSE_NOWRITE | IN_ONLYDIR);
  if (watch >= 0) folders_[watch] = folder;
}

// Folders that appear later hold the run's own files.
void Onlooker::watch_within(const Path& folder) {
  if (!searched_.insert(folder).second) return;
  watch(folder);
  std::error_code error;
  for (std::deque<Path> waiting{folder}; !waiting.empty(); waiting.pop_front())
    for (fs::directory_iterator entry(waiting.front(), error);
         entry != fs::directory_iterator() && folders_.size() < most_folders;
         entry.increment(error))
      if (entry->is_directory(error) && !entry->is_symlink(error) &&
          !entry->path().filename().native().starts_with('.'))
        watch(waiting.emplace_back(*entry));
}

void Onlooker::read_events() {
  alignas(inotify_event) std::array<char, 4096> events;
  for (ssize_t size = 0; (size = read(descriptor_, events.data(), events.size())) > 0;)
    for (const char* next = events.data(); next < events.data() + size;) {
      const auto& event = *reinterpret_cast<const inotify_event*>(next);
      if (event.len > 0 && !(event.mask & IN_ISDIR) && commands_ > 0)
        read_.insert(folders_[event.wd] / static_cast<const char*>(event.name));
      next += sizeof event + event.len;
    }
}

void Onlooker::begin(std::span<const Path> named) {
  if (descriptor_ < 0) descriptor_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  std::error_code error;
  watch_within(fs::current_path(error));
  for (const Path& path : named)
    if (is_regular_file(path, error)) watch(path.parent_path());
  read_events();
  ++commands_;
}

std::set<Onlooker::Path> Onlooker::end() {
  if (commands_ == 0) return {};
  read_events();
  --commands_;
  return std::exchange(read_, {});
}

} // namespace hpcweave::checkpoint
