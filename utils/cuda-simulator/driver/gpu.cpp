#include "driver/gpu.hpp"

#include <cstring>

namespace hpcweave::simulator {
namespace {

void check_shape(const Function& kernel, Extent grid, Extent block, Word shared_bytes) {
  const auto require = [&](bool holds, const char* otherwise) {
    if (!holds) throw Error{Result::invalid_value, "kernel " + kernel.name + ": " + otherwise};
  };
  require(grid.x < 1u << 31 && grid.y <= 65535 && grid.z <= 65535, "the grid is too large");
  require(block.x <= 1024 && block.y <= 1024 && block.z <= 64 &&
              block.volume() <= kernel.max_threads,
          "the block is too large");
  require(grid.volume() > 0 && block.volume() > 0, "the launch is empty");
  require(kernel.required_block.volume() == 0 || block == kernel.required_block,
          "the block is not of the required shape");
  require(kernel.shared_bytes + shared_bytes <= max_shared_bytes, "too much shared memory");
}

void check_on_host(const void* host) {
  if (!host || Memory::is_on_device(Word(host)))
    throw Error{Result::invalid_value, hex(Word(host)) + " is no address of the host"};
}

std::string field(const char* name, Word value) {
  return std::string(" ") + name + ' ' + std::to_string(value);
}

} // namespace

Module& Gpu::load(std::string_view ptx, Platform platform) {
  return *modules_.emplace_back(load_module(ptx, platform, memory_));
}

void Gpu::launch(Function& kernel, Extent grid, Extent block, Word shared_bytes, void** arguments,
                 Streams::Id stream) {
  check_shape(kernel, grid, block, shared_bytes);
  if (!arguments && kernel.parameter_bytes > 0)
    throw Error{Result::invalid_value, "kernel " + kernel.name + ": the arguments are missing"};
  Launch launch{&kernel, grid, block, shared_bytes, std::vector<std::byte>(kernel.parameter_bytes)};
  for (const Area& parameter : kernel.signature.parameters)
    std::memcpy(launch.parameters.data() + parameter.offset, *arguments++, parameter.bytes);

  ++kernel.usage.launches;
  streams_.submit(stream, [this, launch = std::move(launch)]() mutable {
    try {
      scheduler_.run(launch);
    } catch (const Error& error) {
      fault_ = error.result;
      throw;
    }
  });
}

std::byte* Gpu::locate_for_copy(Word address, Word bytes) {
  try {
    return memory_.locate(address, bytes);
  } catch (const Error& error) {
    throw Error{Result::invalid_value,
                std::to_string(bytes) + " bytes at " + hex(address) + ": " + error.message};
  }
}

// Memory is freed only after all work is done, so the pointers that the work holds stay valid.

void Gpu::copy_to_device(Word to, const void* from, Word bytes, Streams::Id stream) {
  if (bytes == 0) return;
  std::byte* target = locate_for_copy(to, bytes);
  check_on_host(from);
  streams_.submit(stream, [target, staged = std::string(static_cast<const char*>(from), bytes)] {
    std::memcpy(target, staged.data(), staged.size());
  });
  ++copies_;
  bytes_to_device_ += bytes;
}

void Gpu::copy_to_host(void* to, Word from, Word bytes, Streams::Id stream) {
  if (bytes == 0) return;
  const std::byte* source = locate_for_copy(from, bytes);
  check_on_host(to);
  streams_.submit(stream, [=] { std::memmove(to, source, bytes); });
  ++copies_;
  bytes_to_host_ += bytes;
  wait_for(streams_.end_of(stream));
}

void Gpu::copy_on_device(Word to, Word from, Word bytes, Streams::Id stream) {
  if (bytes == 0) return;
  std::byte* target = locate_for_copy(to, bytes);
  const std::byte* source = locate_for_copy(from, bytes);
  if (to < from + bytes && from < to + bytes)
    throw Error{Result::invalid_value, "the source and the target overlap"};
  streams_.submit(stream, [=] { std::memcpy(target, source, bytes); });
  ++copies_;
  bytes_on_device_ += bytes;
}

void Gpu::set_bytes(Word to, std::byte value, Word bytes, Streams::Id stream) {
  if (bytes == 0) return;
  std::byte* target = locate_for_copy(to, bytes);
  streams_.submit(stream, [=] { std::memset(target, int(value), bytes); });
}

void Gpu::wait_for(const Streams::Mark& mark) {
  if (streams_.has_reached(mark)) return;
  while (!streams_.has_reached(mark)) streams_.advance_towards(mark);
  ++(streams_.has_reached(streams_.end_of_all()) ? waits_ : overlaps_);
}

std::string Gpu::report() const {
  Word launches = 0;
  std::string kernels;
  for (const auto& module : modules_) {
    for (const Function& function : module->functions) {
      const Usage& usage = function.usage;
      if (usage.launches == 0) continue;
      launches += usage.launches;
      kernels += "kernel " + function.name + field("launches", usage.launches) +
                 field("threads", usage.threads) + field("instructions", usage.instructions) +
                 field("loaded", usage.loaded) + field("stored", usage.stored) + '\n';
    }
  }
  return "device " + std::to_string(ordinal_) + field("launches", launches) +
         field("waits", waits_) + field("overlaps", overlaps_) + field("copies", copies_) +
         field("to-device", bytes_to_device_) + field("to-host", bytes_to_host_) +
         field("on-device", bytes_on_device_) + field("peak", memory_.peak()) + '\n' + kernels;
}

} // namespace hpcweave::simulator
