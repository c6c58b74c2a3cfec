/// What it takes to define a function of MPI anew.
///
/// A stand-in has the profiling interface's name, PMPI_..., so that calls from Fortran and from
/// profilers come to it too. The plain name leads there, by way of a profiler if there is one.
#pragma once

#include <hpcweave/aspects/outside/stand_in.hpp>

#include <mpi.h>

namespace hpcweave::mpi {

/// Whether a shared library other than MPI's defines the function with this plain name.
bool is_profiled(const char* name);

} // namespace hpcweave::mpi

/// MPI's own definition.
#define HPCWEAVE_REAL(name) HPCWEAVE_NEXT(P##name)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.
/// The body follows.
#define HPCWEAVE_STAND_IN(name, parameters, arguments)                                             \
  [[gnu::weak]] int name parameters {                                                              \
    static const auto next = hpcweave::mpi::is_profiled(#name) ? HPCWEAVE_NEXT(name) : P##name;    \
    return next arguments;                                                                         \
  }                                                                                                \
  [[gnu::weak]] int P##name parameters
// NOLINTEND(bugprone-macro-parentheses)
