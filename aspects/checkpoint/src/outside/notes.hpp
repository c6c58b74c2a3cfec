/// What a replay must know in advance about the files of the runs before it.
#pragma once

#include <hpcweave/dsl/bytes.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace hpcweave::checkpoint {

/// While a run was alive, in nanoseconds of the clock that stamps files.
struct Period {
  std::int64_t start = 0, end = 0;
};

/// A file or pipe that the program has open.
struct OpenState {
  /// How many bytes the program has written to it, and how many it has.
  std::uint64_t written = 0, size = 0;
  /// Of the bytes that were written.
  std::uint64_t digest = 0;
  /// Where it is now. Empty if it has no name.
  std::string path;
};

struct Notes {
  /// The last is the run that wrote these notes.
  std::vector<Period> runs;
  /// Hashes of the paths that the program has written, removed or renamed.
  std::set<std::uint64_t> touched;
  /// By the number that each got when it was opened.
  std::map<std::uint64_t, OpenState> open;
  /// The program's steady clock, in nanoseconds.
  std::int64_t clock = 0;
  /// How many bytes of the events are settled.
  std::uint64_t settled = 0;
  /// If a run was killed while it attempted the deed after the last event: when it began to.
  std::optional<std::int64_t> interruption;

  void pack(ByteWriter& writer) const;
  static Notes unpack(ByteReader& reader);
};

} // namespace hpcweave::checkpoint
