/// What `hpcweave-c++ --report` says of tiling: as much as is known before a run.
#pragma once

#include <hpcweave/dsl/remark.hpp>

#include <source_location>
#include <type_traits>

namespace hpcweave::tile {

template <class Sweep> void remark_on_launch() {
  using dsl::RemarkText, dsl::Topic;
  if constexpr (requires { requires Sweep::reads_only_around_cells; })
    dsl::remark<Sweep, RemarkText(Topic::aspect, "it is tiled, if its grid outgrows the cache")>();
  else
    dsl::remark<Sweep,
                RemarkText(Topic::aspect, "it is not tiled; only kernels on a grid are, that read "
                                          "around their own cell and not along lines")>();
}

/// For a call whose callable cannot wait. That is its last argument, but for the place of the call.
template <class JoinPoint, int Index = JoinPoint::ARGS - 1> void remark_on_dependence() {
  using Last = std::remove_cv_t<typename JoinPoint::template Arg<Index>::ReferredType>;
  if constexpr (std::is_same_v<Last, std::source_location>)
    remark_on_dependence<JoinPoint, Index - 1>();
  else
    dsl::remark<Last,
                dsl::RemarkText(dsl::Topic::detail,
                                "no later kernel is tiled with it, since it reads through a "
                                "pointer or container, reads a global that can change, may throw, "
                                "or calls code out of sight; capture numbers or a std::array")>();
}

} // namespace hpcweave::tile
