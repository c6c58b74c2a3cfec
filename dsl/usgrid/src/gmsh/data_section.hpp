/// The sections that hold values, which are the same in every version of MSH.
#pragma once

#include "msh_scanner.hpp"

#include <hpcweave/usgrid/mesh_arrays.hpp>

namespace hpcweave::usgrid::detail {

/// Reads the open section, whose `name` is NodeData, ElementData or ElementNodeData.
DataSet read_data_section(MshScanner& in, std::string_view name);

} // namespace hpcweave::usgrid::detail
