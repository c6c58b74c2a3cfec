/// A file that all tasks write at once, without ever writing into the same page.
///
/// NFS caches whole pages, so the last of two clients to write one undoes the other's part, and its
/// locks may be switched off. So a task leaves the ends of its stretches in pages of its own past
/// the end of the file, and once all have closed it, the lead moves those ends into place.
#pragma once

#include <hpcweave/detail/files.hpp>
#include <hpcweave/env.hpp>

namespace hpcweave::checkpoint {

using hpcweave::detail::File;

/// Bytes that one task writes, and no other.
struct Stretch {
  std::uint64_t begin = 0, end = 0;
};

/// What all tasks agree on.
struct Sharing {
  std::uint64_t size = 0, page = 0;
  /// The most that a task other than the lead has.
  std::uint64_t stretches = 0;
};

class SharedFile {
public:
  /// Takes over what `open` returned.
  SharedFile(int descriptor, std::string path, const Sharing& sharing, Task task)
      : file_(descriptor, std::move(path)), sharing_(sharing), task_(task) {}

  /// A task writes each of its stretches in order.
  void write(std::uint64_t offset, ByteView bytes, Stretch own);
  /// Returns once this task's bytes are on disk.
  void finish();

  /// On the lead, in a file that it has opened after all tasks have finished.
  void gather() const;

private:
  std::uint64_t page_after(std::uint64_t offset) const;
  std::uint64_t slot_of(int task) const;
  void put_off(std::uint64_t offset, ByteView bytes);

  File file_;
  Sharing sharing_;
  Task task_;
  std::vector<Stretch> ends_;
  Bytes ends_bytes_;
};

} // namespace hpcweave::checkpoint
