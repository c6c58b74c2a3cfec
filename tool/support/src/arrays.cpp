#include "arrays.hpp"

#include <hpcweave/weaving/digest_library.hpp>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <deque>
#include <mutex>

namespace hpcweave::weaving {
namespace {

constexpr std::size_t max_retired_blocks = 256, max_retired_bytes = std::size_t{64} << 20;

enum class Kind : unsigned char { view, allocation, retired };

struct Listing {
  Kind kind;
  std::size_t bytes, room;
  Address vector = nullptr;
};

struct Retired {
  Address first;
  std::size_t bytes;
  void (*release)(void*);
};

struct Registry {
  std::mutex mutex;
  std::map<Address, Listing> listings; ///< no two overlap
  std::deque<Retired> retired;         ///< last is the one that was deleted or met last
  std::size_t retired_bytes = 0;
};

/// It outlives every other object.
Registry& registry() {
  static auto* const only = new Registry;
  return *only;
}

void list(const volatile void* start, const Listing& listing) {
  if (!start || listing.room == 0) return;
  const std::scoped_lock lock(registry().mutex);
  auto& listings = registry().listings;
  const Address first = address_of(start);
  auto overlapping = listings.lower_bound(first);
  if (overlapping != listings.end() && overlapping->first == first &&
      overlapping->second.room == listing.room) {
    overlapping->second = listing;
    return;
  }
  if (overlapping != listings.begin())
    if (const auto before = std::prev(overlapping); before->first + before->second.room > first)
      overlapping = before;
  listings.erase(overlapping, listings.lower_bound(first + listing.room));
  listings.insert({first, listing});
}

void unlist(Address first) {
  const std::scoped_lock lock(registry().mutex);
  registry().listings.erase(first);
}

/// A vector is asked, if it is still where it was and has the same memory.
std::size_t present_size(Address first, const Listing& listing) {
  struct Vector {
    Address begin, end, limit;
  };
  if (!listing.vector || listing.bytes == listing.room ||
      !is_mapped(listing.vector, sizeof(Vector)))
    return listing.bytes;
  const auto [begin, end, limit] = load<Vector>(listing.vector);
  const bool is_same =
      begin == first && limit == first + listing.room && begin <= end && end <= limit;
  return is_same ? end - begin : listing.bytes;
}

/// Also clears what `malloc` gave beyond `bytes`, since `realloc` keeps that. Inlined, it would
/// trip _FORTIFY_SOURCE.
[[gnu::noinline]] void* list_and_clear_from(void* first, std::size_t kept, std::size_t bytes) {
  if (!first) return nullptr;
  if (const std::size_t usable = malloc_usable_size(first); kept < usable)
    std::memset(static_cast<std::byte*>(first) + kept, 0, usable - kept);
  list_allocation(first, bytes);
  return first;
}

} // namespace

bool is_mapped(Address first, std::size_t bytes) {
  static const auto page = std::uintptr_t(sysconf(_SC_PAGESIZE));
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(first) % page;
  const int error = errno;
  const bool found =
      msync(const_cast<std::byte*>(first - into_page), into_page + bytes, MS_ASYNC) == 0;
  errno = error;
  return found;
}

std::optional<Array> array_around(Address address) {
  Registry& known = registry();
  const std::scoped_lock lock(known.mutex);
  const auto next = known.listings.upper_bound(address);
  if (next == known.listings.begin()) return std::nullopt;
  const auto& [first, listing] = *std::prev(next);
  const Address limit = first + listing.room;
  if (address > limit || (address == limit && listing.kind == Kind::view)) return std::nullopt;
  if (listing.kind != Kind::retired) return Array{{first, present_size(first, listing)}};
  const auto met = std::ranges::find(known.retired, first, &Retired::first);
  std::rotate(met, std::next(met), known.retired.end());
  return Array{{}, true};
}

void list_array(const volatile void* first, std::size_t bytes) {
  list(first, {Kind::view, bytes, bytes});
}

void list_allocation(const volatile void* first, std::size_t bytes) {
  list(first, {Kind::allocation, bytes, bytes});
}

void* list_and_clear(void* first, std::size_t bytes) {
  return list_and_clear_from(first, 0, bytes);
}

void list_vector(const void* vector, const void* first, std::size_t bytes, std::size_t room) {
  list(first, {Kind::allocation, bytes, room, address_of(vector)});
}

bool retire(const volatile void* start, void (*release)(void*)) {
  Registry& known = registry();
  std::unique_lock lock(known.mutex);
  const auto found = known.listings.find(address_of(start));
  if (found == known.listings.end()) return false;
  auto& [first, listing] = *found;
  if (listing.room > max_retired_bytes / 2) {
    known.listings.erase(found);
    return false;
  }
  listing.kind = Kind::retired;
  known.retired.push_back({first, listing.room, release});
  known.retired_bytes += listing.room;
  while (known.retired.size() > max_retired_blocks || known.retired_bytes > max_retired_bytes) {
    const Retired oldest = known.retired.front();
    known.retired.pop_front();
    known.retired_bytes -= oldest.bytes;
    known.listings.erase(oldest.first);
    // The program's own `operator delete[]` may be woven.
    lock.unlock();
    oldest.release(const_cast<std::byte*>(oldest.first));
    lock.lock();
  }
  return true;
}

void* listed_realloc(void* old, std::size_t bytes) noexcept {
  const std::size_t kept = malloc_usable_size(old);
  unlist(address_of(old));
  return list_and_clear_from(std::realloc(old, bytes), kept, bytes);
}

int listed_posix_memalign(void** first, std::size_t alignment, std::size_t bytes) noexcept {
  const int error = posix_memalign(first, alignment, bytes);
  if (error == 0) list_and_clear(*first, bytes);
  return error;
}

void free_or_retire(void* first) noexcept {
  if (!retire(first, [](void* block) { std::free(block); })) std::free(first);
}

} // namespace hpcweave::weaving
