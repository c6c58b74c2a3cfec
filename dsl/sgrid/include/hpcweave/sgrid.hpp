/// Structured grids in one to three dimensions. docs/sgrid.md is the tutorial.
///
///   Grid<2> grid({n, n});
///   Field<double, 2> u(grid, "u", dirichlet(1.0));
///   u.fill([](auto cell) { return std::sin(cell.x); });
///   u.update(steps, [](auto u) { return (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1)) / 4; });
#pragma once

#include <hpcweave/options.hpp>
#include <hpcweave/progress.hpp>
#include <hpcweave/reduction.hpp>
#include <hpcweave/sgrid/conditions.hpp>
#include <hpcweave/sgrid/field.hpp>
#include <hpcweave/sgrid/for_each.hpp>
#include <hpcweave/sgrid/grid.hpp>
#include <hpcweave/sgrid/output.hpp>
#include <hpcweave/target.hpp>

namespace hpcweave::sgrid {

// So that `using namespace hpcweave::sgrid` is all that a program needs.
using hpcweave::at_least;
using hpcweave::Error;
using hpcweave::Index;
using hpcweave::Max;
using hpcweave::Min;
using hpcweave::one_of;
using hpcweave::parse_options;
using hpcweave::positive;
using hpcweave::Progress;
using hpcweave::progress;
using hpcweave::Random;
using hpcweave::required;
using hpcweave::Series;
using hpcweave::Sum;
using hpcweave::Target;

} // namespace hpcweave::sgrid
