// A libFuzzer target: any bytes in a NumPy file, and any dataset in an HDF5 file, give an Error or
// fill a field without a stray access.
#include <hpcweave/detail/array_reader.hpp>
#include <hpcweave/detail/hdf5.hpp>

#include <fuzzer/FuzzedDataProvider.h>
#include <hdf5.h>
#include <sys/mman.h>

using namespace hpcweave;
using detail::hdf5::Handle;

namespace {

template <class T> void read_into(const detail::ArrayRequest& request) {
  Env env({5, 3, 1}, {2, 2, 1});
  Store store(env, "u", sizeof(T));
  try {
    detail::read_blocks({store, output::Format::of<T>(), 2}, request,
                        std::source_location::current());
  } catch (const Error&) {
    return;
  }
}

void read_in_every_way(detail::ArrayRequest request) {
  for (const auto read :
       {read_into<float>, read_into<std::uint64_t>, read_into<std::array<int, 4>>})
    for (const char* letters : {"yx", "cxy"}) {
      request.axes = letters;
      read(request);
    }
}

/// Has the library write a file, since parsing its bytes is the library's job and not ours.
class Hdf5Maker {
public:
  explicit Hdf5Maker(FuzzedDataProvider& input) : input_(input) {}

  void write(const char* path) {
    const Handle file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const Handle type = any_type(), space = any_space(), options = H5Pcreate(H5P_DATASET_CREATE);
    if (input_.ConsumeBool()) {
      const std::vector<hsize_t> chunk(H5S_MAX_RANK, input_.ConsumeIntegralInRange(1, 3));
      H5Pset_chunk(options, H5Sget_simple_extent_ndims(space), chunk.data());
      H5Pset_deflate(options, 1);
    }
    const Handle data = H5Dcreate2(file, "u", type, space, H5P_DEFAULT, options, H5P_DEFAULT);
    for (const char* key :
         {"scale_factor", "add_offset", "_FillValue", "missing_value", "_Unsigned"})
      if (input_.ConsumeBool()) add_attribute(data, key);
    H5Dwrite(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, any_values(type, space).data());
  }

private:
  hid_t any_type() {
    if (input_.ConsumeBool()) {
      const hid_t type = H5Tcopy(input_.PickValueInArray(
          {H5T_STD_I8LE, H5T_STD_I16BE, H5T_STD_U16LE, H5T_STD_I32LE, H5T_STD_I64LE, H5T_STD_U64BE,
           H5T_IEEE_F32BE, H5T_IEEE_F64LE, H5T_NATIVE_LDOUBLE, H5T_STD_B8LE, H5T_C_S1}));
      if (H5Tget_class(type) == H5T_STRING) H5Tset_size(type, input_.ConsumeIntegralInRange(1, 20));
      return type;
    }
    const hid_t type = H5Tenum_create(input_.PickValueInArray({H5T_STD_I8LE, H5T_STD_I64LE}));
    const auto value = input_.ConsumeIntegral<std::int64_t>();
    H5Tenum_insert(type, input_.PickValueInArray({"TRUE", "OTHER"}), &value);
    return type;
  }

  hid_t any_space() {
    std::vector<hsize_t> extents(input_.ConsumeIntegralInRange(0, 5));
    for (hsize_t& extent : extents) extent = input_.ConsumeIntegralInRange(0, 5);
    if (extents.empty()) return H5Screate(input_.ConsumeBool() ? H5S_NULL : H5S_SCALAR);
    return H5Screate_simple(int(extents.size()), extents.data(), nullptr);
  }

  std::vector<char> any_values(hid_t type, hid_t space) {
    std::vector<char> bytes(H5Tget_size(type) * H5Sget_simple_extent_npoints(space));
    if (!bytes.empty()) input_.ConsumeData(bytes.data(), bytes.size());
    return bytes;
  }

  void add_attribute(hid_t data, const char* key) {
    const Handle type = any_type(), space = any_space();
    const Handle attribute = H5Acreate2(data, key, type, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, type, any_values(type, space).data());
  }

  FuzzedDataProvider& input_;
};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0 && data[0] == 'H') {
    const detail::hdf5::Quiet quiet;
    FuzzedDataProvider input(data + 1, size - 1);
    Hdf5Maker(input).write("fuzz.h5");
    read_in_every_way({"fuzz.h5", detail::Hdf5Source{"u", false}, "", true, 1});
    return 0;
  }
  static const int descriptor = memfd_create("fuzz.npy", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  static const detail::File file(descriptor, path);
  file.write(0, std::as_bytes(std::span(data, size)));
  file.truncate(size);
  read_in_every_way({path, detail::NpySource{}, "", true});
  read_in_every_way({path, detail::NpySource{1}, "", true});
  return 0;
}
