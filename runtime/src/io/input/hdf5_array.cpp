// A dataset of an HDF5 file.
#include "../output/names.hpp"
#include "array_file.hpp"
#include "hdf5_numbers.hpp"

#include <hpcweave/detail/hdf5.hpp>

#include <hdf5.h>
#include <unistd.h>

#include <climits>
#include <filesystem>

namespace hpcweave::input {
namespace {

using detail::hdf5::Handle;

std::string list_of(const std::vector<std::string>& names) {
  constexpr std::size_t most = 20;
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i)
    list += (i > 0 ? ", " : "") + names[i];
  return names.empty() ? "none" : names.size() > most ? list + ", ..." : list;
}

class Hdf5Array final : public ArrayFile {
public:
  explicit Hdf5Array(const std::string& path) : path_(path) {
    if (access(path.c_str(), R_OK) != 0) throw Error(path, ": ", std::strerror(errno));
    const Handle options = H5Pcreate(H5P_FILE_ACCESS);
    // Parallel file systems often refuse locks.
    H5Pset_file_locking(options, false, true);
    // The library would read 64 KiB around each row of a block.
    H5Pset_sieve_buf_size(options, 0);
    if (std::filesystem::is_regular_file(path))
      file_.reset(H5Fopen(path.c_str(), H5F_ACC_RDONLY, options));
    if (file_ < 0) throw Error(path, ": this is no HDF5 file, or it is damaged or cut short");
  }

  void open(const std::string& dataset) {
    layout_.name = path_ + ':' + dataset;
    data_.reset(H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT));
    if (data_ < 0)
      throw Error(path_, ": there is no dataset '", dataset, "'; it has ", list_of(datasets()));
    const Handle stored = H5Dget_type(data_);
    type_.reset(H5Tget_native_type(stored, H5T_DIR_ASCEND));
    layout_.number = number_of(type_, layout_.name);
    const Handle space = H5Dget_space(data_);
    std::vector<hsize_t> extents(std::max(H5Sget_simple_extent_ndims(space), 0));
    H5Sget_simple_extent_dims(space, extents.data(), nullptr);
    layout_.extents.assign(extents.begin(), extents.end());
    if (H5Sget_simple_extent_type(space) == H5S_NULL) layout_.extents = {0};
    check_sources();
    cache_chunks(dataset);
  }

  void heed_attributes() {
    if (layout_.number.kind == Format::Kind::signed_integer && is_called_unsigned(data_))
      layout_.number.kind = Format::Kind::unsigned_integer;
    layout_.packing = packing_of(data_, layout_.number, layout_.name);
  }

  void open_field(const std::string& name) {
    const std::vector<std::string> all = datasets();
    std::vector<std::string> found;
    for (const std::string& dataset : all)
      if (dataset.ends_with('/' + output::hdf5_name(name))) found.push_back(dataset);
    if (found.empty())
      throw Error(path_, ": the frame has no field '", name, "'; it has ", list_of(all));
    if (found.size() > 1)
      throw Error(path_, ": the frame has several fields '", name, "'; read one of ",
                  list_of(found), " with read_hdf5");
    open(found.front());
    const Handle time = H5Aopen(file_, "time", H5P_DEFAULT), space = H5Aget_space(time);
    if (H5Sget_simple_extent_npoints(space) != 1 ||
        H5Aread(time, H5T_NATIVE_DOUBLE, &layout_.time) < 0)
      throw Error(path_, ": the frame has no time");
  }

  void read(const Shape& start, const Shape& count, std::byte* to) override {
    const detail::hdf5::Quiet quiet;
    const std::vector<hsize_t> first(start.begin(), start.end()), size(count.begin(), count.end());
    const Handle memory = H5Screate_simple(int(size.size()), size.data(), nullptr);
    const Handle part = H5Dget_space(data_);
    if (!size.empty())
      H5Sselect_hyperslab(part, H5S_SELECT_SET, first.data(), nullptr, size.data(), nullptr);
    if (H5Dread(data_, type_, memory, part, H5P_DEFAULT, to) < 0)
      throw Error(layout_.name, ": the values are damaged, or packed by a filter that this HDF5 ",
                  "library lacks; gzip always works");
  }

private:
  /// The library would give fill values for the parts of a virtual dataset whose file is missing.
  void check_sources() const {
    namespace fs = std::filesystem;
    const Handle creation = H5Dget_create_plist(data_);
    std::size_t count = 0;
    if (H5Pget_layout(creation) != H5D_VIRTUAL || std::getenv("HDF5_VDS_PREFIX") != nullptr) return;
    H5Pget_virtual_count(creation, &count);
    const fs::path folder = fs::path(path_).parent_path();
    const auto exists = [](const fs::path& path) { return access(path.c_str(), R_OK) == 0; };
    for (std::size_t i = 0; i < count; ++i) {
      std::array<char, PATH_MAX> name{};
      H5Pget_virtual_filename(creation, i, name.data(), name.size() - 1);
      const fs::path source = name.data();
      const bool is_pattern = source.native().find('%') != std::string::npos;
      if (!is_pattern && !exists(source) && !exists(folder / source) &&
          !exists(folder / source.filename()))
        throw Error(layout_.name, ": its values are in '", source.native(), "', which is missing");
    }
  }

  /// A packed chunk is unpacked whole, so each should stay at hand for all blocks that it meets.
  void cache_chunks(const std::string& dataset) {
    const Handle creation = H5Dget_create_plist(data_), options = H5Pcreate(H5P_DATASET_ACCESS);
    std::vector<hsize_t> chunk(layout_.extents.size());
    if (H5Pget_nfilters(creation) <= 0 ||
        H5Pget_chunk(creation, int(chunk.size()), chunk.data()) < 0)
      return;
    std::size_t bytes = layout_.number.number_size;
    for (const hsize_t extent : chunk) bytes *= extent;
    constexpr std::size_t slots = 100'003, least_bytes = std::size_t{256} << 20;
    H5Pset_chunk_cache(options, slots, std::max(least_bytes, 2 * bytes), 1);
    data_.reset();
    data_.reset(H5Dopen2(file_, dataset.c_str(), options));
  }

  std::vector<std::string> datasets() const {
    std::vector<std::string> paths;
    const auto add = [](hid_t root, const char* name, const H5L_info_t*, void* list) -> herr_t {
      if (const Handle data = H5Dopen2(root, name, H5P_DEFAULT); data >= 0)
        static_cast<std::vector<std::string>*>(list)->push_back(std::string("/") + name);
      return 0;
    };
    H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, add, &paths);
    return paths;
  }

  std::string path_;
  Handle file_, data_, type_;
};

} // namespace

std::unique_ptr<ArrayFile> open_hdf5(const std::string& path, const detail::Hdf5Source& source) {
  const detail::hdf5::Quiet quiet;
  auto file = std::make_unique<Hdf5Array>(path);
  file->open(source.dataset);
  if (!source.as_stored) file->heed_attributes();
  return file;
}

std::unique_ptr<ArrayFile> open_hdf5_frame(const std::string& path, const std::string& name) {
  const detail::hdf5::Quiet quiet;
  auto file = std::make_unique<Hdf5Array>(path);
  file->open_field(name);
  return file;
}

} // namespace hpcweave::input
