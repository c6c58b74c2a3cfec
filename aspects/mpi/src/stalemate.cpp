#include "stalemate.hpp"

#include "channel.hpp"
#include "stand_ins.hpp"

#include <hpcweave/settings.hpp>

#include <algorithm>
#include <limits>

namespace hpcweave::mpi {
namespace {

constexpr double seconds_between_knocks = 0.05, seconds_between_looks = 0.005;
/// A rank that has not shown for this long that it waits has been doing something else.
constexpr double longest_gap = 0.5;
/// Longer than a message may be expected to travel.
constexpr double seconds_to_be_sure = 1;
/// Each costs a receive in every call in which a rank is absent.
constexpr int most_knocks_taken = 16;
constexpr double never = std::numeric_limits<double>::infinity();

} // namespace

Stalemate::Stalemate(Task task, MPI_Comm communicator)
    : task_(task), communicator_(communicator),
      patience_(number_setting("HPCWEAVE_MPI_STALEMATE_SECONDS", seconds_to_be_sure).value_or(10)) {
}

bool Stalemate::plead(const Wait& wait) {
  if (!attend(wait) || !wait.is_for_answer) return false;
  knock_at(0);
  if (is_absent(0, longest_gap)) {
    knock_at_all();
    end_job_if_none_goes_on();
  }
  int arrived = 0;
  HPCWEAVE_REAL(MPI_Iprobe)(0, release_tag, communicator_, &arrived, MPI_STATUS_IGNORE);
  if (!arrived) return false;
  Wait released;
  HPCWEAVE_REAL(MPI_Recv)(&released, sizeof released, MPI_BYTE, 0, release_tag, communicator_,
                          MPI_STATUS_IGNORE);
  return released == wait;
}

void Stalemate::resolve(const Wait& wait, const Awaited& awaited) {
  if (!attend(wait)) return;
  knock_at_all();
  // A message may have come since the lead looked, but not if an earlier poll heard the same reply.
  const double seconds = awaited.is_silent ? seconds_between_knocks / 2 : seconds_to_be_sure;
  for (const int rank : awaited.ranks)
    if (is_stuck(rank, seconds) && witnesses_[rank].wait.is_for_answer) release(rank);
  release_if_all_are_stuck();
  end_job_if_none_goes_on();
}

int Stalemate::leave_for(const std::function<int()>& call) {
  // No two of these replies are alike, so none passes for that of a rank that waits.
  const auto moved_on = [&] {
    return Wait{++absences_, std::numeric_limits<std::uint64_t>::max()};
  };
  // Knocks from before may be those of ranks that no longer wait.
  reply_to_knocks(moved_on());
  // So may one that is still on its way, which must not take the place of another's.
  std::vector<MPI_Request> takings(std::min(task_.count - 1, most_knocks_taken));
  for (MPI_Request& taking : takings)
    HPCWEAVE_REAL(MPI_Irecv)(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, knock_tag, communicator_,
                             &taking);
  const int code = call();
  for (MPI_Request& taking : takings) {
    int is_cancelled = 0;
    MPI_Status status;
    MPI_Cancel(&taking);
    HPCWEAVE_REAL(MPI_Wait)(&taking, &status);
    MPI_Test_cancelled(&status, &is_cancelled);
    if (!is_cancelled) reply(status.MPI_SOURCE, moved_on());
  }
  return code;
}

void Stalemate::finish() {
  for (auto& [rank, witness] : witnesses_)
    if (witness.knock != MPI_REQUEST_NULL) MPI_Request_free(&witness.knock);
}

bool Stalemate::attend(const Wait& wait) {
  const double before = std::exchange(now_, MPI_Wtime());
  if (std::exchange(own_, wait) != wait || now_ > before + longest_gap) began_ = now_;
  if (now_ < began_ + seconds_between_knocks || now_ < attended_ + seconds_between_looks)
    return false;
  attended_ = now_;
  reply_to_knocks(wait);
  hear_replies();
  return true;
}

void Stalemate::reply_to_knocks(const Wait& wait) {
  for (;;) {
    int arrived = 0;
    MPI_Status status;
    HPCWEAVE_REAL(MPI_Iprobe)(MPI_ANY_SOURCE, knock_tag, communicator_, &arrived, &status);
    if (!arrived) return;
    HPCWEAVE_REAL(MPI_Recv)(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, knock_tag, communicator_,
                            &status);
    reply(status.MPI_SOURCE, wait);
  }
}

void Stalemate::reply(int rank, const Wait& wait) {
  HPCWEAVE_REAL(MPI_Send)(&wait, sizeof wait, MPI_BYTE, rank, reply_tag, communicator_);
}

void Stalemate::hear_replies() {
  for (;;) {
    int arrived = 0;
    MPI_Status status;
    HPCWEAVE_REAL(MPI_Iprobe)(MPI_ANY_SOURCE, reply_tag, communicator_, &arrived, &status);
    if (!arrived) return;
    Wait wait;
    HPCWEAVE_REAL(MPI_Recv)(&wait, sizeof wait, MPI_BYTE, status.MPI_SOURCE, reply_tag,
                            communicator_, &status);
    Witness& witness = witnesses_[status.MPI_SOURCE];
    if (witness.wait != wait || now_ > witness.last_heard + longest_gap) witness.first_heard = now_;
    witness.wait = wait;
    witness.last_heard = now_;
    witness.owes_reply = false;
  }
}

// The send is synchronous, so its end shows that the knock was taken.
void Stalemate::knock_at(int rank) {
  Witness& witness = witnesses_[rank];
  int is_taken = 0;
  HPCWEAVE_REAL(MPI_Test)(&witness.knock, &is_taken, MPI_STATUS_IGNORE);
  if (!is_taken) return;
  witness.taken = std::min(witness.taken, now_);
  if (witness.owes_reply || now_ < witness.knocked + seconds_between_knocks) return;
  witness.owes_reply = true;
  witness.knocked = now_;
  witness.taken = never;
  HPCWEAVE_REAL(MPI_Issend)(nullptr, 0, MPI_BYTE, rank, knock_tag, communicator_, &witness.knock);
}

void Stalemate::knock_at_all() {
  for (int rank = 0; rank < task_.count; ++rank)
    if (rank != task_.id) knock_at(rank);
}

bool Stalemate::is_waiting(int rank, double seconds) {
  const Witness& witness = witnesses_[rank];
  return witness.last_heard >= std::max(witness.first_heard, began_) + seconds &&
         now_ < witness.last_heard + longest_gap;
}

bool Stalemate::is_absent(int rank, double seconds) {
  const Witness& witness = witnesses_[rank];
  return witness.owes_reply && now_ >= std::max(witness.taken, began_) + seconds;
}

bool Stalemate::is_stuck(int rank, double seconds) {
  return is_waiting(rank, seconds) && witnesses_[rank].wait.messages == own_.messages;
}

void Stalemate::release(int rank) {
  const Wait wait = std::exchange(witnesses_[rank].wait, {});
  witnesses_[rank].last_heard = 0;
  HPCWEAVE_REAL(MPI_Send)(&wait, sizeof wait, MPI_BYTE, rank, release_tag, communicator_);
}

// Then the lead waits for one that waits for an answer, perhaps through others.
void Stalemate::release_if_all_are_stuck() {
  std::vector<int> hearing;
  for (int rank = 1; rank < task_.count; ++rank) {
    if (!is_stuck(rank, 2 * seconds_to_be_sure)) return;
    if (witnesses_[rank].wait.is_for_answer) hearing.push_back(rank);
  }
  if (hearing.size() > 1)
    Job::instance().abort(
        Error("ranks ", hearing[0], " and ", hearing[1],
              " each use a file or a clock while rank 0 waits in a call of MPI, and it cannot be "
              "told whether they do so alone or rank 0 will follow; have rank 0 name the rank that "
              "it waits for, or let all ranks meet in MPI_Barrier before they do")
            .what());
  if (!hearing.empty()) release(hearing.front());
}

void Stalemate::end_job_if_none_goes_on() {
  std::optional<int> absent, hearing;
  if (own_.is_for_answer) hearing = task_.id;
  for (int rank = 0; rank < task_.count; ++rank) {
    if (rank == task_.id) continue;
    if (is_absent(rank, patience_))
      absent = absent.value_or(rank);
    else if (!is_waiting(rank, patience_))
      return;
    else if (witnesses_[rank].wait.is_for_answer)
      hearing = hearing.value_or(rank);
  }
  if (absent && hearing)
    Job::instance().abort(
        Error("no rank has gone on for ", patience_, " seconds, since ", channel().where(),
              ": rank ", *hearing, " uses a file or a clock, and so waits for rank 0, while rank ",
              *absent,
              " is in one-sided communication or makes a communicator; let all ranks meet "
              "in MPI_Barrier between the two, or raise HPCWEAVE_MPI_STALEMATE_SECONDS if one "
              "transfer takes that long")
            .what());
}

} // namespace hpcweave::mpi
