/// What refers to particles by their ids, and so must learn of those that are removed: a new
/// particle may be given the same id.
#pragma once

#include <hpcweave/particle/detail/engine.hpp>

namespace hpcweave::particle::detail {

class Referrer {
public:
  explicit Referrer(Engine& engine);
  Referrer(const Referrer&) = delete;
  virtual ~Referrer();

  Engine& engine() const { return *engine_; }

  static bool any_in(Engine& engine);
  /// Collective. Removes the `count` particles whose ids have been complemented, and tells every
  /// Referrer of them.
  static void remove_marked(Engine& engine, Index count, std::source_location site);

private:
  /// Collective. `ids` are in order.
  virtual void forget(std::span<const Id> ids, std::source_location site) = 0;

  std::shared_ptr<Engine> engine_;
};

} // namespace hpcweave::particle::detail
