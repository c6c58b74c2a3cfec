/// The one door from the serial code into the simulation.
///
/// Every rank, and every replay of a run, must hand the runtime the same values. Aspects that run
/// the serial code more than once compare digests of those values to see that it does.
#pragma once

#include <hpcweave/detail/join_point.hpp>

#include <cstdint>
#include <source_location>

namespace hpcweave::detail {

/// Comes before the runtime acts on values that the serial code at `file` and `line` has given it.
/// `digest` covers values alone, never addresses or padding. Neither it nor the sequence of these
/// calls depends on the layout, the compiler, its flags or the other aspects. `file` is a literal.
HPCWEAVE_JOIN_POINT inline void hand_over(std::uint64_t /*digest*/, const char* /*file*/,
                                          unsigned /*line*/) {}

/// Follows the `hand_over` of a kernel that is to run `count` times. A resumed run may be given
/// more steps than the saved one, so the count enters only the next digest.
HPCWEAVE_JOIN_POINT inline void announce_steps(std::int64_t /*count*/, const char* /*file*/,
                                               unsigned /*line*/) {}

/// Zero, unless an aspect wants digests. Then it covers all of `values` or, of those that are
/// callables, what they read. An earlier digest may be among them.
template <class... Values>
HPCWEAVE_JOIN_POINT std::uint64_t digest_of(const Values&... /*values*/) {
  return 0;
}

/// What a DSL calls with the values that its caller at `site` gave it.
template <class... Values> void receive(std::source_location site, const Values&... values) {
  hand_over(detail::digest_of(values...), site.file_name(), site.line());
}

} // namespace hpcweave::detail
