/// How the ranks of one node share its cores.
#pragma once

#include <hpcweave/layer/cores.hpp>

#include <mpi.h>

namespace hpcweave::mpi {

/// Collective over the ranks of `node`.
CoreShare survey_cores(MPI_Comm node);

} // namespace hpcweave::mpi
