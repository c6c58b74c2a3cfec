/// Messages and collectives that notice when ranks have taken different paths.
///
/// Every rank makes the same operations in the same order. A stamp, the hash of all operations so
/// far, travels with each message, so data is never taken for that of another kernel. A rank that
/// has waited long sends its stamp to the next, so a divergence that would hang is found too. The
/// stamp also covers the fingerprint of what the serial code has handed over.
#pragma once

#include "fingerprint.hpp"
#include "job.hpp"
#include "relay.hpp"

#include <hpcweave/dsl/bytes.hpp>

#include <array>
#include <functional>
#include <map>
#include <mutex>
#include <source_location>

namespace hpcweave::mpi {

class Channel {
public:
  using Merge = std::function<void(std::span<std::byte> into, ByteView from)>;

  Channel(Job& job, MPI_Comm communicator);

  /// Held by whoever may call from several threads.
  std::recursive_mutex& mutex() { return mutex_; }

  /// Starts the next operation. `what` is a literal that names it; `detail` tells it from its like.
  void begin(const char* what, std::uint64_t detail = 0);
  void begin_kernel(const std::source_location& site);
  /// How many operations have begun.
  std::uint64_t count() const { return position_.count; }
  /// The latest, and the kernel that it follows.
  std::string where() const;

  Fingerprint& fingerprint() { return fingerprint_; }
  /// Returns once all ranks are known to have the same fingerprint.
  void verify() {
    if (fingerprint_.unverified() == 0) return;
    begin("a comparison of what the ranks have been given");
    meet();
  }
  Relay& relay() { return relay_; }

  /// Tells this Channel's calls of MPI_Testall from the program's.
  bool owns(const MPI_Request* requests) const { return requests == requests_.data(); }
  /// Whether it has messages or collectives under way.
  bool is_busy() const { return !requests_.empty(); }

  /// Posts messages, which must stay in place until `finish`. `incoming` already has its sizes.
  void start(std::span<Message> outgoing, std::span<Message> incoming);
  void finish();
  /// Returns once the receiver has asked for the bytes, so that none pile up there.
  void send(Message message);
  /// What `send` sent, of any size.
  Bytes receive(int rank);

  /// Delivers messages that their receivers do not expect, in log2(ranks) rounds.
  std::vector<Message> deliver(std::vector<Message> outgoing);
  /// Merges `bytes`, whose size is the same everywhere, over all ranks.
  void reduce(Bytes& bytes, const Merge& merge);
  /// `bytes` has the same size everywhere.
  void broadcast(Bytes& bytes, int root);
  /// Likewise, but only `root` knows the size.
  void announce(Bytes& bytes, int root);
  /// Returns once every rank has come this far.
  void meet();
  /// Every rank's bytes, in order of rank.
  Bytes join(const Bytes& mine);
  void meet_at_exit(int status);

  using Answerer = Bytes (*)(ByteView question);
  /// While it waits, this rank then answers the ranks that `ask` in the same `round`; null ends
  /// that. Ranks' rounds differ by at most one.
  void answer_with(Answerer answerer, unsigned round);
  /// Not collective. Waits for the answer of `rank`, whose size is known.
  void ask(int rank, ByteView question, std::span<std::byte> answer);

private:
  struct Position {
    std::uint64_t count = 0, stamp = 0;
  };
  /// Where a waiting rank is.
  struct Probe {
    Position position;
    bool exiting = false;
    std::array<char, 200> where{};
  };
  /// Announces a message.
  struct Notice {
    int sender = 0, receiver = 0;
    std::size_t size = 0;
  };

  void post(Message& message, bool sending, bool synchronous = false);
  /// Sends `outgoing`, and returns what `sender` sends likewise, of any size.
  Bytes trade(Message outgoing, int sender);
  /// Returns every rank's notices for this one, in order of sender.
  std::vector<Notice> forward(std::vector<Notice> notices);
  /// `join`, for more bytes than one message may have.
  Bytes join_in_turn(const Bytes& mine);
  void add_stamp(Bytes& bytes) const;
  void remove_stamp(Bytes& bytes, int sender);
  void wait();
  void watch();
  void answer_questions();
  void check(int code);
  /// `other` says where `peer` is. If it is `all_ranks`, they have all noticed in one collective.
  [[noreturn]] void diverged(int peer, const std::string& other);

  Job& job_;
  MPI_Comm communicator_;
  MPI_Op merge_op_ = MPI_OP_NULL;
  std::map<std::size_t, MPI_Datatype> record_types_;
  std::size_t piece_bytes_;
  std::recursive_mutex mutex_;

  Fingerprint fingerprint_;
  Relay relay_;
  Position position_;
  std::array<std::uint64_t, 4096> history_{};
  const char* what_ = "the start";
  std::source_location site_;
  int exit_status_ = -1;
  Probe probe_;
  MPI_Request probe_request_ = MPI_REQUEST_NULL;

  Answerer answerer_ = nullptr;
  int question_tag_ = question_tag;

  std::vector<MPI_Request> requests_;
  std::vector<MPI_Status> statuses_;
  std::span<Message> outgoing_, incoming_;
};

} // namespace hpcweave::mpi
