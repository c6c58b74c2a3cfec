/// The device that a process uses, with its primary context: what the driver's calls act on.
#pragma once

#include "driver/streams.hpp"
#include "machine/error.hpp"
#include "machine/scheduler.hpp"
#include "ptx/parser.hpp"

namespace hpcweave::simulator {

class Gpu {
public:
  Gpu(int ordinal, Word memory_bytes, Word seed)
      : ordinal_(ordinal), random_(seed), memory_(memory_bytes) {}

  int ordinal() const { return ordinal_; }
  Memory& memory() { return memory_; }
  Streams& streams() { return streams_; }
  /// After a kernel has faulted, every call fails with its result.
  Result fault() const { return fault_; }

  Module& load(std::string_view ptx, Platform platform);

  // Each checks its arguments at once, and puts the work on the stream.

  void launch(Function& kernel, Extent grid, Extent block, Word shared_bytes, void** arguments,
              Streams::Id stream);
  /// Reads `from` at once.
  void copy_to_device(Word to, const void* from, Word bytes, Streams::Id stream);
  /// Waits for the copy.
  void copy_to_host(void* to, Word from, Word bytes, Streams::Id stream);
  void copy_on_device(Word to, Word from, Word bytes, Streams::Id stream);
  void set_bytes(Word to, std::byte value, Word bytes, Streams::Id stream);

  void wait_for(const Streams::Mark& mark);

  /// A line for the device, and one for each kernel that was launched.
  std::string report() const;

private:
  std::byte* locate_for_copy(Word address, Word bytes);

  int ordinal_;
  Random random_;
  Memory memory_;
  Streams streams_{random_};
  Scheduler scheduler_{memory_, random_};
  std::vector<std::unique_ptr<Module>> modules_;
  Result fault_ = Result::success;
  Word waits_ = 0, overlaps_ = 0;
  Word copies_ = 0, bytes_to_device_ = 0, bytes_to_host_ = 0, bytes_on_device_ = 0;
};

} // namespace hpcweave::simulator
