/// A running hash of all that the serial code has handed to the runtime, which travels in the
/// Channel's stamps. When stamps differ, ranks compare their latest steps to find where that began.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <optional>

namespace hpcweave::mpi {

class Job;

class Fingerprint {
public:
  /// Ranks must compare this often at least, or the first difference might be forgotten.
  static constexpr std::uint64_t most_unverified = 1024;

  Fingerprint(Job& job, MPI_Comm communicator) : job_(job), communicator_(communicator) {}

  void add(std::uint64_t digest, const char* file, unsigned line);
  std::uint64_t value() const { return value_; }
  /// The number of additions since all ranks were last known to agree.
  std::uint64_t unverified() const { return history_.count - verified_; }
  void verified() { verified_ = history_.count; }

  // Each of these ends the job if it finds values that differ, and otherwise returns.

  /// Collective.
  void compare_with_all();
  /// Gives up if `peer` does not answer soon.
  void compare_with(int peer);
  /// For a rank that has waited long, perhaps for one that is in `compare_with`.
  void answer_inquiry();

private:
  static constexpr std::size_t kept = 4 * most_unverified;

  struct History {
    struct Entry {
      std::uint64_t value = 0, line = 0;
    };
    std::uint64_t count = 0;
    std::array<Entry, kept> entries;
  };

  /// The first addition that differs, unless ranks were at different lines there.
  std::optional<std::uint64_t> first_difference(const History& theirs) const;
  void send_history(int peer);
  /// Returns the sender of an inquiry, if one has come.
  std::optional<int> receive_history();
  [[noreturn]] void fail(std::uint64_t addition, int rank, int other_rank);

  Job& job_;
  MPI_Comm communicator_;
  std::uint64_t value_ = 0, verified_ = 0;
  History history_;
  std::array<const char*, kept> files_{};
};

} // namespace hpcweave::mpi
