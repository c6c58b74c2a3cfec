/// What a checkpoint file says of itself, and where in it the bytes lie: all that passes through
/// the HDF5 library. docs/checkpoint.md describes the format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hpcweave::checkpoint {

inline constexpr std::uint64_t format_version = 2;

/// One row of a part's table.
struct BlockEntry {
  std::uint64_t offset = 0, size = 0, checksum = 0;
};

/// A Store, or the log: a string of bytes, and a table that cuts it into blocks.
struct Part {
  std::string name;
  std::uint64_t element_size = 1, blocks = 0, bytes = 0;
  /// Offsets in the file.
  std::uint64_t table_at = 0, values_at = 0;
};

/// The first steps of a run, which a resumed run computes again to see that it is the same problem.
struct Opening {
  std::uint64_t steps = 0, checksum = 0;
};

struct Header {
  std::uint64_t version = format_version;
  std::string arguments; ///< of the command, which must be the same to resume
  Opening opening;
  std::uint64_t step = 0;
  /// The program's steady clock, in nanoseconds.
  std::uint64_t clock = 0;
  /// The floating-point flags that are raised.
  std::uint64_t raised = 0;
  /// The steps that were saved in version 1, which has no events.
  std::uint64_t unrecorded_steps = 0;
  /// Whether the run has gone on to its end since.
  std::uint64_t ended = 0;
  Part log = {}, events = {}, notes = {};
  std::vector<Part> stores = {};
};

/// Makes `draft` an HDF5 file with room for the parts, and fills in their offsets. Errors name
/// `path`.
void write_header(const std::string& draft, const std::string& path, Header& header);
/// Throws the cause, without the path, unless `path` is a checkpoint.
Header read_header(const std::string& path);
/// Sets `ended` in the file.
void mark_ended(const std::string& path);
/// Has the HDF5 library register its exit handler, so that later ones may still use it.
void start_hdf5();

} // namespace hpcweave::checkpoint
