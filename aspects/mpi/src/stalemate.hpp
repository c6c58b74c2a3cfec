/// Ends the wait of a follower for an answer that the lead will never give.
///
/// In a program that calls MPI itself, a follower may open a file alone while the lead waits for it
/// in one of those calls. So followers tell the lead now and then what they wait for. If the lead
/// cannot go on without one that waits for an answer, it releases that one to make the call itself.
///
/// In some calls, such as one-sided ones, the lead cannot listen. A follower learns of those by
/// knocking: its synchronous send ends only there. If that goes on for too long, it ends the job.
#pragma once

#include "job.hpp"

#include <functional>
#include <map>
#include <span>

namespace hpcweave::mpi {

class Stalemate {
public:
  /// It stays the same for as long as a rank makes no progress.
  struct Wait {
    /// How many waits the rank has finished, and operations of the Channel begun.
    std::uint64_t number = 0, epoch = 0;
    /// How many of the Relay's messages it has told or received.
    std::uint64_t messages = 0;
    std::uint64_t is_for_answer = false;

    bool operator==(const Wait&) const = default;
  };
  /// The ranks that the lead waits for, as far as they are known.
  struct Awaited {
    std::span<const int> ranks;
    /// Whether nothing from them can be on its way.
    bool is_silent = false;
  };

  Stalemate(Task task, MPI_Comm communicator) : task_(task), communicator_(communicator) {}

  // These are called again and again during a wait.

  /// On a follower. Returns whether the lead has released it.
  bool plead(const Wait& wait);
  /// On the lead.
  void resolve(const Wait& wait, const Awaited& awaited);

  /// On the lead, makes a call of MPI in which it cannot listen.
  int leave_for(const std::function<int()>& call);

  void finish();

private:
  struct Plea {
    Wait wait;
    double first_heard = 0, last_heard = 0;
  };

  /// Returns how long `wait` has lasted.
  double note(const Wait& wait);
  void knock();
  void hear_pleas();
  bool is_stuck(int rank, double seconds) const;
  void release(int rank);

  Task task_;
  MPI_Comm communicator_;
  Wait own_, sent_;
  double began_ = 0, last_noted_ = 0, last_sent_ = 0;
  MPI_Request sending_ = MPI_REQUEST_NULL;
  /// The last knock, and the word that the lead's call which took it has ended.
  MPI_Request knocking_ = MPI_REQUEST_NULL, returning_ = MPI_REQUEST_NULL;
  /// When it was made, and when the lead was last known to be in no such call.
  double knocked_ = 0, attended_ = 0;
  std::map<int, Plea> pleas_; ///< by rank, during the lead's present wait
};

} // namespace hpcweave::mpi
