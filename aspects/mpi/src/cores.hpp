/// How the ranks of one node share its cores.
#pragma once

#include <hpcweave/layer/cores.hpp>

#include <mpi.h>

namespace hpcweave::mpi {

/// Collective.
CoreShare survey_cores(MPI_Comm world);

} // namespace hpcweave::mpi
