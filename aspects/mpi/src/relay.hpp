/// Carries the lead's answers about the outside world to the other ranks, down a binary tree.
///
/// This is no collective, since a library may open a file on some ranks only. The lead tells
/// without waiting to be asked, and each answer bears its epoch: the number of operations that the
/// Channel has begun. A follower skips answers that it does not ask for, and knows a call to be its
/// own once the lead has reached a later epoch without making it.
#pragma once

#include "stalemate.hpp"

#include <hpcweave/dsl/bytes.hpp>
#include <hpcweave/env.hpp>

#include <mpi.h>

#include <deque>
#include <optional>

namespace hpcweave::mpi {

class Relay {
public:
  Relay(Task task, MPI_Comm communicator)
      : task_(task), communicator_(communicator), stalemate_(task, communicator) {}

  /// On the lead. It waits only if the followers are far behind.
  void tell(std::uint64_t epoch, std::uint64_t key, ByteView answer);
  /// On a follower.
  std::optional<Bytes> hear(std::uint64_t epoch, std::uint64_t key);

  /// For a rank that waits for something else, so that no other waits for it here.
  void serve(std::uint64_t epoch);
  /// Likewise, in a call of MPI that the program has made.
  void serve_in_own_call(std::uint64_t epoch, const Stalemate::Awaited& awaited);
  /// After such a call has come to its end.
  void end_wait() { ++waits_; }
  /// Makes one in which it cannot serve.
  int leave_for(const std::function<int()>& call) { return stalemate_.leave_for(call); }
  /// Before a stretch without calls of MPI, in which long messages would make no progress.
  void settle() {
    if (bytes_in_flight_ > eager_bytes) limit_sending(0, 0);
  }
  /// For a program that calls MPI itself, whose ranks may wait where they do not serve.
  void never_wait_for_followers() { is_unlimited_ = true; }
  /// Collective, after the last answer.
  void finish();

private:
  static constexpr std::size_t eager_bytes = 4096;

  struct Label {
    std::uint64_t epoch = 0, key = 0;
  };
  struct Sending {
    Bytes bytes;
    std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  };

  static Label label_of(const Bytes& message);
  void pass_on(const Bytes& message);
  void limit_sending(std::size_t messages, std::size_t bytes);
  /// Adds the next message to `received_`, if it has come.
  bool receive();
  void drop_before(std::uint64_t epoch);

  Task task_;
  MPI_Comm communicator_;
  std::deque<Sending> sending_;
  std::size_t bytes_in_flight_ = 0;
  bool is_unlimited_ = false;
  std::deque<Bytes> received_;
  /// The epoch that a follower waits for the lead to reach, and that the lead has last told of.
  std::uint64_t awaited_ = 0, told_ = 0;
  /// How many messages this rank has told or received, and how many waits it has finished.
  std::uint64_t messages_ = 0, waits_ = 0;
  Stalemate stalemate_;
};

} // namespace hpcweave::mpi
