/// What the serial code has learned, in order. An entry is a tag of two bytes, the size of its
/// value as a LEB128 number, and the value.
#pragma once

#include <hpcweave/aspects/checkpoint.hpp>
#include <hpcweave/detail/files.hpp>

namespace hpcweave::checkpoint {

using detail::Entry;

/// The kind of an entry in the low 2 bits, and a hash of its occasion in the other 14, by which a
/// replay notices that the program has gone another way.
using Tag = std::uint16_t;

inline Tag make_tag(Entry entry, std::uint64_t step, std::uint64_t key) {
  constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
  return Tag((step * golden + key) * golden >> 50 << 2 | unsigned(entry));
}

inline Entry entry_of(Tag tag) { return Entry(tag & 3); }

void append_entry(Bytes& entries, Tag tag, ByteView value);

/// Keeps its end in memory and the rest in a nameless file, or all in memory while that fails.
class Log {
public:
  static constexpr std::size_t block_size = 256 << 10;

  explicit Log(std::string folder) : file_(std::move(folder)) {}

  void append(Tag tag, ByteView value);
  void append_entries(ByteView entries);
  std::uint64_t size() const { return file_.size() + end_.size(); }
  std::uint64_t block_count() const { return (size() + block_size - 1) / block_size; }
  Bytes block(std::uint64_t index) const;

private:
  void spill();

  hpcweave::detail::ScratchFile file_;
  Bytes end_;
  std::size_t spill_at_ = block_size; ///< the size of `end_`
};

class LogReader {
public:
  LogReader(std::uint64_t block_count, std::function<Bytes(std::uint64_t)> block)
      : block_count_(block_count), block_(std::move(block)) {}

  /// That of the next entry; nothing at the end.
  std::optional<Tag> peek();
  /// The value of the next entry, which lasts until the next call.
  ByteView take();
  /// How many bytes have been taken.
  std::uint64_t position() const { return position_; }

private:
  bool has(std::size_t size);
  ByteView next(std::size_t size);

  std::uint64_t block_count_, blocks_read_ = 0, position_ = 0;
  std::function<Bytes(std::uint64_t)> block_;
  Bytes buffer_;
  std::size_t at_ = 0;
};

} // namespace hpcweave::checkpoint
