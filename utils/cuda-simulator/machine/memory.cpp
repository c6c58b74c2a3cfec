#include "machine/memory.hpp"

#include "machine/error.hpp"

#include <charconv>
#include <cstring>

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

void Memory::refuse(Word address) const {
  throw Error{Result::illegal_address, why_unreachable(address)};
}

std::string Memory::why_unreachable(Word address) const {
  const Word index = (address - address_map::allocations) >> index_shift;
  if (index < allocations_.size()) {
    if (allocations_[index].kind == Kind::freed) return "the memory has been freed";
    return "out of bounds, at offset " + std::to_string(std::int64_t(address - start_of(index))) +
           " of an allocation of " + std::to_string(allocations_[index].bytes.size()) + " bytes";
  }
  if (address < 65536) return "a null pointer";
  if (address >> 47 == 0) return "an address of the host";
  return address == garbage ? "a pointer that was never set" : "no such address";
}

} // namespace hpcweave::simulator
