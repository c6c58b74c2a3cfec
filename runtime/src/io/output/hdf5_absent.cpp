// Takes the place of the sources that call the library, in a build without HDF5.
#include "../input/array_file.hpp"
#include "hdf5_file.hpp"

namespace hpcweave {
namespace {

[[noreturn]] void refuse(const char* action, const std::string& path) {
  throw Error("cannot ", action, " '", path, "': this hpcweave was built without HDF5; install ",
              "it (libhdf5-dev) and build hpcweave again");
}

} // namespace

std::unique_ptr<input::ArrayFile> input::open_hdf5(const std::string& path,
                                                   const detail::Hdf5Source&) {
  refuse("read", path);
}

std::unique_ptr<input::ArrayFile> input::open_hdf5_frame(const std::string& path,
                                                         const std::string&) {
  refuse("read", path);
}

void output::Hdf5File::require(const std::string& purpose) { refuse("write", purpose); }

std::unique_ptr<output::Hdf5File> output::Hdf5File::create(const detail::PendingFile& file,
                                                           double /*time*/) {
  refuse("write", file.path());
}

} // namespace hpcweave
