/// Ends the wait of a follower for an answer that the lead will never give.
///
/// In a program that calls MPI itself, a follower may open a file alone while the lead waits for it
/// in one of those calls. So a lead that waits knocks at the others now and then, and those that
/// wait too reply with what for. If the lead cannot go on without one that waits for an answer, it
/// releases that one to make the call itself.
///
/// In some calls, such as one-sided ones, a rank is absent: it takes knocks, but replies only once
/// the call has ended. If the lead is, a follower that waits for an answer does the knocking.
/// Nobody can tell what an absent rank waits for, so the job ends if for a while no rank at all
/// goes on.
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

  Stalemate(Task task, MPI_Comm communicator);

  // These are called again and again during a wait.

  /// On a follower. Returns whether the lead has released it.
  bool plead(const Wait& wait);
  /// On the lead.
  void resolve(const Wait& wait, const Awaited& awaited);

  /// Makes a call of MPI in which this rank is absent.
  int leave_for(const std::function<int()>& call);

  void finish();

private:
  /// What knocking at another rank has shown.
  struct Witness {
    MPI_Request knock = MPI_REQUEST_NULL;
    bool owes_reply = false;
    /// When the last knock was made, and when it was found taken.
    double knocked = 0, taken = 0;
    /// Its last reply, and since when it has given that.
    Wait wait;
    double first_heard = 0, last_heard = 0;
  };

  /// Now and then in a long wait, it deals with knocks and replies, and returns true.
  bool attend(const Wait& wait);
  void reply_to_knocks(const Wait& wait);
  void reply(int rank, const Wait& wait);
  void hear_replies();
  void knock_at(int rank);
  void knock_at_all();

  // Each is about at least so many seconds of this rank's present wait.
  bool is_waiting(int rank, double seconds);
  bool is_absent(int rank, double seconds);
  /// On the lead: it is waiting, and no answer is on its way there.
  bool is_stuck(int rank, double seconds);

  void release(int rank);
  void release_if_all_are_stuck();
  void end_job_if_none_goes_on();

  Task task_;
  MPI_Comm communicator_;
  double patience_;
  Wait own_;
  /// When the present wait began, when it was last polled, and when last attended to.
  double began_ = 0, now_ = 0, attended_ = 0;
  std::uint64_t absences_ = 0;
  std::map<int, Witness> witnesses_;
};

} // namespace hpcweave::mpi
