// A program that makes an Env gets our maths functions. Aspects link the rest of Env, but not this
// file, so that they cannot change which functions a program has.
#include "registry.hpp"

#include <hpcweave/maths.hpp>

namespace hpcweave {

Env::Env(const Cuts& cuts, Loop loop) : Partition(cuts), loop_(loop) {
  detail::registry().push_back(this);
}

} // namespace hpcweave
