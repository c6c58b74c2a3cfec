/// The start of a NumPy file, as the documentation of `numpy.lib.format` defines it.
#pragma once

#include "array_file.hpp"

namespace hpcweave::input {

struct NpyHeader {
  static constexpr std::size_t most_bytes = 1 << 16;

  Format number;
  std::endian byte_order = std::endian::native;
  bool is_fortran_order = false;
  Shape shape;
  std::size_t size = 0; ///< the values follow
};

/// `start` is the file's first `most_bytes`, or all of it. Throws an Error that names `path`.
NpyHeader parse_npy_header(std::string_view start, const std::string& path);

/// For numbers in this machine's byte order, with the last axis running fastest.
std::string npy_header(const Format& number, bool is_boolean, const Shape& shape);

} // namespace hpcweave::input
