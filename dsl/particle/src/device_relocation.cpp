#include "device_relocation.hpp"

#include <numeric>

namespace hpcweave::particle::detail {

void DeviceRelocation::find_leavers() {
  const int dimensions = storage_.grid.dimensions();
  const std::vector<Index> sizes = storage_.counts();
  const auto ids = device_.current<Id>(storage_.id.store);
  const auto positions = device_.current<double>(storage_.position.store);
  DeviceArray<Slot> slots = slots_.reserve(std::reduce(sizes.begin(), sizes.end()));
  std::vector<FindLeavers::Origin> origins;
  for (std::size_t block = 0; block < sizes.size(); slots = slots + sizes[block++])
    origins.push_back({ids[block], positions[block], slots,
                       Pen::tight(storage_.grid, storage_.env.owned()[block]->box)});
  routines_.find_leavers({origins_.hold(origins), counts_.zeros(sizes.size()), dimensions}, sizes);

  const std::vector<Slot> found = counts_.values();
  const std::vector<Index> counts(found.begin(), found.end());
  firsts_ = {0};
  std::inclusive_scan(counts.begin(), counts.end(), std::back_inserter(firsts_));
  routines_.describe_leavers({origins_.array(), device_firsts_.hold(firsts_),
                              device_leavers_.reserve(firsts_.back()), dimensions},
                             counts);
  leavers_ = device_leavers_.values();
}

std::span<const Leaver> DeviceRelocation::leavers(const Block& block) {
  const std::size_t index = storage_.env.index_of(block);
  const std::span own(leavers_.begin() + firsts_[index], leavers_.begin() + firsts_[index + 1]);
  std::ranges::sort(own, {}, &Leaver::slot);
  return own;
}

void DeviceRelocation::arrive(const Plan& plan, std::span<const Turnover> turnovers) {
  std::vector<Index> kept, counts, placed;
  std::vector<Slot> all_places;
  std::vector<dsl::Gathering> gatherings;
  for (const Turnover& turnover : turnovers) {
    kept.push_back(turnover.kept);
    counts.push_back(turnover.count);
    placed.push_back(std::ssize(turnover.places));
    gatherings.push_back({&plan, placed.back()});
    all_places.insert(all_places.end(), turnover.places.begin(), turnover.places.end());
  }
  slots_.hold(all_places);

  for (Column* column : storage_.columns) {
    const auto gathered = device_.gather<std::byte>(column->store, gatherings);
    const auto old = device_.current<std::byte>(column->store);
    const auto values = device_.resize<std::byte>(column->store, counts);
    std::vector<PlaceValues::Run> staying, arriving;
    DeviceArray<Slot> places = slots_.array();
    for (std::size_t block = 0; block < counts.size(); places = places + placed[block++]) {
      staying.push_back({old[block], values[block], {}});
      arriving.push_back({gathered[block], values[block], places});
    }
    routines_.place_values({runs_.hold(staying), Index(column->size())}, kept);
    routines_.place_values({runs_.hold(arriving), Index(column->size())}, placed);
  }
}

} // namespace hpcweave::particle::detail
