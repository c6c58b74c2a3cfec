/// An array of numbers in a file of any format, of which parts can be read.
#pragma once

#include "packing.hpp"

#include <hpcweave/detail/array_reader.hpp>

namespace hpcweave::input {

using output::Format;
using Shape = std::vector<Index>;

struct ArrayLayout {
  std::string name; ///< for messages
  Format number;    ///< as stored
  Packing packing;
  Shape extents; ///< the slowest axis first
  /// Whether users name the axes the other way round, as in NumPy's Fortran order.
  bool is_reversed = false;
  double time = 0; ///< of a frame
};

class ArrayFile {
public:
  virtual ~ArrayFile() = default;

  const ArrayLayout& layout() const { return layout_; }
  /// Puts the numbers of a box at `to`, in the file's order and this machine's byte order.
  virtual void read(const Shape& start, const Shape& count, std::byte* to) = 0;

protected:
  ArrayLayout layout_;
};

// Each throws an Error that names the file and the cause.

std::unique_ptr<ArrayFile> open_npy(const std::string& path, const detail::NpySource& source);
/// The file must have just the size of an array with those `extents`.
std::unique_ptr<ArrayFile> open_raw(const std::string& path, const detail::RawSource& source,
                                    const Shape& extents);
std::unique_ptr<ArrayFile> open_hdf5(const std::string& path, const detail::Hdf5Source& source);
/// The field of that `name` in the file of one frame.
std::unique_ptr<ArrayFile> open_hdf5_frame(const std::string& path, const std::string& name);

/// As NumPy prints it, such as "(3, 4)".
std::string text_of(const Shape& shape);

} // namespace hpcweave::input
