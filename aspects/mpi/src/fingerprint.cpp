#include "fingerprint.hpp"

#include "channel.hpp"
#include "stand_ins.hpp"

#include <hpcweave/aspects/mpi.hpp>
#include <hpcweave/detail/own_files.hpp>

#include <limits>
#include <memory>

namespace hpcweave::mpi {
namespace {

constexpr double seconds_to_answer = 10;

} // namespace

void Fingerprint::add(std::uint64_t digest, const char* file, unsigned line) {
  value_ = (value_ ^ digest) * 0x9e3779b97f4a7c15 + line;
  value_ ^= value_ >> 29;
  files_[history_.count % kept] = file;
  history_.entries[history_.count++ % kept] = {value_, line};
}

std::optional<std::uint64_t> Fingerprint::first_difference(const History& theirs) const {
  const auto [fewer, more] = std::minmax(history_.count, theirs.count);
  for (std::uint64_t i = more - std::min(more, kept); i < fewer; ++i) {
    const History::Entry &mine = history_.entries[i % kept], &other = theirs.entries[i % kept];
    if (mine.line != other.line) break;
    if (mine.value != other.value) return i;
  }
  return std::nullopt;
}

void Fingerprint::compare_with_all() {
  const auto leads = std::make_unique<History>(history_);
  HPCWEAVE_REAL(MPI_Bcast)(leads.get(), sizeof(History), MPI_BYTE, 0, communicator_);
  struct {
    long addition;
    int rank;
  } first{std::numeric_limits<long>::max(), job_.task().id};
  if (const auto difference = first_difference(*leads)) first.addition = long(*difference);
  HPCWEAVE_REAL(MPI_Allreduce)(MPI_IN_PLACE, &first, 1, MPI_LONG_INT, MPI_MINLOC, communicator_);
  if (std::uint64_t(first.addition) < history_.count) fail(first.addition, 0, first.rank);
}

void Fingerprint::compare_with(int peer) {
  if (unverified() == 0) return;
  send_history(peer);
  for (const double end = MPI_Wtime() + seconds_to_answer; MPI_Wtime() < end;)
    if (receive_history() == peer) return;
}

void Fingerprint::answer_inquiry() {
  if (const std::optional<int> asker = receive_history()) send_history(*asker);
}

// The job is about to end, so the history stays as it is.
void Fingerprint::send_history(int peer) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(&history_, sizeof history_, MPI_BYTE, peer, inquiry_tag, communicator_, &request);
  MPI_Request_free(&request);
}

std::optional<int> Fingerprint::receive_history() {
  int arrived = 0;
  MPI_Status status;
  HPCWEAVE_REAL(MPI_Iprobe)(MPI_ANY_SOURCE, inquiry_tag, communicator_, &arrived, &status);
  if (!arrived) return std::nullopt;
  const auto theirs = std::make_unique<History>();
  HPCWEAVE_REAL(MPI_Recv)(theirs.get(), sizeof(History), MPI_BYTE, status.MPI_SOURCE, inquiry_tag,
                          communicator_, MPI_STATUS_IGNORE);
  if (const auto difference = first_difference(*theirs))
    fail(*difference, job_.task().id, status.MPI_SOURCE);
  return status.MPI_SOURCE;
}

void Fingerprint::fail(std::uint64_t addition, int rank, int other_rank) {
  job_.fail(Error(files_[addition % kept], ':', history_.entries[addition % kept].line, ": ranks ",
                  std::min(rank, other_rank), " and ", std::max(rank, other_rank),
                  " bring different values to this line. Something that it reads comes from an "
                  "address, from a clock inside a library, from a variable that hpcweave::once has "
                  "set, or was never set; take such a value from one rank, as in "
                  "'auto x = hpcweave::once([&] { return ...; });'")
                .what());
}

void hand_over(std::uint64_t digest, const char* file, unsigned line) {
  if (!Job::runs_serial_code() || detail::OwnFiles::now()) return;
  Channel& link = channel();
  if (link.fingerprint().unverified() >= Fingerprint::most_unverified && is_in_step())
    link.verify();
  link.fingerprint().add(digest, file, line);
}

} // namespace hpcweave::mpi
