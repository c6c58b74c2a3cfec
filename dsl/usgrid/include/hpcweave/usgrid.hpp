/// The DSL for unstructured grids: sets, maps between them, fields on both, and loops. See
/// docs/usgrid.md.
#pragma once

#include <hpcweave/options.hpp>
#include <hpcweave/target.hpp>
#include <hpcweave/usgrid/for_each.hpp>
#include <hpcweave/usgrid/mesh.hpp>
#include <hpcweave/usgrid/output.hpp>

namespace hpcweave::usgrid {

// So that `using namespace hpcweave::usgrid` is all that a program needs.
using hpcweave::at_least;
using hpcweave::Error;
using hpcweave::Index;
using hpcweave::Max;
using hpcweave::Min;
using hpcweave::one_of;
using hpcweave::parse_options;
using hpcweave::positive;
using hpcweave::required;
using hpcweave::Series;
using hpcweave::Sum;
using hpcweave::Target;

} // namespace hpcweave::usgrid
