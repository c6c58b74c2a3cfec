/// An HDF5 file that is written one dataset after another. Equal calls give equal bytes.
#pragma once

#include "contents.hpp"

namespace hpcweave::output {

class Hdf5File {
public:
  /// Throws if hpcweave was built without HDF5.
  static void require(const std::string& purpose);
  /// Creates the draft of `file`.
  static std::unique_ptr<Hdf5File> create(const detail::PendingFile& file, double time);
  virtual ~Hdf5File() = default;

  virtual void begin_dataset(const Dataset& dataset) = 0;
  /// The rows of `box`, which the latest dataset contains, with x running fastest.
  virtual void write(const Box& box, ByteView rows) = 0;
  /// Adds the views of `Dataset::component`, which take no room.
  virtual void add_components(const Dataset& dataset) = 0;
  virtual void close() = 0;
};

} // namespace hpcweave::output
