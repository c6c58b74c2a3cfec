/// The Envs that exist, in order of construction.
#pragma once

#include <hpcweave/env.hpp>

namespace hpcweave::detail {

inline std::vector<Env*>& registry() {
  static auto* const envs = new std::vector<Env*>; // never destroyed, as an Env may be global
  return *envs;
}

} // namespace hpcweave::detail
