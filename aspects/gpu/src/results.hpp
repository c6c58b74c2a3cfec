/// What one launch of a sweep leaves for the host: its Status, and the terms of its reductions.
#pragma once

#include "device.hpp"

#include <hpcweave/aspects/gpu/form.hpp>
#include <hpcweave/aspects/gpu/jobs.hpp>

namespace hpcweave::gpu {

class Results {
public:
  /// Launches of one attempt have different `numbers`. This one has `blocks` of threads, and the
  /// attempt has so many `pieces`.
  Results(std::size_t number, std::span<const TermType> terms, Index blocks, std::size_t pieces);

  Pointer status() const { return start_; }
  std::array<Pointer, most_terms> of_terms() const;

  /// Before a launch whose results are wanted.
  void clear() const { device::clear(start_, size_); }
  /// Waits for the launch.
  Status fetch();
  /// Once fetched. There is a reduction, or null, for each Term but a NoTerm.
  void contribute(std::span<Reduction* const> reductions) const;

private:
  struct Area {
    TermType type;
    std::size_t offset, size;
  };

  std::vector<Area> areas_;
  std::size_t size_ = aligned(sizeof(Status));
  Pointer start_;
  Bytes fetched_;
};

} // namespace hpcweave::gpu
