/// The HDF5 library's name for a kind of number.
#pragma once

#include <hpcweave/frame.hpp>

#include <hdf5.h>

#include <bit>

namespace hpcweave::output {

/// In this machine's byte order.
inline hid_t type_of(const Format& format) {
  if (format.kind == Format::Kind::real)
    return format.number_size == sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  const std::array with_sign{H5T_NATIVE_INT8, H5T_NATIVE_INT16, H5T_NATIVE_INT32, H5T_NATIVE_INT64};
  const std::array without{H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32,
                           H5T_NATIVE_UINT64};
  return (format.kind == Format::Kind::signed_integer ? with_sign : without)
      .at(std::countr_zero(format.number_size));
}

} // namespace hpcweave::output
