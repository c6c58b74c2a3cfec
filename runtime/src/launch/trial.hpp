/// Sweeps whose results are thrown away, to see what a kernel reads.
#pragma once

#include <hpcweave/layer/any_kernel.hpp>

namespace hpcweave::dsl {

/// Where `access` reads for the cells of `box`.
inline Box image_of(const Access& access, const Box& box) {
  return access.map ? (*access.map)(box) : box;
}

/// Whether an ordered kernel goes down that axis.
inline bool goes_backwards(const Declaration& declared, int axis) {
  return std::ranges::any_of(declared.accesses,
                             [&](const Access& access) { return access.behind[axis] > 0; });
}

/// Sweeps `part` of `whole` with `ports`, which start as its own. False if the kernel throws.
/// In an ordered kernel, only the first cell of a line would see true values.
bool trial(const AnyKernel& kernel, const Piece& whole, const Box& part, std::span<Port> ports);

} // namespace hpcweave::dsl
