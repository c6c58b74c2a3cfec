#include "log.hpp"

#include <hpcweave/detail/own_files.hpp>

namespace hpcweave::checkpoint {
namespace {

constexpr std::size_t longest_size = 10; ///< in bytes of LEB128

} // namespace

void append_entry(Bytes& entries, Tag tag, ByteView value) {
  entries.push_back(std::byte(tag));
  entries.push_back(std::byte(tag >> 8));
  std::size_t size = value.size();
  for (; size >= 0x80; size >>= 7) entries.push_back(std::byte(size | 0x80));
  entries.push_back(std::byte(size));
  ByteWriter(entries).raw(value);
}

void Log::append(Tag tag, ByteView value) {
  append_entry(end_, tag, value);
  if (end_.size() >= spill_at_) spill();
}

void Log::append_entries(ByteView entries) {
  ByteWriter(end_).raw(entries);
  if (end_.size() >= spill_at_) spill();
}

void Log::spill() {
  const hpcweave::detail::OwnFiles of_this_run_alone;
  try {
    file_.append(end_);
    end_ = Bytes();
    spill_at_ = block_size;
  } catch (const Error&) {
    // The next save reports a disk that is still full.
    spill_at_ = 2 * end_.size();
  }
}

Bytes Log::block(std::uint64_t index) const {
  const std::uint64_t first = index * block_size, last = std::min(first + block_size, size());
  const std::uint64_t split = std::clamp<std::uint64_t>(file_.size(), first, last);
  Bytes bytes = file_.read(first, split - first);
  if (split < last)
    ByteWriter(bytes).raw(ByteView(end_).subspan(split - file_.size(), last - split));
  return bytes;
}

bool LogReader::has(std::size_t size) {
  while (buffer_.size() - at_ < size && blocks_read_ < block_count_) {
    buffer_.erase(buffer_.begin(), buffer_.begin() + std::ptrdiff_t(at_));
    at_ = 0;
    ByteWriter(buffer_).raw(block_(blocks_read_++));
  }
  return buffer_.size() - at_ >= size;
}

ByteView LogReader::next(std::size_t size) {
  if (!has(size)) throw Error("it is damaged: its log ends within an entry");
  at_ += size;
  position_ += size;
  return ByteView(buffer_).subspan(at_ - size, size);
}

std::optional<Tag> LogReader::peek() {
  if (!has(sizeof(Tag))) return std::nullopt;
  return ByteReader(ByteView(buffer_).subspan(at_)).value<Tag>();
}

ByteView LogReader::take() {
  next(sizeof(Tag));
  std::size_t size = 0;
  for (std::size_t digit = 0; digit < longest_size; ++digit) {
    const auto bits = std::size_t(next(1)[0]);
    size |= (bits & 0x7f) << 7 * digit;
    if (bits < 0x80) break;
  }
  return next(size);
}

} // namespace hpcweave::checkpoint
