/// Unstructured grids, with Krylov methods on them. docs/solvers.md is the tutorial.
#pragma once

#include <hpcweave/solvers/detail/mesh_space.hpp>
#include <hpcweave/solvers/krylov.hpp>
#include <hpcweave/usgrid.hpp>

namespace hpcweave::usgrid {

using namespace solvers::vocabulary;

/// `linear_operator(elements, arguments..., kernel)` has a row for each of the elements, whose
/// value the kernel returns. See solvers/operator.hpp.
template <class... Parts> auto linear_operator(const detail::Loop& rows, Parts&&... parts) {
  return solvers::Operator<detail::Loop, Parts...>(rows, std::forward<Parts>(parts)...);
}

} // namespace hpcweave::usgrid
