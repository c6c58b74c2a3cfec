#include "onlooker.hpp"

#include "inputs.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <fstream>
#include <utility>

namespace hpcweave::checkpoint {

namespace fs = std::filesystem;

Onlooker::~Onlooker() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Onlooker::watch(const Path& path) {
  const int watch = inotify_add_watch(descriptor_, path.c_str(), IN_CLOSE_NOWRITE);
  if (watch >= 0) watched_[watch] = path;
}

// Folders that appear later hold the run's own files.
void Onlooker::watch_within(const Path& folder) {
  if (!searched_.insert(folder).second) return;
  watch(folder);
  std::error_code error;
  for (std::deque<Path> waiting{folder}; !waiting.empty(); waiting.pop_front())
    for (fs::directory_iterator entry(waiting.front(), error);
         entry != fs::directory_iterator() && watched_.size() < most_folders;
         entry.increment(error))
      if (entry->is_directory(error) && !entry->is_symlink(error) &&
          !entry->path().filename().native().starts_with('.'))
        watch(waiting.emplace_back(*entry));
}

void Onlooker::watch_named_in(const Path& script) {
  std::error_code error;
  if (file_size(script, error) > largest_script || !searched_.insert(script).second) return;
  std::ifstream text(script);
  for (std::string line; std::getline(text, line) && line.find('\0') == line.npos;) {
    if (line.find('/') == line.npos) continue;
    for (const Path& path : paths_in(line))
      if (is_regular_file(path, error)) {
        watch(path);
        watch_named_in(path);
      }
  }
}

void Onlooker::read_events() {
  alignas(inotify_event) std::array<char, 4096> events;
  for (ssize_t size = 0; (size = read(descriptor_, events.data(), events.size())) > 0;)
    for (const char* next = events.data(); next < events.data() + size;) {
      const auto& event = *reinterpret_cast<const inotify_event*>(next);
      if (event.mask == IN_CLOSE_NOWRITE && commands_ > 0)
        read_.insert(event.len == 0 ? watched_[event.wd]
                                    : watched_[event.wd] / static_cast<const char*>(event.name));
      next += sizeof event + event.len;
    }
}

void Onlooker::begin(std::span<const Path> named) {
  if (descriptor_ < 0) descriptor_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  std::error_code error;
  watch_within(fs::current_path(error));
  for (const Path& path : named)
    if (is_regular_file(path, error)) {
      watch(path.parent_path());
      watch_named_in(path);
    }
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
