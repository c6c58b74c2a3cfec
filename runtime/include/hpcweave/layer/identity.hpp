/// Tells Stores apart, alike on every task and in every run.
#pragma once

#include <hpcweave/dsl/interim.hpp>

namespace hpcweave {

/// A hash of its name, and of how many Stores before it have that name too. Transient ones
/// do not count, as another run may have others.
inline std::uint64_t identity_of(const detail::StoreMemory& store) {
  std::uint64_t hash = 0;
  const auto add = [&](unsigned char part) { hash = (hash + part + 1) * 0x9e3779b97f4a7c15; };
  for (const char letter : store.name()) add(letter);
  if (dsl::is_transient(store)) return hash;
  for (const Env* env : Env::all())
    for (const Store* other : env->stores()) {
      if (other == &store) return hash;
      if (other->name() == store.name() && !dsl::is_transient(*other)) add(0);
    }
  return hash;
}

} // namespace hpcweave
