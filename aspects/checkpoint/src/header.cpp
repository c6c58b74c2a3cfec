#include "header.hpp"

#include <hpcweave/detail/files.hpp>
#include <hpcweave/detail/hdf5.hpp>

#include <hdf5.h>

#include <bit>
#include <cerrno>

namespace hpcweave::checkpoint {
namespace {

using hpcweave::detail::hdf5::Handle;
using hpcweave::detail::hdf5::Quiet;

static_assert(std::endian::native == std::endian::little, "values are saved as they lie in memory");

constexpr const char* format_name = "hpcweave checkpoint";
constexpr hsize_t table_columns = sizeof(BlockEntry) / sizeof(std::uint64_t);

/// Calls `visit(name, value)` for the attributes of the root group that follow its version.
template <class Visit> void for_each_attribute(Header& header, const Visit& visit) {
  visit("arguments", header.arguments);
  visit("opening_steps", header.opening.steps);
  visit("opening_checksum", header.opening.checksum);
  visit("step", header.step);
  visit("clock", header.clock);
  if (header.version == 1) return;
  visit("raised", header.raised);
  visit("unrecorded_steps", header.unrecorded_steps);
}

hid_t file_access() {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  // A file never changes under its name, and parallel file systems often refuse locks.
  H5Pset_file_locking(access, false, true);
  // From this version on, HDF5 keeps checksums of its own structures, attributes included.
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
  return access;
}

class Writer {
public:
  explicit Writer(std::string path) : path_(std::move(path)) {}

  void write(const std::string& draft, Header& header) {
    errno = 0;
    Handle file = checked(H5Fcreate(draft.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access_));
    put(file, "format", format_name);
    put(file, "version", format_version);
    for_each_attribute(header, [&](const char* name, auto& value) { put(file, name, value); });
    put(file, "ended", header.ended);
    add_part(file, "log", header.log);
    add_part(file, "events", header.events);
    add_part(file, "notes", header.notes);
    {
      const Handle stores = add_group(file, "stores");
      for (std::size_t i = 0; i < header.stores.size(); ++i)
        add_part(stores, std::to_string(i), header.stores[i]);
    }
    checked(file.reset());
  }

  // The attribute is there already, unless the file has version 1, so no room is needed.
  void mark_ended() {
    errno = 0;
    Handle file = checked(H5Fopen(path_.c_str(), H5F_ACC_RDWR, access_));
    constexpr std::uint64_t yes = 1;
    if (checked(H5Aexists(file, "ended")))
      checked(H5Awrite(Handle(H5Aopen(file, "ended", H5P_DEFAULT)), H5T_STD_U64LE, &yes));
    else
      put(file, "ended", yes);
    checked(file.reset());
  }

private:
  void put(hid_t object, const char* name, hid_t type, const void* value) const {
    const Handle scalar = checked(H5Screate(H5S_SCALAR));
    const Handle attribute =
        checked(H5Acreate2(object, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, type, value));
  }
  void put(hid_t object, const char* name, std::uint64_t value) const {
    put(object, name, H5T_STD_U64LE, &value);
  }
  // Of fixed length, as HDF5 keeps other strings where it has no checksum.
  void put(hid_t object, const char* name, const std::string& text) const {
    const Handle type = checked(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(type, text.size() + 1));
    put(object, name, type, text.c_str());
  }

