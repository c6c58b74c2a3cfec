/// Spares hashing a large table again while none of its bytes has changed.
///
/// Linux tells which pages have been written, by whatever thread, library or system call. Where it
/// does not, nothing is remembered. A digest is the same either way.
#pragma once

#include "containers.hpp"

#include <optional>

namespace hpcweave::weaving {

/// A table, or a piece of one, as some code reads it.
struct Subject {
  const Selection* type;
  Address first;
  std::size_t count;

  auto operator<=>(const Subject&) const = default;
};

/// The bytes that a digest was made from.
struct Sources {
  void add(Address first, std::size_t bytes);

  std::vector<std::span<const std::byte>> spans;
  /// False if it depends on anything else too.
  bool are_all = true;
};

namespace memos {

/// Its digest, if that is known to be the same as the last time.
std::optional<std::uint64_t> recall(const Subject& subject);
/// Whether it has stayed the same for long enough that its pages are worth watching.
bool wants_sources(const Subject& subject);
/// After it has been hashed. `sources` is null unless they were wanted.
void note(const Subject& subject, std::uint64_t digest, Sources* sources);

/// Once for each digest. It forgets what has long been unused.
void age();
void forget_all();

} // namespace memos
} // namespace hpcweave::weaving
