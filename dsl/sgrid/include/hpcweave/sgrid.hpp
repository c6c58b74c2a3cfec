/// Structured grids in one to three dimensions. docs/sgrid.md is the tutorial.
///
///   Grid<2> grid({n, n});
///   Field<double, 2> u(grid, "u", dirichlet(1.0));
///   u.fill([](auto cell) { return std::sin(cell.x); });
///   u.update(steps, [](auto u) { return (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1)) / 4; });
#pragma once

#include <hpcweave/detail/cxx20.hpp>
#include <hpcweave/sgrid/conditions.hpp>
#include <hpcweave/sgrid/field.hpp>
#include <hpcweave/sgrid/for_each.hpp>
#include <hpcweave/sgrid/grid.hpp>
#include <hpcweave/sgrid/lines.hpp>
#include <hpcweave/sgrid/output.hpp>
#include <hpcweave/sgrid/probes.hpp>
#include <hpcweave/vocabulary.hpp>

namespace hpcweave::sgrid {
using namespace hpcweave::vocabulary;
} // namespace hpcweave::sgrid
