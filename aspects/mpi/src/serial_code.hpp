/// Every rank runs the serial code, and gets rank 0's answers from the outside world.
#pragma once

namespace hpcweave::mpi {

class Job;

/// Once MPI has started, and before the program's own code.
void start_serial_code(Job& job);
/// From here on, the calling thread's files involve no other rank.
void end_serial_code();

} // namespace hpcweave::mpi
