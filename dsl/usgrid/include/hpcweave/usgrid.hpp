/// The DSL for unstructured grids: sets, maps between them, fields on both, and loops. See
/// docs/usgrid.md.
#pragma once

#include <hpcweave/detail/cxx20.hpp>
#include <hpcweave/usgrid/for_each.hpp>
#include <hpcweave/usgrid/mesh.hpp>
#include <hpcweave/usgrid/output.hpp>
#include <hpcweave/usgrid/probes.hpp>
#include <hpcweave/vocabulary.hpp>

namespace hpcweave::usgrid {
using namespace hpcweave::vocabulary;
} // namespace hpcweave::usgrid
