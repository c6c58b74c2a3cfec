/// For each particle, the others that are a few bonds away. It is worked out from the bonds when a
/// pair kernel first asks, and again when they have changed.
#pragma once

#include <hpcweave/particle/detail/topology.hpp>

namespace hpcweave::particle::detail {

struct Relative {
  Id id;
  Index bonds; ///< along the shortest path
};

class Relatives {
public:
  static constexpr int most_bonds = 3;

  Relatives(Topology<2>& bonds, std::source_location site);

  /// Collective. Afterwards each block holds its particles' relatives up to at least `depth` bonds.
  void update(int depth, std::source_location site);

  Store& claims() { return baggage_.column().store; }
  Store& lists() { return lists_; }
  /// The particles' ids, but negative for wall particles, which would pass for particle 0.
  Store& names() { return names_.store; }

private:
  void start(std::source_location site);
  /// Adds to each list those of the particle's bonded neighbours.
  void extend(bool is_last, std::source_location site);

  Topology<2>& bonds_;
  Baggage baggage_;
  Column names_;
  Store lists_;
  int depth_ = 0;
  Index changes_ = -1; ///< of the bonds, when the lists were made
};

} // namespace hpcweave::particle::detail