  hid_t add_group(hid_t parent, const std::string& name) const {
    return checked(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  }

  void add_part(hid_t parent, const std::string& name, Part& part) const {
    const Handle group = add_group(parent, name);
    put(group, "name", part.name);
    put(group, "element_size", part.element_size);
    part.table_at = reserve(group, "blocks", H5T_STD_U64LE, {part.blocks, table_columns});
    part.values_at = reserve(group, "values", H5T_STD_U8LE, {part.bytes});
  }

  /// Where the dataset lies. HDF5 writes none of it, so that each task can write its own stretch.
  std::uint64_t reserve(hid_t group, const char* name, hid_t type,
                        const std::vector<hsize_t>& shape) const {
    const Handle creation = checked(H5Pcreate(H5P_DATASET_CREATE));
    checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
    checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
    const Handle space = checked(H5Screate_simple(int(shape.size()), shape.data(), nullptr));
    const Handle data =
        checked(H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    return shape[0] == 0 ? 0 : H5Dget_offset(data);
  }

  hid_t checked(hid_t result) const {
    if (result >= 0) return result;
    if (errno == 0) errno = EIO;
    hpcweave::detail::cannot_write(path_);
  }

  Quiet quiet_;
  Handle access_ = file_access();
  std::string path_;
};

class Reader {
public:
  Header read(const std::string& path) const {
    if (H5Fis_hdf5(path.c_str()) == 0) throw Error("it is not an HDF5 file");
    const Handle file = checked(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access_));
    std::string format;
    if (checked(H5Aexists(file, "format"))) get(file, "format", format);
    if (format != format_name) throw Error("it is an HDF5 file, but no checkpoint");
    Header header;
    get(file, "version", header.version);
    if (header.version < 1 || header.version > format_version)
      throw Error("it has version ", header.version,
                  " of the format, and this hpcweave reads up to version ", format_version);

    if (checked(H5Aexists(file, "ended"))) get(file, "ended", header.ended);
    for_each_attribute(header, [&](const char* name, auto& value) { get(file, name, value); });
    if (header.opening.steps < 1 || header.opening.steps > header.step)
      throw Error("it is damaged: its opening is not among its steps");
    header.log = part(file, "log");
    if (header.version == 1) {
      header.unrecorded_steps = header.step;
    } else {
      header.events = part(file, "events");
      header.notes = part(file, "notes");
    }
    H5G_info_t stores{};
    checked(H5Gget_info_by_name(file, "stores", &stores, H5P_DEFAULT));
    for (hsize_t i = 0; i < stores.nlinks; ++i)
      header.stores.push_back(part(file, "stores/" + std::to_string(i)));
    return header;
  }

private:
  static hid_t open_scalar(hid_t object, const char* name) {
    const hid_t attribute = checked(H5Aopen(object, name, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1) return attribute;
    H5Aclose(attribute);
    throw Error("it is damaged: '", name, "' is not a single value");
  }
  static void get(hid_t object, const char* name, std::uint64_t& value) {
    const Handle attribute = open_scalar(object, name);
    checked(H5Aread(attribute, H5T_STD_U64LE, &value));
  }
  static void get(hid_t object, const char* name, std::string& text) {
    const Handle attribute = open_scalar(object, name), type = checked(H5Tcopy(H5T_C_S1));
    text.assign(H5Aget_storage_size(attribute) + 1, '\0');
    checked(H5Tset_size(type, text.size()));
    checked(H5Aread(attribute, type, text.data()));
    text.resize(text.find('\0'));
  }

  static Part part(hid_t file, const std::string& name) {
    const Handle group = checked(H5Gopen2(file, name.c_str(), H5P_DEFAULT));
    Part part;
    get(group, "name", part.name);
    get(group, "element_size", part.element_size);
    part.blocks = locate(group, "blocks", part.table_at) / sizeof(BlockEntry);
    part.bytes = locate(group, "values", part.values_at);
    return part;
  }

  /// Returns the size of the dataset.
  static std::uint64_t locate(hid_t group, const char* name, std::uint64_t& offset) {
    const Handle data = checked(H5Dopen2(group, name, H5P_DEFAULT));
    const hsize_t size = H5Dget_storage_size(data);
    offset = size == 0 ? 0 : H5Dget_offset(data);
    if (offset == HADDR_UNDEF) throw Error("it has been repacked: its datasets are not contiguous");
    return size;
  }

  static hid_t checked(hid_t result) {
    if (result >= 0) return result;
    std::string cause;
    const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
      if (depth == 0 && error->desc) *static_cast<std::string*>(text) = error->desc;
      return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
    throw Error("it is damaged: ", cause);
  }

  Quiet quiet_;
  Handle access_ = file_access();
};

} // namespace

void write_header(const std::string& draft, const std::string& path, Header& header) {
  Writer(path).write(draft, header);
}

Header read_header(const std::string& path) { return Reader().read(path); }

void mark_ended(const std::string& path) { Writer(path).mark_ended(); }

void start_hdf5() { H5open(); }

} // namespace hpcweave::checkpoint
