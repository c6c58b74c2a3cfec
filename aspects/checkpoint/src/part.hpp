/// The blocks of a Part, which each task writes and reads for itself, with their checksums.
#pragma once

#include "header.hpp"

#include <hpcweave/detail/files.hpp>

namespace hpcweave::checkpoint {

using hpcweave::detail::File;

/// Writes consecutive blocks, from the block `first`, whose bytes start at `offset` in the part.
class PartWriter {
public:
  PartWriter(const File& file, const Part& part, std::uint64_t first, std::uint64_t offset)
      : file_(file), part_(part), first_(first), offset_(offset) {}

  void add(ByteView block);
  void finish();

private:
  void flush();

  const File& file_;
  const Part& part_;
  std::uint64_t first_, offset_;
  std::vector<BlockEntry> table_;
  Bytes waiting_; ///< small blocks, which end at `offset_`
};

/// Throws if the block is damaged.
Bytes read_block(const File& file, const Part& part, std::uint64_t block);

} // namespace hpcweave::checkpoint
