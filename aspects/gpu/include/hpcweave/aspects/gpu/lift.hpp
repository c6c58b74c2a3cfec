/// The plug-in's side of the bargain: what turns a function into device code, and what such code
/// may call.
#pragma once

#if !defined(__clang__)
#error "the gpu aspect needs the Clang that hpcweave was built with; do not name another compiler"
#endif

#include <hpcweave/aspects/gpu/jobs.hpp>
#include <hpcweave/dsl/bind.hpp>

#include <bit>

namespace hpcweave::gpu {

extern "C" {
/// The plug-in replaces each call with its result. If `entry` cannot be lifted, or there is an
/// `obstacle`, it prints a note about the `subject`, unless that is null.
const Code* hpcweave_gpu_lift(const void* entry, const void* find_page, const void* log_call,
                              const char* subject, const char* obstacle) noexcept;
/// Prints the note for a kernel that has no entry.
void hpcweave_gpu_note(const char* file, int line, const char* obstacle) noexcept;

// For device code.

/// Ends the thread, and has the host do the whole launch.
[[noreturn]] void hpcweave_gpu_give_up() noexcept;
[[gnu::const]] const Host* hpcweave_gpu_host() noexcept;
[[gnu::const]] __attribute__((address_space(1))) void* hpcweave_gpu_steady(Pointer) noexcept;
}

/// The plug-in knows pointers into the device's memory by this cast.
template <class T> T* on_device(Pointer address) {
  using Global = __attribute__((address_space(1))) T;
  return (T*)reinterpret_cast<Global*>(address); // NOLINT(performance-no-int-to-ptr)
}

/// Likewise, into a table rather than a field; see `Code::is_steady`.
template <class T> const T* steady_on_device(Pointer address) {
  return (const T*)hpcweave_gpu_steady(address);
}

/// The device's copy of that page of the host's. If there is none, it asks for one and returns 0.
inline Pointer copy_of_page(const Host& host, std::uint64_t number) {
  for (std::uint64_t place = number;; ++place) {
    const Page page = on_device<const Page>(host.pages)[place & host.page_mask];
    if (page.copy == 0) break;
    if (page.number == number) return page.copy;
  }
  auto& missing = on_device<Status>(host.status)->missing_pages;
  missing.data()[number % missing.size()] = number + 1;
  return 0;
}

/// Where the device has the `size` bytes at the host's `address`.
inline Pointer find_page(const Host& host, std::uint64_t address, std::uint64_t size) {
  const Pointer copy = copy_of_page(host, address / Page::size);
  if (copy == 0 || address % Page::size + size > Page::size) hpcweave_gpu_give_up();
  return copy + address % Page::size;
}

/// Stands in for a call of the Contributor of that number.
inline void log_call(std::uint64_t contributor, const void* reduction, const void* term,
                     std::uint64_t term_size) {
  const Host& host = *hpcweave_gpu_host();
  const std::uint64_t size = logged_size(term_size);
  const std::uint64_t at =
      __atomic_fetch_add(&on_device<Status>(host.status)->logged, size, __ATOMIC_RELAXED);
  if (at + size > host.log_size) hpcweave_gpu_give_up();
  auto* entry = on_device<Contribution>(host.status + sizeof(Status) + at);
  *entry = {contributor, reinterpret_cast<std::uint64_t>(reduction)};
  __builtin_memcpy(entry + 1, term, term_size);
}

/// `Subject` names it in the note, as in "kernel".
template <auto Entry, const char* Subject = nullptr, const char* Obstacle = nullptr>
const Code& lift() {
  return *hpcweave_gpu_lift(reinterpret_cast<const void*>(Entry),
                            reinterpret_cast<const void*>(&find_page),
                            reinterpret_cast<const void*>(&log_call), Subject, Obstacle);
}

template <class Callable> constexpr bool is_relocatable = std::is_trivially_copyable_v<Callable>;
/// It refers to any function that is not.
template <class... Parts> constexpr bool is_relocatable<dsl::BoundSweep<Parts...>> = true;

/// What an entry gets for a callable of the program's: its bytes or, if they are many or may
/// point to themselves, its address.
template <class Callable> struct Closure {
  static constexpr bool is_copied = is_relocatable<Callable> && sizeof(Callable) <= largest_closure;
  using Type = std::conditional_t<is_copied, Callable, const Callable*>;

  static const Callable& open(const Type& closure) {
    if constexpr (is_copied)
      return closure;
    else
      return *closure;
  }
};

namespace ptx {
unsigned thread() asm("llvm.nvvm.read.ptx.sreg.tid.x");
unsigned block() asm("llvm.nvvm.read.ptx.sreg.ctaid.x");
unsigned blocks() asm("llvm.nvvm.read.ptx.sreg.nctaid.x");
void barrier() asm("llvm.nvvm.barrier0");
void fence() asm("llvm.nvvm.membar.gl");
unsigned butterfly(unsigned members, unsigned value, unsigned distance,
                   unsigned last_lane) asm("llvm.nvvm.shfl.sync.bfly.i32");
} // namespace ptx

inline int lane() { return int(ptx::thread() % warp_size); }
inline int warp_in_block() { return int(ptx::thread() / warp_size); }
inline Index warp() { return Index{ptx::block()} * warps_per_block + warp_in_block(); }
inline Index warps() { return Index{ptx::blocks()} * warps_per_block; }

/// The `value` of the lane whose number differs from this one's in the bits of `distance`.
template <class T> T from_partner(const T& value, int distance) {
  std::array<unsigned, (sizeof(T) + 3) / 4> words{};
  __builtin_memcpy(words.data(), &value, sizeof value);
#pragma unroll
  for (unsigned& word : words) word = ptx::butterfly(~0U, word, distance, warp_size - 1);
  T other;
  __builtin_memcpy(static_cast<void*>(&other), words.data(), sizeof other);
  return other;
}

} // namespace hpcweave::gpu
