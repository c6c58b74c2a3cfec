// Takes the place of hdf5_file.cpp in a build without HDF5.
#include "hdf5_file.hpp"

namespace hpcweave::output {

void Hdf5File::require(const std::string& purpose) {
  throw Error("cannot write '", purpose, "': this hpcweave was built without HDF5; install the ",
              "serial library (libhdf5-dev) and build hpcweave again");
}

std::unique_ptr<Hdf5File> Hdf5File::create(const detail::PendingFile& file, double /*time*/) {
  require(file.path());
  return nullptr;
}

} // namespace hpcweave::output
