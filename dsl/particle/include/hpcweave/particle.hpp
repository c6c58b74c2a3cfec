/// Particles that move and meet within a cutoff, in two or three dimensions. docs/particle.md is
/// the tutorial.
///
///   Particles<2> discs({{0, 0}, {10, 10}}, {.cutoff = 1.5});
///   Attribute<Vec2> v(discs, "velocity");
///   discs.add_lattice({0, 0}, {5, 5}, 1.0);
///   for_each(discs.pairs(), write(v), [=](Pair<2> pair, Vec2& v) { v += dt / pair.r2 * pair.r; });
///   for_each(discs, write(discs.position()), v, [=](Vec2& x, Vec2 v) { x += dt * v; });
#pragma once

#include <hpcweave/detail/cxx20.hpp>
#include <hpcweave/particle/for_each.hpp>
#include <hpcweave/particle/input.hpp>
#include <hpcweave/particle/output.hpp>
#include <hpcweave/vocabulary.hpp>

namespace hpcweave::particle {
using namespace hpcweave::vocabulary;
} // namespace hpcweave::particle
