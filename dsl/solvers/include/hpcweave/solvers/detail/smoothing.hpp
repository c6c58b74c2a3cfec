/// How each level is smoothed: by steps of Jacobi's iteration, weighted so that together they are a
/// Chebyshev polynomial. That smooths as well as red-black Gauss-Seidel, sweep for sweep, and needs
/// no colouring, which a periodic axis of odd length does not have.
#pragma once

#include <hpcweave/geometry.hpp>

namespace hpcweave::solvers::detail {

/// For a level of that many `unknowns`. It has more steps if it is much smaller than the `finest`.
std::vector<double> smoothing_weights(int dimensions, Index finest, Index unknowns);

} // namespace hpcweave::solvers::detail
