/// Files that leave nothing behind when writing fails. Errors name the path and the cause.
#pragma once

#include <hpcweave/detail/join_point.hpp>
#include <hpcweave/dsl/bytes.hpp>

#include <functional>
#include <optional>
#include <string>

namespace hpcweave::detail {

/// Collective. Every effect of one frame or picture on files happens inside `write`, which runs no
/// kernel, so that an aspect that replays a run can skip it.
HPCWEAVE_JOIN_POINT inline void write_output(const std::function<void()>& write) { write(); }

/// Throws "cannot write 'path'" with the cause that `errno` holds.
[[noreturn]] void cannot_write(const std::string& path);

/// A file that is written under another name, and removed unless it is committed.
class PendingFile {
public:
  explicit PendingFile(std::string path) : path_(std::move(path)), draft_(path_ + ".partial") {}
  PendingFile(const PendingFile&) = delete;
  ~PendingFile();

  const std::string& path() const { return path_; }
  /// Where to write.
  const std::string& draft() const { return draft_; }
  /// Writes the whole draft.
  void fill(ByteView content) const;
  void commit() const;

private:
  std::string path_, draft_;
};

/// An open file that is read and written at offsets.
class File {
public:
  /// Takes over what `open` returned, and throws if that failed. `path` is for messages.
  File(int descriptor, std::string path);
  File(const File&) = delete;
  ~File();

  void write(std::size_t offset, ByteView bytes) const;
  void read(std::size_t offset, std::span<std::byte> bytes) const;
  void truncate(std::size_t size) const;
  /// Has the disk start on bytes that were written, so that `sync` waits less.
  void start_sync(std::size_t offset, std::size_t size) const;
  /// Returns once what was written would survive a loss of power.
  void sync() const;

private:
  int descriptor_;
  std::string path_;
};

/// A nameless file in `folder`, made by the first `append`.
class ScratchFile {
public:
  explicit ScratchFile(std::string folder) : folder_(std::move(folder)) {}

  std::size_t size() const { return size_; }
  void append(ByteView bytes);
  Bytes read(std::size_t offset, std::size_t size) const;

private:
  std::string folder_;
  std::optional<File> file_;
  std::size_t size_ = 0;
};

} // namespace hpcweave::detail
