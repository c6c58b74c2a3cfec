#include "part.hpp"

#include <xxhash.h>

namespace hpcweave::checkpoint {
namespace {

constexpr std::size_t least_write = 256 << 10;

/// The seed makes a block in the wrong place count as damaged.
std::uint64_t checksum(ByteView bytes, std::uint64_t block, std::uint64_t offset) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), block + offset);
}

} // namespace

void PartWriter::add(ByteView block) {
  table_.push_back({offset_, block.size(), checksum(block, first_ + table_.size(), offset_)});
  if (block.size() >= least_write) {
    flush();
    file_.write(part_.values_at + offset_, block, own_);
  } else {
    ByteWriter(waiting_).raw(block);
  }
  offset_ += block.size();
  if (waiting_.size() >= least_write) flush();
}

void PartWriter::finish() {
  flush();
  const ByteView rows = std::as_bytes(std::span(table_));
  const std::uint64_t at = part_.table_at + first_ * sizeof(BlockEntry);
  file_.write(at, rows, {at, at + rows.size()});
}

void PartWriter::flush() {
  file_.write(part_.values_at + offset_ - waiting_.size(), waiting_, own_);
  waiting_.clear();
}

Bytes read_block(const File& file, const Part& part, std::uint64_t block) {
  BlockEntry entry;
  file.read(part.table_at + block * sizeof entry, std::as_writable_bytes(std::span(&entry, 1)));
  if (entry.offset <= part.bytes && entry.size <= part.bytes - entry.offset) {
    Bytes bytes(entry.size);
    file.read(part.values_at + entry.offset, bytes);
    if (checksum(bytes, block, entry.offset) == entry.checksum) return bytes;
  }
  throw Error("it is damaged: block ", block, " of '", part.name, "' fails its checksum");
}

} // namespace hpcweave::checkpoint
