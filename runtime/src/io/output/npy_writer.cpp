#include "../input/npy_header.hpp"

#include <hpcweave/detail/npy_writer.hpp>

#include <fcntl.h>

#include <filesystem>

namespace hpcweave::detail {
namespace {

class Writer final : public NpyWriter {
public:
  Writer(const std::string& path, const StoredArray& array)
      : pending_(path),
        file_(open(pending_.draft().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), path),
        domain_(array.store.domain()), row_size_(array.format.size()),
        rows_(folder_of(path), row_size_) {
    input::Shape shape;
    for (int axis = array.dimensions; axis-- > 0;) shape.push_back(domain_.hi[axis]);
    if (array.format.components > 1) shape.push_back(Index(array.format.components));
    const std::string header = input::npy_header(array.format, array.is_boolean, shape);
    file_.write(0, std::as_bytes(std::span(header)));
    start_ = header.size();
  }

  void box(const Box& box, ByteView rows) override {
    if (box.empty()) return;
    // Whole lines lie together in the file.
    const Index length = box.shape().x * (box.shape().x == domain_.hi.x ? box.shape().y : 1);
    for (Index first = 0; first < box.volume(); first += length)
      file_.write(start_ + domain_.offset_of(box.address_at(first)) * row_size_,
                  rows.subspan(first * row_size_, length * row_size_));
  }

  void row(Index number, const void* row) override { rows_.add(number, row); }

  void commit() override {
    rows_.drain([&](ByteView rows) {
      file_.write(start_, rows);
      start_ += rows.size();
    });
    pending_.commit();
  }

private:
  PendingFile pending_;
  File file_;
  Box domain_;
  std::size_t row_size_, start_ = 0;
  SortedRows rows_;
};

} // namespace

std::unique_ptr<NpyWriter> NpyWriter::create(const std::string& path, const StoredArray& array) {
  return std::make_unique<Writer>(path, array);
}

std::string NpyWriter::folder_of(const std::string& path) {
  return std::filesystem::path(path).parent_path();
}

} // namespace hpcweave::detail
