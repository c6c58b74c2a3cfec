/// Collective operations for the code between kernels. Unwoven, there is one task.
#pragma once

#include <hpcweave/detail/alone.hpp>
#include <hpcweave/detail/join_point.hpp>
#include <hpcweave/error.hpp>
#include <hpcweave/reduction.hpp>

#include <functional>

namespace hpcweave {

/// Runs `effect`, such as writing a file, on the lead task alone. It must make no collective call.
/// If it throws, every task throws, the others an Error with the same message.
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
};

/// For aspects: whether the program is being replayed up to a checkpoint, which can end in any
/// `refresh`. Until then a layer must run each step by itself, at once, and learn nothing from it.
HPCWEAVE_JOIN_POINT inline bool is_replaying() { return false; }

} // namespace hpcweave
