#include "relay.hpp"

#include "job.hpp"
#include "stand_ins.hpp"

#include <limits>

namespace hpcweave::mpi {
namespace {

constexpr std::size_t most_messages_in_flight = 256, most_bytes_in_flight = 16 << 20;
/// The key of a message that only says which epoch the lead has reached.
constexpr std::uint64_t no_key = 0;
constexpr std::uint64_t last_epoch = std::numeric_limits<std::uint64_t>::max();
constexpr double seconds_before_nudging = 0.001;

} // namespace

Relay::Label Relay::label_of(const Bytes& message) {
  return ByteReader(ByteView(message).last(sizeof(Label))).value<Label>();
}

void Relay::tell(std::uint64_t epoch, std::uint64_t key, ByteView answer) {
  Bytes message;
  message.reserve(answer.size() + sizeof(Label));
  ByteWriter(message).raw(answer);
  ByteWriter(message).value(Label{epoch, key});
  told_ = epoch;
  pass_on(message);
}

void Relay::pass_on(const Bytes& message) {
  ++messages_;
  const int first_child = 2 * task_.id + 1;
  if (first_child >= task_.count) return;
  Sending& sending = sending_.emplace_back(Sending{message});
  bytes_in_flight_ += message.size();
  // Synchronous, so that what a child has not asked for waits here, where it is counted.
  for (int child = 0; child < 2 && first_child + child < task_.count; ++child)
    MPI_Issend(sending.bytes.data(), int(message.size()), MPI_BYTE, first_child + child, relay_tag,
               communicator_, &sending.requests[child]);
  limit_sending(most_messages_in_flight, most_bytes_in_flight);
}

void Relay::limit_sending(std::size_t messages, std::size_t bytes) {
  while (!sending_.empty()) {
    int done = 0;
    HPCWEAVE_REAL(MPI_Testall)(2, sending_.front().requests.data(), &done, MPI_STATUSES_IGNORE);
    if (done) {
      bytes_in_flight_ -= sending_.front().bytes.size();
      sending_.pop_front();
    } else if (is_unlimited_ || (sending_.size() <= messages && bytes_in_flight_ <= bytes)) {
      return;
    }
  }
}

bool Relay::receive() {
  const int parent = (task_.id - 1) / 2;
  int arrived = 0, size = 0;
  MPI_Status status;
  HPCWEAVE_REAL(MPI_Iprobe)(parent, relay_tag, communicator_, &arrived, &status);
  if (!arrived) return false;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Bytes& message = received_.emplace_back(size);
  HPCWEAVE_REAL(MPI_Recv)(message.data(), size, MPI_BYTE, parent, relay_tag, communicator_,
                          MPI_STATUS_IGNORE);
  pass_on(message);
  return true;
}

void Relay::drop_before(std::uint64_t epoch) {
  while (!received_.empty() && label_of(received_.front()).epoch < epoch) received_.pop_front();
}

std::optional<Bytes> Relay::hear(std::uint64_t epoch, std::uint64_t key) {
  const double started = MPI_Wtime();
  end_wait();
  for (std::size_t skipped = 0;;) {
    drop_before(epoch);
    for (; skipped < received_.size(); ++skipped) {
      const Label label = label_of(received_[skipped]);
      if (label.epoch > epoch) return std::nullopt;
      if (label.key != key) continue;
      Bytes answer = std::move(received_[skipped]);
      received_.erase(received_.begin(), received_.begin() + std::ptrdiff_t(skipped) + 1);
      answer.resize(answer.size() - sizeof(Label));
      return answer;
    }
    if (receive()) continue;
    if (is_unlimited_ && stalemate_.plead({waits_, epoch, messages_, true})) return std::nullopt;
    if (awaited_ > epoch || MPI_Wtime() < started + seconds_before_nudging) continue;
    // The lead may have gone on without a word. It is asked to say so when it next waits.
    awaited_ = epoch + 1;
    MPI_Request nudge = MPI_REQUEST_NULL;
    MPI_Isend(&awaited_, 1, MPI_UINT64_T, 0, nudge_tag, communicator_, &nudge);
    MPI_Request_free(&nudge);
  }
}

void Relay::serve_in_own_call(std::uint64_t epoch, const Stalemate::Awaited& awaited) {
  serve(epoch);
  if (task_.id == 0) stalemate_.resolve({waits_, epoch, messages_}, awaited);
}

void Relay::serve(std::uint64_t epoch) {
  if (task_.id != 0) {
    do drop_before(epoch);
    while ((is_unlimited_ || received_.empty()) && receive());
    if (is_unlimited_) stalemate_.plead({waits_, epoch, messages_});
    return;
  }
  for (int arrived = 1; arrived;) {
    MPI_Status status;
    HPCWEAVE_REAL(MPI_Iprobe)(MPI_ANY_SOURCE, nudge_tag, communicator_, &arrived, &status);
    std::uint64_t awaited = 0;
    if (arrived)
      HPCWEAVE_REAL(MPI_Recv)(&awaited, 1, MPI_UINT64_T, status.MPI_SOURCE, nudge_tag,
                              communicator_, MPI_STATUS_IGNORE);
    awaited_ = std::max(awaited_, awaited);
  }
  if (told_ < awaited_ && awaited_ <= epoch) tell(epoch, no_key, {});
}

void Relay::finish() {
  is_unlimited_ = false;
  if (task_.id == 0) {
    serve(0);
    tell(last_epoch, no_key, {});
  }
  while (task_.id != 0 && (received_.empty() || label_of(received_.front()).epoch != last_epoch))
    serve(last_epoch);
  limit_sending(0, 0);
  stalemate_.finish();
}

} // namespace hpcweave::mpi
