/// Support for profile.ah; docs/profile.md has its settings and explains its figures.
#pragma once

#include <hpcweave/env.hpp>
#include <hpcweave/layer/counters.hpp>
#include <hpcweave/tasks.hpp>

namespace hpcweave::profile {

/// Reads the settings, and has the report made when the program exits.
void start(const Collectives& tasks);

void begin_attempt();
/// After `refresh`. A step that is only replayed is not counted.
void end_attempt(Env& env, bool committed, bool replayed);

/// Lives while its thread computes blocks.
class Computing {
public:
  Computing();
  Computing(const Computing&) = delete;
  ~Computing();

private:
  double started_;
  Lookups lookups_before_ = lookups;
};

} // namespace hpcweave::profile
