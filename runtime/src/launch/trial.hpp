/// Sweeps whose results are thrown away, to see what a kernel reads.
#pragma once

#include <hpcweave/layer/any_kernel.hpp>

namespace hpcweave::dsl {

/// Where `access` reads for the cells of `box`.
inline Box image_of(const Access& access, const Box& box) {
  return access.map ? (*access.map)(box) : box;
}

/// Sweeps `part` of `whole` with `ports`, which start as its own. False if the kernel throws.
bool trial(const AnyKernel& kernel, const Piece& whole, const Box& part, std::span<Port> ports);

} // namespace hpcweave::dsl
