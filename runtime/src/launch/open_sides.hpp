/// Keeps a kernel from reading beyond a side that has no rule, where a field holds nothing.
#pragma once

#include <hpcweave/layer/footprint.hpp>

namespace hpcweave::dsl {

/// Throws if the range itself goes beyond its Env, a field that it writes, or such a side.
void check_range(const Declaration& declared);
/// The addresses that the access's field holds, with those beyond its sides.
Box readable(const Access& access);
/// Whether some cell of the range is near enough to such a side to read beyond it.
bool is_near_open_side(const Declaration& declared, const Footprint& footprint);
/// Throws if a cell of `piece` does. `close(trial)` reports what a trial has read beyond its rings,
/// and is false if the step has missed; so then is this.
bool check_open_sides(const AnyKernel& kernel, const Footprint& footprint, const Piece& piece,
                      const std::function<bool(const Piece&)>& close);
/// Needs no trials, and so suits an ordered kernel. Sweeps `piece` in parts, of which those near
/// such a side check their reads, and throw for one beyond it.
void sweep_between_open_sides(const AnyKernel& kernel, const Footprint& footprint, Piece& piece);

} // namespace hpcweave::dsl
