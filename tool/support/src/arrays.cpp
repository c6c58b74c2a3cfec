#include "arrays.hpp"

#include <hpcweave/weaving/digest_hints.hpp>
#include <hpcweave/weaving/digest_library.hpp>

#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <deque>
#include <mutex>

// The weaver defines it in a unit whose digests may meet a pointer.
extern "C" [[gnu::weak]] const char hpcweave_follows_pointers;

namespace hpcweave::weaving {
namespace {

using Kind = Array::Kind;

constexpr std::size_t max_retired_blocks = 256, max_retired_bytes = std::size_t{64} << 20;

struct Listing {
  Kind kind;
  std::size_t bytes, room;
  Address vector = nullptr;
  /// For instances, which may follow their count.
  std::size_t instance_size = 0, first_instance = 0;
};

struct Retired {
  Address first;
  std::size_t bytes;
  void (*release)(void*);
};

/// Whether it may be less than a block.
bool is_part(Kind kind) { return kind == Kind::view || kind == Kind::object; }

std::atomic<bool> is_paused = false;
std::atomic<int> statics_being_initialised = 0;

/// How many listings start at addresses with this hash. It spares most calls of `free` the lock.
std::atomic<unsigned>& starts_like(Address first) {
  static constinit std::array<std::atomic<unsigned>, 1 << 14> counts{};
  return counts[mix(0, reinterpret_cast<std::uintptr_t>(first)) % counts.size()];
}

/// Gives one thread at a time the listings, no two of which overlap.
class Registry {
public:
  using Entry = std::map<Address, Listing>::iterator;

  /// The one that holds `address`, or else ends at it. Null if there is none.
  std::pair<const Address, Listing>* around(Address address) {
    const auto next = state_.listings.upper_bound(address);
    if (next == state_.listings.begin()) return nullptr;
    auto& entry = *std::prev(next);
    return address <= entry.first + entry.second.room ? &entry : nullptr;
  }

  Listing* at(Address first) {
    const auto found = state_.listings.find(first);
    return found == state_.listings.end() ? nullptr : &found->second;
  }

  bool overlaps(Address first, std::size_t bytes) {
    const auto [begin, end] = overlapping(first, bytes);
    return begin != end;
  }

  void put(Address first, const Listing& listing) {
    if (Listing* same = at(first); same && same->room == listing.room) {
      *same = listing;
      return;
    }
    erase(first, listing.room);
    state_.listings.insert({first, listing});
    ++starts_like(first);
  }

  void erase(Address first, std::size_t bytes) {
    for (auto [entry, end] = overlapping(first, bytes); entry != end;) {
      --starts_like(entry->first);
      entry = state_.listings.erase(entry);
    }
  }

  void retire(const Retired& block) {
    put(block.first, {Kind::deleted, 0, block.bytes});
    state_.retired.push_back(block);
    state_.retired_bytes += block.bytes;
    while (state_.retired.size() > max_retired_blocks || state_.retired_bytes > max_retired_bytes) {
      const Retired oldest = state_.retired.front();
      state_.retired.pop_front();
      state_.retired_bytes -= oldest.bytes;
      erase(oldest.first, oldest.bytes);
      oldest.release(const_cast<std::byte*>(oldest.first));
    }
  }

  void keep_longer(Address retired) {
    const auto met = std::ranges::find(state_.retired, retired, &Retired::first);
    std::rotate(met, std::next(met), state_.retired.end());
  }

private:
  struct State {
    std::mutex mutex;
    std::map<Address, Listing> listings;
    std::deque<Retired> retired; ///< last is the one that was deleted or met last
    std::size_t retired_bytes = 0;
  };

  /// It outlives every other object.
  static State& state() {
    static auto* const only = new State;
    return *only;
  }

  std::pair<Entry, Entry> overlapping(Address first, std::size_t bytes) {
    auto begin = state_.listings.lower_bound(first);
    if (begin != state_.listings.begin())
      if (const auto before = std::prev(begin); before->first + before->second.room > first)
        begin = before;
    return {begin, state_.listings.lower_bound(first + bytes)};
  }

