/// What one launch of a sweep leaves for the host: its Status, the calls that it has logged, and
/// the terms of its reductions.
#pragma once

#include "device.hpp"
#include "strips.hpp"

#include <hpcweave/aspects/gpu/form.hpp>

namespace hpcweave::gpu {

class Results {
public:
  /// What their size follows from.
  struct Launch {
    std::size_t number; ///< among those of its attempt
    const Code& code;
    std::span<const TermType> terms;
    const dsl::Needs& needs;
    Index thread_blocks;
    std::size_t pieces; ///< of the attempt
    std::vector<Seam> seams;
  };

  explicit Results(Launch launch);

  Pointer status() const { return start_ + status_offset_; }
  std::size_t log_size() const { return log_size_; }
  std::array<Pointer, most_terms> of_terms() const;

  /// Before a launch whose results are wanted.
  void clear() const { device::clear(start_, status_offset_ + sizeof(Status)); }
  /// Waits for the launch.
  Status fetch();

  // Once fetched, if it has not given up.

  /// Whether all that it has logged is for these `reductions`, and so for the host's objects.
  bool logs_only(std::span<Reduction* const> reductions) const;
  void contribute() const;

private:
  struct Area {
    TermType type;
    Reduction* reduction; ///< null to drop it
    std::size_t offset, size;
  };

  std::size_t size_of(const TermType& type, const Reduction* reduction) const;
  void contribute(const Area& area, ByteView bytes) const;
  /// Calls `visit(contributor, reduction, term)`.
  template <class Visit> void read_log(const Visit& visit) const;

  Launch launch_;
  std::vector<Area> areas_;
  std::size_t status_offset_ = 0, log_size_;
  Pointer start_;
  Bytes fetched_, log_;
};

} // namespace hpcweave::gpu
