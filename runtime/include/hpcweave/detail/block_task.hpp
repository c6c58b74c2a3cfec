/// A kernel's work on one block, without its type.
#pragma once

#include <hpcweave/block.hpp>
#include <hpcweave/parallel_safe.hpp>

namespace hpcweave::detail {

/// Has the safety check treat a call of `callable` as the body of a loop over blocks.
template <class Callable, class Argument> struct InKernel {
  const Callable& callable;

  HPCWEAVE_RUNS_IN_KERNELS void operator()(Argument& argument) const { callable(argument); }

  static void call(const void* callable, Argument& argument) {
    InKernel{*static_cast<const Callable*>(callable)}(argument);
  }
};

/// Refers to a `body`, which must outlive it.
class BlockTask {
public:
  template <class Body>
  explicit BlockTask(const Body& body) : body_(&body), call_(InKernel<Body, const Block>::call) {}

  HPCWEAVE_PARALLEL_SAFE void operator()(const Block& block) const;

private:
  const void* body_;
  void (*call_)(const void* body, const Block& block);
};

} // namespace hpcweave::detail
