/// Collective operations for the code between kernels. Unwoven, there is one task.
#pragma once

#include <hpcweave/detail/alone.hpp>
#include <hpcweave/detail/join_point.hpp>
#include <hpcweave/detail/sendable.hpp>
#include <hpcweave/dsl/collect.hpp>
#include <hpcweave/error.hpp>
#include <hpcweave/reduction.hpp>

#include <functional>

namespace hpcweave {

/// Runs `effect`, such as writing a file, on the lead task alone. It must make no collective call.
/// If it throws, every task throws, the others a copy of the exception.
HPCWEAVE_JOIN_POINT inline void once(const std::function<void()>& effect) {
  const detail::Alone alone("once");
  effect();
}

/// Finishes a reduction to which each task has contributed outside a kernel. For aspects: a
/// checkpoint does not replay it.
HPCWEAVE_JOIN_POINT inline void combine(Reduction& reduction) { reduction.finish(); }

/// `once` and `combine` for an aspect's compiled code, which must be handed their woven forms.
struct Collectives {
  void (*once)(const std::function<void()>& effect);
  void (*combine)(Reduction& reduction);

  /// Runs `effect` once, and gives every task its result.
  template <class Effect, class Result = std::remove_cvref_t<std::invoke_result_t<Effect&>>>
  Result from_lead(Effect&& effect) const {
    std::optional<Result> result;
    Collect<std::byte> sent;
    once([&] {
      Bytes bytes;
      ByteWriter writer(bytes);
      detail::send(writer, result.emplace(effect()));
      sent.add(0, bytes);
    });
    combine(sent);
    if (result) return std::move(*result);
    const Bytes bytes = sent.value();
    ByteReader reader(bytes);
    return detail::receive<Result>(reader);
  }
};

namespace detail::with_result {

/// `once` for an effect that returns a value, which every task then gets: numbers and plain
/// structs, and strings, containers, tuples and optionals of those. It has a namespace of its own
/// so that advice on `hpcweave::once` meets only the function above.
template <class Effect, class Result = std::remove_cvref_t<std::invoke_result_t<Effect&>>>
  requires(is_sendable<Result>())
Result once(Effect&& effect) {
  return Collectives{hpcweave::once, combine}.from_lead(effect);
}

} // namespace detail::with_result

using detail::with_result::once;

/// For aspects: whether the program is being replayed up to a checkpoint, which can end in any
/// `refresh`. Until then a layer must run each step by itself, at once, and learn nothing from it.
HPCWEAVE_JOIN_POINT inline bool is_replaying() { return false; }

} // namespace hpcweave
