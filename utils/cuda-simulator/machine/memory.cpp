#include "machine/memory.hpp"

#include "machine/error.hpp"

#include <charconv>
#include <cstring>
#include <sys/mman.h>

namespace hpcweave::simulator {

void fill_with_garbage(std::span<std::byte> bytes) {
  for (; bytes.size() >= sizeof garbage; bytes = bytes.subspan(sizeof garbage))
    std::memcpy(bytes.data(), &garbage, sizeof garbage);
  for (std::byte& byte : bytes) byte = std::byte(garbage & 0xff);
}

std::string hex(Word number) {
  char digits[16];
  return "0x" + std::string(digits, std::to_chars(digits, std::end(digits), number, 16).ptr);
}

Word Memory::allocate(Word bytes, Kind kind) {
  if (bytes > capacity_ - used_ || bytes > largest) throw Error{Result::out_of_memory};
  allocations_.push_back({std::vector<std::byte>(bytes), kind});
  if (kind == Kind::allocation) fill_with_garbage(allocations_.back().bytes);
  used_ += bytes;
  peak_ = std::max(peak_, used_);
  return start_of(allocations_.size() - 1);
}

void Memory::free(Word address) {
  const Word index = (address - address_map::allocations) >> index_shift;
  if (index >= allocations_.size() || address != start_of(index) ||
      allocations_[index].kind != Kind::allocation)
    throw Error{Result::invalid_value, hex(address) + " is not the start of a live allocation"};
  used_ -= allocations_[index].bytes.size();
  allocations_[index] = {{}, Kind::freed};
}

void* Memory::allocate_pinned(Word bytes) {
  void* host = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (host == MAP_FAILED) throw Error{Result::out_of_memory};
  fill_with_garbage(pinned_[Word(host)] = {static_cast<std::byte*>(host), bytes});
  return host;
}

void Memory::free_pinned(void* host) {
  const auto node = pinned_.extract(Word(host));
  if (!node)
    throw Error{Result::invalid_value, hex(Word(host)) + " is not the start of pinned memory"};
  munmap(host, node.mapped().size());
}

const std::span<std::byte>* Memory::pinned_around(Word address) const {
  const auto next = pinned_.upper_bound(address);
  if (next == pinned_.begin()) return nullptr;
  const auto& [start, held] = *std::prev(next);
  return address - start < held.size() ? &held : nullptr;
}

std::byte* Memory::locate_pinned(Word address, Word bytes) const {
  if (const auto* held = pinned_around(address)) {
    const Word offset = address - Word(held->data());
    if (bytes <= held->size() - offset) return held->data() + offset;
  }
  throw Error{Result::illegal_address, why_unreachable(address)};
}

std::string Memory::why_unreachable(Word address) const {
  const Word index = (address - address_map::allocations) >> index_shift;
  if (index < allocations_.size()) {
    if (allocations_[index].kind == Kind::freed) return "the memory has been freed";
    return "out of bounds, at offset " + std::to_string(std::int64_t(address - start_of(index))) +
           " of an allocation of " + std::to_string(allocations_[index].bytes.size()) + " bytes";
  }
  if (is_pinned(address)) return "out of bounds, past the end of pinned memory";
  if (address < 65536) return "a null pointer";
  if (address >> 47 == 0) return "a host address that is not mapped";
  return address == garbage ? "a pointer that was never set" : "no such address";
}

} // namespace hpcweave::simulator
