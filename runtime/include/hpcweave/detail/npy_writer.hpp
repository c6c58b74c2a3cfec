/// Writes one field as a NumPy file, on the lead task.
#pragma once

#include <hpcweave/detail/stored_array.hpp>

namespace hpcweave::detail {

class NpyWriter {
public:
  static std::unique_ptr<NpyWriter> create(const std::string& path, const StoredArray& array);
  /// Where the scratch files for `path` go.
  static std::string folder_of(const std::string& path);
  /// Unless `commit` came before, this leaves no trace.
  virtual ~NpyWriter() = default;

  /// The elements of `box`, with x running fastest.
  virtual void box(const Box& box, ByteView rows) = 0;
  /// Or else, for an array that has `numbers`, one element.
  virtual void row(Index number, const void* row) = 0;
  virtual void commit() = 0;
};

} // namespace hpcweave::detail
