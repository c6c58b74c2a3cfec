/// This process's GPU, through a driver that is loaded when it is first needed.
///
/// Work runs in the order in which it is given, unless it is put Aside, and only `download` and
/// `wait` wait for it. Any failure ends the program with a message, since the fields may be lost
/// with it.
#pragma once

#include "cuda_api.hpp"

#include <hpcweave/aspects/gpu/code.hpp>
#include <hpcweave/dsl/bytes.hpp>

#include <string>
#include <utility>

namespace hpcweave::gpu {

/// Of every buffer, and of every array that we place in one.
inline constexpr std::size_t alignment = 256;
constexpr std::size_t aligned(std::size_t size) {
  return (size + alignment - 1) / alignment * alignment;
}

namespace device {

void open();
int multiprocessors();
std::size_t memory();

void upload(Pointer to, ByteView from);
void download(std::span<std::byte> to, Pointer from);
void copy(Pointer to, Pointer from, std::size_t size);
void clear(Pointer to, std::size_t size);

cuda::Function compile(const char* ptx, const char* name);
void launch(cuda::Function kernel, std::int64_t blocks, void** arguments);

/// While one lives, this thread's work goes to a second stream, which is more urgent. It need wait
/// only for what was given before the last `fork`. All later work waits for it.
class Aside {
public:
  Aside();
  Aside(const Aside&) = delete;
  ~Aside();

private:
  cuda::Stream outer_;
};

void fork();
/// How many there have been.
std::uint64_t forks();

/// A device rounds to nearest, keeps subnormal numbers, and has no traps.
bool computes_as_host();

/// Is called before the memory counts as full.
inline void (*free_spare_memory)() = nullptr;

} // namespace device

/// Memory on the device.
class Buffer {
public:
  Buffer() = default;
  /// A message about full memory names the `purpose`.
  Buffer(std::size_t size, const std::string& purpose);
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer();

  Pointer address() const { return address_; }
  std::size_t size() const { return size_; }
  /// Makes it at least that large. It may lose its contents.
  Pointer reserve(std::size_t size, const std::string& purpose);
  void swap(Buffer& other) noexcept {
    std::swap(address_, other.address_);
    std::swap(size_, other.size_);
  }

private:
  Pointer address_ = 0;
  std::size_t size_ = 0;
};

} // namespace hpcweave::gpu
