#include "stalemate.hpp"

#include <algorithm>
#include <ranges>

namespace hpcweave::mpi {
namespace {

constexpr double seconds_between_pleas = 0.05;
/// A rank that has not shown for this long that it waits has been doing something else.
constexpr double longest_gap = 0.5;
/// Longer than a message may be expected to travel.
constexpr double seconds_to_be_sure = 1;
constexpr double most_seconds_unattended = 10;
/// Each costs the lead a receive in every call in which it cannot listen.
constexpr int most_knocks_taken = 16;

} // namespace

double Stalemate::note(const Wait& wait) {
  const double now = MPI_Wtime();
  if (wait != own_) attended_ = now;
  if (wait != own_ || now > last_noted_ + longest_gap) {
    own_ = wait;
    began_ = now;
    pleas_.clear();
  }
  last_noted_ = now;
  return now - began_;
}

bool Stalemate::plead(const Wait& wait) {
  if (note(wait) < seconds_between_pleas) return false;
  if (wait.is_for_answer) knock();
  // Synchronous, so that a lead that is busy has one plea waiting at most.
  int is_taken = 0, arrived = 0;
  PMPI_Test(&sending_, &is_taken, MPI_STATUS_IGNORE);
  if (is_taken && last_noted_ > last_sent_ + seconds_between_pleas) {
    last_sent_ = last_noted_;
    sent_ = wait;
    PMPI_Issend(&sent_, sizeof sent_, MPI_BYTE, 0, plea_tag, communicator_, &sending_);
  }
  PMPI_Iprobe(0, release_tag, communicator_, &arrived, MPI_STATUS_IGNORE);
  if (!arrived) return false;
  Wait released;
  PMPI_Recv(&released, sizeof released, MPI_BYTE, 0, release_tag, communicator_, MPI_STATUS_IGNORE);
  return released == wait;
}

void Stalemate::knock() {
  int is_taken = 0, has_returned = 0;
  PMPI_Test(&knocking_, &is_taken, MPI_STATUS_IGNORE);
  PMPI_Test(&returning_, &has_returned, MPI_STATUS_IGNORE);
  if (!is_taken && last_noted_ > knocked_ + longest_gap) attended_ = last_noted_;
  if (is_taken && has_returned && last_noted_ > knocked_ + seconds_between_pleas) {
    knocked_ = last_noted_;
    PMPI_Irecv(nullptr, 0, MPI_BYTE, 0, knock_tag, communicator_, &returning_);
    PMPI_Issend(nullptr, 0, MPI_BYTE, 0, knock_tag, communicator_, &knocking_);
  }
  if (last_noted_ > attended_ + most_seconds_unattended)
    Job::instance().abort(
        Error("rank ", task_.id, " uses a file or a clock while rank 0 has been in one-sided ",
              "communication, or in making a communicator, for ", most_seconds_unattended,
              " seconds, and it cannot be told whether rank 0 waits for it or will follow; let "
              "all ranks meet in MPI_Barrier between the two")
            .what());
}

int Stalemate::leave_for(const std::function<int()>& call) {
  MPI_Status status;
  const auto answer = [&] {
    PMPI_Send(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, knock_tag, communicator_);
  };
  // Knocks from before may be those of ranks that no longer wait.
  for (int arrived = 1; arrived;) {
    PMPI_Iprobe(MPI_ANY_SOURCE, knock_tag, communicator_, &arrived, &status);
    if (!arrived) break;
    PMPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, knock_tag, communicator_, &status);
    answer();
  }
  // So may one that is still on its way, which must not take the place of another's.
  std::vector<MPI_Request> takings(std::min(task_.count - 1, most_knocks_taken));
  for (MPI_Request& taking : takings)
    PMPI_Irecv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, knock_tag, communicator_, &taking);
  const int code = call();
  for (MPI_Request& taking : takings) {
    int is_cancelled = 0;
    PMPI_Cancel(&taking);
    PMPI_Wait(&taking, &status);
    PMPI_Test_cancelled(&status, &is_cancelled);
    if (!is_cancelled) answer();
  }
  return code;
}

void Stalemate::hear_pleas() {
  for (;;) {
    int arrived = 0;
    MPI_Status status;
    PMPI_Iprobe(MPI_ANY_SOURCE, plea_tag, communicator_, &arrived, &status);
    if (!arrived) return;
    Wait wait;
    PMPI_Recv(&wait, sizeof wait, MPI_BYTE, status.MPI_SOURCE, plea_tag, communicator_,
              MPI_STATUS_IGNORE);
    Plea& plea = pleas_[status.MPI_SOURCE];
    if (plea.wait != wait || last_noted_ > plea.last_heard + longest_gap)
      plea = {wait, last_noted_};
    plea.last_heard = last_noted_;
  }
}

// An answer that is still on its way may be the one that it waits for.
bool Stalemate::is_stuck(int rank, double seconds) const {
  const auto found = pleas_.find(rank);
  if (found == pleas_.end()) return false;
  const auto& [wait, first_heard, last_heard] = found->second;
  return wait.messages == own_.messages && last_heard - first_heard >= seconds &&
         last_noted_ < last_heard + longest_gap;
}

void Stalemate::release(int rank) {
  PMPI_Send(&pleas_.at(rank).wait, sizeof(Wait), MPI_BYTE, rank, release_tag, communicator_);
  pleas_.erase(rank);
}

void Stalemate::resolve(const Wait& wait, const Awaited& awaited) {
  if (note(wait) < seconds_between_pleas) return;
  hear_pleas();
  // A message may have come since the lead looked, but not if an earlier poll heard the same plea.
  const double seconds = awaited.is_silent ? seconds_between_pleas / 2 : seconds_to_be_sure;
  for (const int rank : awaited.ranks)
    if (is_stuck(rank, seconds) && pleas_.at(rank).wait.is_for_answer) release(rank);

  // If no rank can go on, the lead waits for one that waits for an answer, perhaps through others.
  std::vector<int> hearing;
  for (int rank = 1; rank < task_.count; ++rank) {
    if (!is_stuck(rank, 2 * seconds_to_be_sure)) return;
    if (pleas_.at(rank).wait.is_for_answer) hearing.push_back(rank);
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

void Stalemate::finish() {
  if (returning_ != MPI_REQUEST_NULL) MPI_Cancel(&returning_);
  for (MPI_Request* request : {&sending_, &knocking_, &returning_})
    if (*request != MPI_REQUEST_NULL) MPI_Request_free(request);
}

} // namespace hpcweave::mpi
