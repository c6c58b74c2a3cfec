#include <hpcweave/detail/files.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace hpcweave::detail {

void cannot_write(const std::string& path) {
  const char* cause = std::strerror(errno);
  throw Error("cannot write '", path, "': ", cause);
}

PendingFile::~PendingFile() { unlink(draft_.c_str()); }

void PendingFile::fill(ByteView content) const {
  std::FILE* file = std::fopen(draft_.c_str(), "wbe");
  if (file == nullptr) cannot_write(path_);
  const bool complete = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (std::fclose(file) != 0 || !complete) cannot_write(path_);
}

void PendingFile::commit() const {
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) cannot_write(path_);
}

File::File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {
  if (descriptor < 0) cannot_write(path_);
}

File::~File() { close(descriptor_); }

void File::write(std::size_t offset, ByteView bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, offset + done);
    if (count < 0) cannot_write(path_);
    done += count;
  }
}

void File::read(std::size_t offset, std::span<std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done, offset + done);
    if (count <= 0)
      throw Error("cannot read '", path_,
                  "': ", count < 0 ? std::strerror(errno) : "it ends early");
    done += count;
  }
}

void File::truncate(std::size_t size) const {
  if (ftruncate(descriptor_, off_t(size)) != 0) cannot_write(path_);
}

// It is only a hint: `sync` reports any failure.
void File::start_sync(std::size_t offset, std::size_t size) const {
  sync_file_range(descriptor_, off_t(offset), off_t(size), SYNC_FILE_RANGE_WRITE);
}

void File::sync() const {
  // Some file systems cannot sync a folder.
  if (fsync(descriptor_) != 0 && errno != EINVAL) cannot_write(path_);
}

void ScratchFile::append(ByteView bytes) {
  if (!file_) {
    std::string path = (folder_.empty() ? "." : folder_) + "/scratch-XXXXXX";
    file_.emplace(mkostemp(path.data(), O_CLOEXEC), folder_);
    unlink(path.c_str());
  }
  file_->write(size_, bytes);
  size_ += bytes.size();
}

Bytes ScratchFile::read(std::size_t offset, std::size_t size) const {
  Bytes bytes(size);
  if (size > 0) file_->read(offset, bytes);
  return bytes;
}

} // namespace hpcweave::detail
