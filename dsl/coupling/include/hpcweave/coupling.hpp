/// Particles on a structured grid, as in particle-in-cell methods. It brings in all the names of
/// both DSLs. docs/coupling.md is the tutorial.
///
///   Particles<2> electrons(over(grid));
///   for_each(electrons, write(electrons.position()), write(v), interpolate(e), deposit(rho),
///            [=](Vec2& x, Vec2& v, Vec2 e, double& rho) {
///              v -= dt * e;
///              x += dt * v;
///              rho -= charge;
///            });
#pragma once

#include <hpcweave/coupling/deposit.hpp>
#include <hpcweave/coupling/interpolate.hpp>
#include <hpcweave/coupling/over.hpp>
#include <hpcweave/particle.hpp>
#include <hpcweave/sgrid.hpp>

namespace hpcweave::coupling {
using namespace hpcweave::particle;
using namespace hpcweave::sgrid;
} // namespace hpcweave::coupling
