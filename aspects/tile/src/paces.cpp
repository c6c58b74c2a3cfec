#include "paces.hpp"

#include <hpcweave/detail/floating_point.hpp>

#include <utility>

namespace hpcweave::tile {

void Paces::note(std::size_t stage, Index cells, Clock::duration time) {
  stages_[stage].cells_noted += cells;
  stages_[stage].time_noted += time;
}

void Paces::update() {
  const hpcweave::detail::OwnArithmetic own;
  const auto pace_of = [](const Stage& stage) { return stage.best > 0 ? stage.best : 1; };
  double slab = 0;
  for (Stage& stage : stages_) {
    const std::chrono::nanoseconds time = std::exchange(stage.time_noted, {});
    if (const Index cells = std::exchange(stage.cells_noted, 0); cells > 0) {
      const double pace = double(time.count() + 1) / double(cells);
      stage.best = stage.best > 0 ? std::min(stage.best, pace) : pace;
    }
    slab += pace_of(stage) * double(stage.cells);
  }
  for (Stage& stage : stages_) stage.parts_of_cell = Index(pace_of(stage) / slab * double(parts));
}

} // namespace hpcweave::tile
