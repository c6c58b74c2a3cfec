#include "hdf5_file.hpp"

#include "hdf5_types.hpp"

#include <hpcweave/detail/hdf5.hpp>

#include <hdf5.h>

#include <cerrno>

namespace hpcweave::output {
namespace {

using detail::hdf5::Handle;

std::vector<hsize_t> sizes(const std::vector<Index>& extents) {
  return {extents.begin(), extents.end()};
}

class LibraryFile final : public Hdf5File {
public:
  LibraryFile(const detail::PendingFile& file, double time) : path_(file.path()) {
    errno = 0;
    // Nobody else opens a draft, and parallel file systems often refuse locks.
    const Handle access = checked(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_file_locking(access, false, true));
    // HDF5 2 would choose a later format, which stamps each group with the time.
    checked(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V110));
    file_.reset(checked(H5Fcreate(file.draft().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));

    const Handle scalar = checked(H5Screate(H5S_SCALAR));
    const Handle attribute =
        checked(H5Acreate2(file_, "time", H5T_NATIVE_DOUBLE, scalar, H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, H5T_NATIVE_DOUBLE, &time));
  }

  void begin_dataset(const Dataset& dataset) override {
    errno = 0;
    const Handle creation = checked(H5Pcreate(H5P_DATASET_CREATE));
    create(dataset, creation);
  }

  void add_components(const Dataset& dataset) override {
    errno = 0;
    // In the name of a virtual dataset's source, '%' starts a pattern.
    std::string source;
    for (const char c : dataset.path) source.append(c == '%' ? 2 : 1, c);
    std::vector<hsize_t> start(dataset.rank + 1), count = sizes(dataset.extents());
    count.back() = 1;
    for (std::size_t i = 0; i < dataset.format.components; ++i) {
      const Dataset view = dataset.component(i);
      const Handle creation = checked(H5Pcreate(H5P_DATASET_CREATE));
      const Handle all = checked(space_of(view)), part = checked(space_of(dataset));
      start.back() = i;
      if (dataset.shape.x > 0) {
        checked(H5Sselect_hyperslab(part, H5S_SELECT_SET, start.data(), nullptr, count.data(),
                                    nullptr));
        checked(H5Pset_virtual(creation, all, ".", source.c_str(), part));
      }
      create(view, creation);
    }
  }

  void write(const Box& box, ByteView rows) override {
    errno = 0;
    Dataset part = dataset_;
    part.shape = box.shape();
    std::array<hsize_t, 4> start{};
    for (int axis = 0; axis < part.rank; ++axis) start[part.rank - 1 - axis] = box.lo[axis];
    const Handle memory = checked(space_of(part)), selection = checked(H5Dget_space(data_));
    checked(H5Sselect_hyperslab(selection, H5S_SELECT_SET, start.data(), nullptr,
                                sizes(part.extents()).data(), nullptr));
    checked(H5Dwrite(data_, type_of(part.format), memory, selection, H5P_DEFAULT, rows.data()));
  }

  void close() override {
    errno = 0;
    checked(data_.reset());
    checked(file_.reset());
  }

private:
  void create(const Dataset& dataset, hid_t creation) {
    checked(data_.reset());
    dataset_ = dataset;
    const Handle link = checked(H5Pcreate(H5P_LINK_CREATE));
    checked(H5Pset_create_intermediate_group(link, 1));
    checked(H5Pset_obj_track_times(creation, false));
    const Handle space = checked(space_of(dataset));
    data_.reset(checked(H5Dcreate2(file_, dataset.path.c_str(), type_of(dataset.format), space,
                                   link, creation, H5P_DEFAULT)));
  }
  static hid_t space_of(const Dataset& dataset) {
    const std::vector<hsize_t> extents = sizes(dataset.extents());
    return H5Screate_simple(int(extents.size()), extents.data(), nullptr);
  }
  hid_t checked(hid_t result) const {
    if (result >= 0) return result;
    if (errno != 0) detail::cannot_write(path_);
    throw Error("cannot write '", path_, "': HDF5 refused '", dataset_.path, "'");
  }

  detail::hdf5::Quiet quiet_;
  std::string path_;
  Dataset dataset_;
  Handle file_, data_;
};

} // namespace

void Hdf5File::require(const std::string& /*purpose*/) {}

std::unique_ptr<Hdf5File> Hdf5File::create(const detail::PendingFile& file, double time) {
  return std::make_unique<LibraryFile>(file, time);
}

} // namespace hpcweave::output
