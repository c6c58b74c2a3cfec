/// The blocks of a Part, which each task writes and reads for itself, with their checksums.
#pragma once

#include "header.hpp"
#include "shared_file.hpp"

namespace hpcweave::checkpoint {

/// Writes consecutive blocks, from the block `first`, whose bytes are the stretch `own` of the
/// part.
class PartWriter {
public:
  PartWriter(SharedFile& file, const Part& part, std::uint64_t first, Stretch own)
      : file_(file), part_(part), own_{part.values_at + own.begin, part.values_at + own.end},
        first_(first), offset_(own.begin) {}

  void add(ByteView block);
  void finish();

private:
  void flush();

  SharedFile& file_;
  const Part& part_;
  Stretch own_; ///< in the file
  std::uint64_t first_, offset_;
  std::vector<BlockEntry> table_;
  Bytes waiting_; ///< small blocks, which end at `offset_`
};

/// Throws if the block is damaged.
Bytes read_block(const File& file, const Part& part, std::uint64_t block);

} // namespace hpcweave::checkpoint
