#include "save.hpp"

#include "outside/paths.hpp"
#include "stores.hpp"

#include <hpcweave/dsl/collect.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <random>

namespace hpcweave::checkpoint {
namespace {

namespace fs = std::filesystem;
using hpcweave::detail::cannot_write;

class Save {
public:
  Save(const std::string& path, Header header, Task task, const Collectives& tasks)
      : path_(path), header_(std::move(header)), task_(task), tasks_(tasks) {}
  Save(const Save&) = delete;
  ~Save() {
    if (task_.id == 0) unlink(draft().c_str());
  }

  std::uint64_t run(const Records& records) {
    measure_stores();
    tasks_.once([&] {
      header_.log = {"the log", 1, records.log->block_count(), records.log->size()};
      header_.events = {"the events", 1, records.events->block_count(), records.events->size()};
      header_.notes = {"the notes", 1, 1, records.notes.size()};
      remove_numbered(draft_prefix());
      draft_number_ = std::random_device()();
      write_header(draft(), path_, header_);
      sharing_.size = fs::file_size(draft());
    });
    share_offsets();
    on_every_task([&] { write_own_blocks(records); });
    tasks_.once([&] {
      if (task_.count > 1) SharedFile(open_draft(), path_, sharing_, task_).gather();
      records.before_commit();
      if (std::rename(draft().c_str(), path_.c_str()) != 0) cannot_write(path_);
      if (const int folder = open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC); folder >= 0)
        File(folder, path_).sync();
    });

    std::uint64_t bytes = header_.log.bytes + header_.events.bytes + header_.notes.bytes;
    for (const Part& part : header_.stores) bytes += part.bytes;
    return bytes;
  }

private:
  // Each draft has a name of its own, so a job that is still dying cannot write into another's.
  std::string draft_prefix() const { return path_.string() + ".partial-"; }
  std::string draft() const { return draft_prefix() + std::to_string(draft_number_); }

  template <class T> std::vector<T> from_all_tasks(const std::vector<T>& mine) const {
    Collect<T> all;
    all.add(task_.id, mine);
    tasks_.combine(all);
    return all.value();
  }

  /// Tasks own consecutive blocks, so each writes one stretch of each Store.
  void measure_stores() {
    std::vector<std::uint64_t> sizes;
    for (const Store* store : stores_) {
      std::uint64_t& size = sizes.emplace_back();
      for (const Block* block : store->env().owned())
        size += store->elements(*block).volume() * store->element_size();
    }
    sizes = from_all_tasks(sizes);
    for (std::size_t i = 0; i < stores_.size(); ++i) {
      const Store& store = *stores_[i];
      Part part{store.name(), store.element_size(), std::uint64_t(store.env().block_count())};
      for (int task = 0; task < task_.count; ++task) {
        const std::uint64_t size = sizes[task * stores_.size() + i];
        if (task == task_.id) own_stretches_.push_back({part.bytes, part.bytes + size});
        part.bytes += size;
      }
      header_.stores.push_back(std::move(part));
    }
    sharing_.stretches = 2 * stores_.size(); // values, and their table
    sharing_.page = std::ranges::max(from_all_tasks(std::vector{sysconf(_SC_PAGESIZE)}));
  }

  void share_offsets() {
    std::vector<std::uint64_t*> places{&draft_number_, &sharing_.size};
    for (Part& part : header_.stores)
      places.insert(places.end(), {&part.table_at, &part.values_at});
    std::vector<std::uint64_t> values;
    for (std::size_t i = 0; i < places.size() && task_.id == 0; ++i) values.push_back(*places[i]);
    values = from_all_tasks(values);
    for (std::size_t i = 0; i < places.size(); ++i) *places[i] = values[i];
  }

  /// Throws the first task's failure on all.
  void on_every_task(const std::function<void()>& work) const {
    std::vector<char> message;
    try {
      work();
    } catch (const std::exception& error) {
      message.assign(error.what(), error.what() + std::strlen(error.what()) + 1);
    }
    message = from_all_tasks(message);
    if (!message.empty()) throw Error(message.data());
  }

  int open_draft() const {
    const int descriptor = open(draft().c_str(), O_RDWR | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT)
      throw Error("cannot write '", path_.string(), "': rank ", task_.id,
                  " does not see its draft; all ranks must share the folder, and no other job the "
                  "file");
    return descriptor;
  }

  template <class Block>
  static void write_whole(SharedFile& file, const Part& part, const Block& block) {
    PartWriter writer(file, part, 0, {0, part.bytes});
    for (std::uint64_t index = 0; index < part.blocks; ++index) writer.add(block(index));
    writer.finish();
  }

  void write_own_blocks(const Records& records) const {
    SharedFile file(open_draft(), path_, sharing_, task_);
    if (task_.id == 0) {
      write_whole(file, header_.log, [&](auto index) { return records.log->block(index); });
      write_whole(file, header_.events, [&](auto index) { return records.events->block(index); });
      write_whole(file, header_.notes, [&](auto) { return records.notes; });
    }
    Bytes values;
    for (std::size_t i = 0; i < stores_.size(); ++i) {
      const Env& env = stores_[i]->env();
      PartWriter writer(file, header_.stores[i], env.firsts()[task_.id], own_stretches_[i]);
      for (const Block* block : env.owned()) {
        values = stores_[i]->save(*block, std::move(values));
        writer.add(values);
      }
      writer.finish();
    }
    file.finish();
  }

  const fs::path path_;
  Header header_;
  const Task task_;
  const Collectives& tasks_;
  const std::vector<Store*> stores_ = all_stores();
  std::vector<Stretch> own_stretches_;
  Sharing sharing_;
  std::uint64_t draft_number_ = 0;
};

} // namespace

std::uint64_t save(const std::string& path, Header header, const Records& records, Task task,
                   const Collectives& tasks) {
  return Save(path, std::move(header), task, tasks).run(records);
}

} // namespace hpcweave::checkpoint
