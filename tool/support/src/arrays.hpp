/// How far the arrays reach that the program has pointers into.
#pragma once

#include "containers.hpp"

#include <optional>
#include <utility>

namespace hpcweave::weaving {

struct Array {
  enum class Kind : unsigned char {
    view,      ///< others may adjoin it
    elements,  ///< those of a container, which nothing adjoins
    block,     ///< from `malloc` or `new[]`, and of no known type
    instances, ///< likewise, of a class of `instance_size`
    object,    ///< no array, but a pointer to it may dangle
    end,       ///< a view that ends at the address, where something else may start
    deleted,
  };

  Kind kind;
  std::span<const std::byte> bytes;
  std::size_t instance_size = 0;
};

/// The listed array that `address` points into, or just past.
std::optional<Array> array_around(Address address);

/// While one lives, what its thread allocates and frees is not the program's own.
class Unlisted {
public:
  Unlisted() : was_(std::exchange(is_now, true)) {}
  Unlisted(const Unlisted&) = delete;
  ~Unlisted() { is_now = was_; }

  static inline constinit thread_local bool is_now = false;

private:
  bool was_;
};

/// Whether a block that this thread allocates now is to be listed.
bool lists_blocks();
/// Follows each `begin_late_global`.
void end_late_global();
/// Quick, and mostly false for memory that is not.
bool may_be_listed(const void* first);
void list_block(void* first, std::size_t bytes);
/// Gives its size, if it was listed.
std::optional<std::size_t> unlist_block(void* first);
/// A dangling pointer must not lead digests to whatever comes next at its address. So listed memory
/// is kept for a while, and then given to `release`. Other memory is given to it at once.
/// `bytes` is the size of the block, if the caller knows it.
void retire(void* first, void (*release)(void*), std::size_t bytes = 0);

/// A pointer that the code never follows may hold anything.
bool is_mapped(Address first, std::size_t bytes);
/// Whether it lies among the program's constants, its arguments or its environment.
bool is_fixed_text(Address first);

inline Address address_of(const volatile void* object) {
  return static_cast<Address>(const_cast<const void*>(object));
}

} // namespace hpcweave::weaving
