#include "log.hpp"

namespace hpcweave::checkpoint {
namespace {

constexpr std::size_t longest_size = 10; ///< in bytes of LEB128

} // namespace

void Log::append(Tag tag, ByteView value) {
  const std::size_t most = sizeof tag + longest_size + value.size();
  if (most > end_.size() - used_) make_room(most);
  std::byte* at = &end_[used_];
  std::memcpy(at, &tag, sizeof tag);
  at += sizeof tag;
  std::size_t size = value.size();
  for (; size >= 0x80; size >>= 7) *at++ = std::byte(size | 0x80);
  *at++ = std::byte(size);
  used_ = std::ranges::copy(value, at).out - end_.data();
}

void Log::make_room(std::size_t size) {
  try {
    if (used_ > 0) file_.append(ByteView(end_).first(used_));
    used_ = 0;
    end_.resize(std::max(size, block_size));
    end_.shrink_to_fit();
  } catch (const Error&) {
    // The next save reports a disk that is still full.
    end_.resize(2 * used_ + size);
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
