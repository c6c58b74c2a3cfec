#include "shared_file.hpp"

#include <algorithm>

namespace hpcweave::checkpoint {

std::uint64_t SharedFile::page_after(std::uint64_t offset) const {
  return (offset + sharing_.page - 1) / sharing_.page * sharing_.page;
}

// A slot holds the size of its contents, the list of the ends, and their bytes.
std::uint64_t SharedFile::slot_of(int task) const {
  const std::uint64_t ends = 2 * sharing_.stretches;
  const std::uint64_t size = 2 * sizeof(std::uint64_t) + ends * (sizeof(Stretch) + sharing_.page);
  return page_after(sharing_.size) + (task - 1) * page_after(size);
}

void SharedFile::put_off(std::uint64_t offset, ByteView bytes) {
  if (bytes.empty()) return;
  if (ends_.empty() || ends_.back().end != offset) ends_.push_back({offset, offset});
  ends_.back().end += bytes.size();
  ByteWriter(ends_bytes_).raw(bytes);
}

void SharedFile::write(std::uint64_t offset, ByteView bytes, Stretch own) {
  const std::uint64_t end = offset + bytes.size();
  if (task_.id != 0) own = {page_after(own.begin), own.end / sharing_.page * sharing_.page};
  const std::uint64_t first = std::clamp(own.begin, offset, end);
  const std::uint64_t last = std::clamp(own.end, first, end);
  put_off(offset, bytes.first(first - offset));
  file_.write(first, bytes.subspan(first - offset, last - first));
  if (last > first) file_.start_sync(first, last - first);
  put_off(last, bytes.subspan(last - offset));
}

void SharedFile::finish() {
  if (task_.id != 0) {
    Bytes slot;
    ByteWriter writer(slot);
    writer.value(
        std::uint64_t{sizeof(std::size_t) + std::span(ends_).size_bytes() + ends_bytes_.size()});
    writer.list(ends_);
    writer.raw(ends_bytes_);
    file_.write(slot_of(task_.id), slot);
  }
  file_.sync();
}

void SharedFile::gather() const {
  for (int task = 1; task < task_.count; ++task) {
    std::uint64_t size = 0;
    file_.read(slot_of(task), std::as_writable_bytes(std::span(&size, 1)));
    Bytes slot(size);
    file_.read(slot_of(task) + sizeof size, slot);
    ByteReader reader(slot);
    for (const Stretch& end : reader.list<Stretch>())
      file_.write(end.begin, reader.raw(end.end - end.begin));
  }
  file_.truncate(sharing_.size);
  file_.sync();
}

} // namespace hpcweave::checkpoint
