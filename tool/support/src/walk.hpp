/// Follows a value's layout, and all that its pointers lead to, and hashes what the code reads.
/// Only one thread may do so at a time.
#pragma once

#include "containers.hpp"

namespace hpcweave::weaving {

/// Whether the digests of large tables are kept. That is done by a reader's types, and so is only
/// for a reader that lasts.
enum class Memos : bool { none, kept };

std::uint64_t digest_alone(const Reader& reader, const Selection& type, Address object,
                           Memos memos);
/// Of the reader's own type, and of the variables that its code reads.
std::uint64_t digest_with_variables(const Reader& reader, Address object);

/// Gives up unless the variables that `initialiser` reads have the values that they first had.
void settle(const Reader& initialiser, Memos memos);

} // namespace hpcweave::weaving
