/// Structured grids, with multigrid and Krylov methods on them. docs/solvers.md is the tutorial.
#pragma once

#include <hpcweave/sgrid.hpp>
#include <hpcweave/solvers/krylov.hpp>
#include <hpcweave/solvers/multigrid.hpp>

namespace hpcweave::sgrid {

using namespace solvers::vocabulary;
using solvers::Imbalance;
using solvers::Multigrid;

/// `linear_operator(range, arguments..., kernel)` has a row for each cell of the range, whose value
/// the kernel returns. See solvers/operator.hpp.
template <class... Parts> auto linear_operator(const detail::Where& rows, Parts&&... parts) {
  return solvers::Operator<detail::Where, Parts...>(rows, std::forward<Parts>(parts)...);
}

} // namespace hpcweave::sgrid