  Unlisted own_nodes_;
  State& state_ = state();
  std::scoped_lock<std::mutex> lock_{state_.mutex};
};

/// Within a block of no known type, the block remains the array.
void list_part(const volatile void* start, const Listing& listing) {
  if (!start || listing.room == 0 || !lists_blocks()) return;
  Registry registry;
  const Address first = address_of(start);
  const auto* outer = registry.around(first);
  if (outer && outer->second.kind == Kind::block && !listing.vector &&
      first + listing.room <= outer->first + outer->second.room)
    return;
  registry.put(first, listing);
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

bool is_fixed_text(Address first) {
  // The kernel puts the strings of the arguments and the environment between these two.
  auto address = reinterpret_cast<std::uintptr_t>(first);
  if (getauxval(AT_RANDOM) < address && address < getauxval(AT_EXECFN)) return true;
  const auto holds = [](dl_phdr_info* module, std::size_t /*size*/, void* wanted) -> int {
    const std::uintptr_t offset = *static_cast<std::uintptr_t*>(wanted) - module->dlpi_addr;
    return std::ranges::any_of(
        std::span(module->dlpi_phdr, module->dlpi_phnum), [&](const ElfW(Phdr) & it) {
          return it.p_type == PT_LOAD && !(it.p_flags & PF_W) && offset - it.p_vaddr < it.p_memsz;
        });
  };
  return dl_iterate_phdr(holds, &address) != 0;
}

std::optional<Array> array_around(Address address) {
  Registry registry;
  const auto* entry = registry.around(address);
  if (!entry) return std::nullopt;
  const auto& [first, listing] = *entry;
  if (is_part(listing.kind) && address == first + listing.room)
    return listing.kind == Kind::view ? std::optional(Array{Kind::end, {first, listing.bytes}})
                                      : std::nullopt;
  if (listing.kind == Kind::deleted) registry.keep_longer(first);
  const std::span bytes(first, present_size(first, listing));
  return Array{listing.kind, bytes.subspan(std::min(listing.first_instance, bytes.size())),
               listing.instance_size};
}

void pause_listing(bool pause) { is_paused.store(pause, std::memory_order_relaxed); }

bool begin_late_global() { return ++statics_being_initialised > 0; }

void end_late_global() { --statics_being_initialised; }

bool lists_blocks() {
  return &hpcweave_follows_pointers != nullptr && !Unlisted::is_now &&
         (!is_paused.load(std::memory_order_relaxed) || statics_being_initialised > 0);
}

bool may_be_listed(const void* first) {
  return &hpcweave_follows_pointers != nullptr && !Unlisted::is_now &&
         starts_like(address_of(first)).load(std::memory_order_relaxed) > 0;
}

void list_array(const volatile void* first, std::size_t bytes) {
  list_part(first, {Kind::view, bytes, bytes});
}

void list_allocation(const volatile void* first, std::size_t bytes) {
  list_part(first, {Kind::elements, bytes, bytes});
}

void list_vector(const void* vector, const void* first, std::size_t bytes, std::size_t room) {
  list_part(first, {Kind::elements, bytes, room, address_of(vector)});
}

void list_object(const volatile void* object, std::size_t bytes) {
  if (!object || !lists_blocks()) return;
  if (Registry registry; !registry.overlaps(address_of(object), bytes))
    registry.put(address_of(object), {Kind::object, bytes, bytes});
}

void list_instances(const volatile void* first, std::size_t instance_size) {
  if (!first || !lists_blocks()) return;
  Registry registry;
  auto* entry = registry.around(address_of(first));
  if (!entry || entry->second.kind != Kind::block) return;
  entry->second.kind = Kind::instances;
  entry->second.instance_size = instance_size;
  entry->second.first_instance = address_of(first) - entry->first;
}

void list_block(void* first, std::size_t bytes) {
  if (bytes > 0) Registry().put(address_of(first), {Kind::block, bytes, bytes});
}

std::optional<std::size_t> unlist_block(void* first) {
  if (!may_be_listed(first)) return std::nullopt;
  Registry registry;
  const Listing* listing = registry.at(address_of(first));
  if (!listing) return std::nullopt;
  const Listing found = *listing;
  registry.erase(address_of(first), found.room);
  const bool is_whole = found.kind == Kind::block || found.kind == Kind::instances;
  return is_whole ? std::optional(found.room) : std::nullopt;
}

void retire(void* first, void (*release)(void*), std::size_t bytes) {
  if (may_be_listed(first)) {
    Registry registry;
    if (const Listing* listing = registry.at(address_of(first))) {
      if (bytes == 0 && !is_part(listing->kind)) bytes = listing->room;
      if (0 < bytes && bytes <= max_retired_bytes / 2)
        return registry.retire({address_of(first), bytes, release});
      registry.erase(address_of(first), listing->room);
    }
  }
  release(first);
}

} // namespace hpcweave::weaving
