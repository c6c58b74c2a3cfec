#include "journal.hpp"

#include "paths.hpp"

#include <fcntl.h>
#include <xxhash.h>

#include <filesystem>

namespace hpcweave::checkpoint {
namespace {

using hpcweave::detail::File;

struct Frame {
  std::uint64_t size = 0, checksum = 0;
};

/// Moves `offset` past the batch. Nothing if it is cut short or damaged, as the last one may be.
std::optional<Batch> read_batch(const File& file, std::size_t& offset, std::size_t end) {
  Frame frame;
  if (end - offset < sizeof frame) return std::nullopt;
  file.read(offset, std::as_writable_bytes(std::span(&frame, 1)));
  if (frame.size > end - offset - sizeof frame) return std::nullopt;
  Bytes bytes(frame.size);
  file.read(offset + sizeof frame, bytes);
  if (XXH3_64bits(bytes.data(), bytes.size()) != frame.checksum) return std::nullopt;
  offset += sizeof frame + frame.size;
  ByteReader reader(bytes);
  return Batch{reader.value<Occasion>(), reader.list<std::byte>(), Notes::unpack(reader)};
}

Bytes framed(const Batch& batch) {
  Bytes bytes(sizeof(Frame));
  ByteWriter writer(bytes);
  writer.value(batch.occasion);
  writer.list(batch.events);
  batch.notes.pack(writer);
  const ByteView content = ByteView(bytes).subspan(sizeof(Frame));
  const Frame frame{content.size(), XXH3_64bits(content.data(), content.size())};
  std::memcpy(bytes.data(), &frame, sizeof frame);
  return bytes;
}

} // namespace

bool Journal::read(const std::function<void(const Batch&, bool)>& take) {
  if (!last_written()) return false;
  const File file(open(path_.c_str(), O_RDONLY | O_CLOEXEC), path_);
  const std::size_t end = std::filesystem::file_size(path_);

  bool is_attempting = false;
  std::optional<std::size_t> before_failure;
  for (std::size_t offset = 0; const auto batch = read_batch(file, offset, end);) {
    if (batch->occasion == Occasion::overflow) continue;
    is_attempting = batch->occasion == Occasion::attempt;
    if (batch->occasion == Occasion::death) {
      size_ = before_failure.value_or(size_);
      break;
    }
    if (batch->occasion == Occasion::failure && !before_failure) before_failure = size_;
    if (batch->occasion == Occasion::continuation) before_failure.reset();
    size_ = offset;
  }
  for (std::size_t offset = 0; const auto batch = read_batch(file, offset, end);)
    take(*batch, offset <= size_);
  return is_attempting;
}

std::optional<std::int64_t> Journal::last_written() const {
  const auto status = status_of(path_);
  return status ? std::optional(nanoseconds(status->st_mtim)) : std::nullopt;
}

void Journal::append(const Batch& batch) {
  if (!file_) {
    file_.emplace(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666), path_);
    file_->truncate(size_);
    death_ = framed({Occasion::death});
  }
  const Bytes bytes = framed(batch);
  file_->write(size_, bytes);
  size_ += bytes.size();
}

void Journal::append_death() const {
  if (file_) file_->write(size_, death_);
}

} // namespace hpcweave::checkpoint
