/// How long each stage of a chain takes for a cell. The longer, the more copying it can hide.
#pragma once

#include <hpcweave/geometry.hpp>

#include <chrono>

namespace hpcweave::tile {

class Paces {
public:
  using Clock = std::chrono::steady_clock;

  /// Shares are counted in parts, of which a slab has this many.
  static constexpr Index parts = Index{1} << 32;

  /// For the next stage, which has that many cells in a slab.
  void add_stage(Index cells) { stages_.push_back({cells}); }
  void note(std::size_t stage, Index cells, Clock::duration time);
  /// Takes in what has been noted. Until then, all stages count as equally fast.
  void update();
  Index share(std::size_t stage, Index cells) const { return stages_[stage].parts_of_cell * cells; }

private:
  struct Stage {
    Index cells;
    Index cells_noted = 0, parts_of_cell = 0;
    Clock::duration time_noted{};
    double best = 0; ///< nanoseconds for a cell
  };
  std::vector<Stage> stages_;
};

} // namespace hpcweave::tile
