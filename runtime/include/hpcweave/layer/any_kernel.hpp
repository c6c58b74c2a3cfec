/// A kernel without the type of its sweep, so that compiled code can run it.
#pragma once

#include <hpcweave/detail/hand_over.hpp>
#include <hpcweave/dsl/kernel.hpp>
#include <hpcweave/dsl/may_throw.hpp>

namespace hpcweave::dsl {

/// There is one for each type of sweep, so its address tells kernels apart.
struct SweepType {
  void (*compute)(const void* sweep, Piece& piece);
  Survey (*survey)();
  std::uint64_t (*digest)(const void* sweep);

  template <class Sweep> static const SweepType& of() {
    static constexpr SweepType type{hpcweave::detail::InKernel<Sweep, Piece>::call,
                                    survey_of<Sweep>, digest_of<Sweep>};
    return type;
  }

private:
  template <class Sweep> static Survey survey_of() {
    if constexpr (requires { Sweep::survey(); })
      return Sweep::survey();
    else
      return {may_throw<Sweep, Piece&>()};
  }
  template <class Sweep> static std::uint64_t digest_of(const void* opaque) {
    const Sweep& sweep = *static_cast<const Sweep*>(opaque);
    if constexpr (requires { sweep.digest(); })
      return sweep.digest();
    else
      return hpcweave::detail::digest_of(sweep);
  }
};

/// Refers to a declaration and a sweep, which must outlive it.
struct AnyKernel {
  template <class Sweep>
  explicit AnyKernel(const Kernel<Sweep>& kernel)
      : AnyKernel(kernel, &kernel.sweep, SweepType::of<Sweep>()) {}
  AnyKernel(const Declaration& declared, const void* sweep, const SweepType& type)
      : declared(declared), sweep(sweep), type(type) {}

  void compute(Piece& piece) const { type.compute(sweep, piece); }
  /// What `launch` does where no aspect takes over.
  void run(Index steps) const;

  const Declaration& declared;
  const void* sweep;
  const SweepType& type;
};

} // namespace hpcweave::dsl
