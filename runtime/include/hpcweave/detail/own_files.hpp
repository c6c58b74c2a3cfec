/// Tells hpcweave's own use of files from the program's.
#pragma once

namespace hpcweave::detail {

/// While one lives, its thread's calls of the C library go straight to the system: they are not
/// shared between ranks, and a checkpoint neither logs nor replays them. It is for files that each
/// rank uses in its own way, such as scratch memory, or its own blocks of a large input.
class OwnFiles {
public:
  OwnFiles() { ++depth_; }
  OwnFiles(const OwnFiles&) = delete;
  ~OwnFiles() { --depth_; }

  static bool now() { return depth_ > 0; }

private:
  static inline constinit thread_local int depth_ = 0;
};

} // namespace hpcweave::detail
