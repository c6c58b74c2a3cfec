#include "tuner.hpp"

#include <algorithm>

namespace hpcweave::tile {

std::size_t Tuner::choose(std::span<const Offer> offers, std::size_t first) {
  if (ways_.empty()) {
    ways_.resize(offers.size());
    chosen_ = first;
  }
  if (has_challenger_ || pace() == untimed) return chosen_;
  for (std::size_t way = 0; way < ways_.size(); ++way) {
    if (way == chosen_ || !is_due(ways_[way], offers[way])) continue;
    ways_[way].price *= 2;
    has_challenger_ = true;
    timings_due_ = timings_in_trial;
    return chosen_ = way;
  }
  return chosen_;
}

bool Tuner::is_due(const Way& other, const Offer& offer) const {
  if (offer.work == 0) return false;
  if (other.pace == untimed && offer.is_likely) return true;
  // A disturbance may have doubled its time, though more likely it has added a little.
  const double hope = other.pace == untimed ? offer.hope : std::max(other.pace / 2, 0.9 * pace());
  return (pace() - hope) * other.work_since_trial > other.price * offer.work * pace();
}

void Tuner::record(double work, std::optional<double> seconds) {
  for (Way& way : ways_) way.work_since_trial += work;
  Way& chosen = ways_[chosen_];
  chosen.work_since_trial = 0;
  if (!seconds) return;
  chosen.pace = std::min(chosen.pace, *seconds / work);
  if (--timings_due_ > 0) return;
  has_challenger_ = false;
  chosen_ = std::ranges::min_element(ways_, {}, &Way::pace) - ways_.begin();
}

} // namespace hpcweave::tile
