/// What the numbers of an HDF5 dataset are, going by its type and its attributes.
#pragma once

#include "packing.hpp"

#include <hpcweave/detail/hdf5.hpp>

namespace hpcweave::input {

/// Of a native `type`. Throws unless that is a number, with a message that starts with `name`.
output::Format number_of(detail::hdf5::Id type, const std::string& name);

/// Whether the attribute _Unsigned says that the dataset's signed type stands for an unsigned one.
bool is_called_unsigned(detail::hdf5::Id dataset);

/// From the attributes scale_factor, add_offset, _FillValue and missing_value.
Packing packing_of(detail::hdf5::Id dataset, const output::Format& stored, const std::string& name);

} // namespace hpcweave::input
