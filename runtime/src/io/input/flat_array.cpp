// Arrays whose numbers lie one after another in a file: NumPy's, and raw ones.
#include "npy_header.hpp"
#include "numbers.hpp"

#include <fcntl.h>

#include <filesystem>
#include <iomanip>

namespace hpcweave::input {
namespace {

std::size_t size_of_file(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error == std::errc::not_supported)
    throw Error(path, ": an array must be in a regular file, since each rank reads parts of it");
  if (error) throw Error(path, ": ", error.message());
  return size;
}

int open_to_read(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw Error(path, ": ", std::strerror(errno));
  return descriptor;
}

class FlatArray final : public ArrayFile {
public:
  explicit FlatArray(const std::string& path)
      : size_(size_of_file(path)), file_(open_to_read(path), path) {
    layout_.name = path;
  }

  /// `numpy.save` adds an array to an open file each time that it is called.
  void take_as_npy(std::optional<Index> index) {
    std::size_t end = take_npy_at(0);
    if (!index && end < size_)
      throw Error(layout_.name, ": ", size_ - end, " more bytes follow its array; ",
                  "if it has several, choose one with {.index = 0}");
    for (Index count = 1; count - 1 != index.value_or(0); ++count) {
      if (end == size_)
        throw Error(layout_.name, ": there is no array ", index.value_or(0), "; it has 0 to ",
                    count - 1);
      end = take_npy_at(end);
    }
  }

  void take_as_raw(const detail::RawSource& source, const Shape& extents) {
    if (source.offset < 0) throw Error(layout_.name, ": the offset is ", source.offset);
    if (const double end = place(source.number, extents, source.offset, source.byte_order);
        end != double(size_))
      throw Error(
          layout_.name, ": the file has ", size_, " bytes, but the field's shape ",
          text_of(extents), " in ", type_name(source.number), " takes ", std::setprecision(17), end,
          source.offset > 0 ? ", with the offset" : "; skip any header with {.offset = ...}");
  }

  void read(const Shape& start, const Shape& count, std::byte* to) override {
    // Each call of the system reads all that lies together: a run along `axis` of whole slabs.
    const Shape& extents = layout_.extents;
    std::size_t axis = extents.size(), slab = layout_.number.number_size;
    while (axis > 0 && count[axis - 1] == extents[axis - 1]) slab *= extents[--axis];
    const std::size_t run = axis > 0 ? slab * count[axis - 1] : slab;
    Index runs = 1;
    for (std::size_t outer = 0; outer + 1 < axis; ++outer) runs *= count[outer];

    for (Index i = 0; i < runs; ++i) {
      std::size_t position = offset_, stride = slab;
      for (Index outer = Index(axis) - 1, rest = i; outer >= 0; stride *= extents[outer--]) {
        const Index choices = outer + 1 == Index(axis) ? 1 : count[outer];
        position += (start[outer] + rest % choices) * stride;
        rest /= choices;
      }
      file_.read(position, {to + i * run, run});
    }
    if (byte_order_ == std::endian::native) return;
    for (std::byte* number = to; number < to + runs * run; number += layout_.number.number_size)
      std::reverse(number, number + layout_.number.number_size);
  }

private:
  /// Returns where the array ends.
  std::size_t take_npy_at(std::size_t offset) {
    std::string start(std::min(size_ - offset, NpyHeader::most_bytes), '\0');
    file_.read(offset, std::as_writable_bytes(std::span(start)));
    NpyHeader header = parse_npy_header(start, layout_.name);
    if (header.is_fortran_order) std::ranges::reverse(header.shape);
    layout_.is_reversed = header.is_fortran_order;
    const double end = place(header.number, header.shape, offset + header.size, header.byte_order);
    if (!(end <= double(size_)))
      throw Error(layout_.name, ": the file is cut short: it has ", size_, " bytes of ",
                  std::setprecision(17), end);
    return std::size_t(end);
  }

  /// Returns where the array ends, which a damaged header may put beyond any integer.
  double place(const Format& number, const Shape& extents, std::size_t offset, std::endian order) {
    layout_.number = number;
    layout_.extents = extents;
    offset_ = offset;
    byte_order_ = order;
    auto bytes = double(number.number_size);
    for (const Index extent : extents) bytes *= double(extent);
    return double(offset) + bytes;
  }

  std::size_t size_, offset_ = 0;
  detail::File file_;
  std::endian byte_order_ = std::endian::native;
};

} // namespace

std::unique_ptr<ArrayFile> open_npy(const std::string& path, const detail::NpySource& source) {
  auto file = std::make_unique<FlatArray>(path);
  file->take_as_npy(source.index);
  return file;
}

std::unique_ptr<ArrayFile> open_raw(const std::string& path, const detail::RawSource& source,
                                    const Shape& extents) {
  auto file = std::make_unique<FlatArray>(path);
  file->take_as_raw(source, extents);
  return file;
}

} // namespace hpcweave::input
