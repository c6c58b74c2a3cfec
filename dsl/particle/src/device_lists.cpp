#include "device_lists.hpp"

namespace hpcweave::particle::detail {

// The lists are built again if one has outgrown its room, as all do the first time.
void DeviceLists::build(std::span<const Surroundings> blocks, std::vector<dsl::Gathering> anchors,
                        std::vector<dsl::Gathering> radii) {
  const BucketGrid& grid = storage_.grid;
  const std::vector<Index> counts = storage_.counts();
  // These are gathered in place, so they outlast the next call.
  Column* const column = storage_.sizing.radii();
  const auto sizes = column ? device_.gather<double>(column->store, std::move(radii))
                            : std::vector<DeviceArray<double>>(blocks.size());
  const auto points = device_.gather<double>(storage_.anchor, std::move(anchors));
  std::vector<Place> places(blocks.size());
  std::vector<SlotRange> buckets;
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    if (counts[block] == 0) continue;
    constexpr Index unit = ListLayout::header_words;
    const Surroundings& around = blocks[block];
    places[block] = {.points = points[block],
                     .radii = sizes[block],
                     .lists = {},
                     .layout = {(counts[block] + unit - 1) / unit * unit},
                     .inner = storage_.env.owned()[block]->box.shape(),
                     .first_bucket = std::ssize(buckets),
                     .first_wall = around.first_wall};
    buckets.insert(buckets.end(), around.buckets.buckets.begin(), around.buckets.buckets.end());
  }
  buckets_.hold(buckets);

  const auto fits = [](const ListNeighbours::Tally& tally, const ListLayout& layout) {
    return tally.longest <= layout.longest;
  };
  tallied_.resize(blocks.size());
  do {
    lay_out(places);
    list_({places_.hold(places), buckets_.array(), tallies_.zeros(blocks.size()), grid.ring(),
           grid.dimensions(), grid.cutoff(), grid.skin()},
          counts);
    tallied_ = tallies_.values();
  } while (!std::ranges::equal(tallied_, layouts_, fits));
}

void DeviceLists::lay_out(std::span<Place> places) {
  layouts_.clear();
  Index words = 0;
  for (std::size_t block = 0; block < places.size(); ++block) {
    places[block].layout.longest = Index{tallied_[block].longest} * 9 / 8 + 8;
    words += layouts_.emplace_back(places[block].layout).words();
  }
  addresses_.clear();
  DeviceArray<Slot> next = lists_.reserve(words);
  for (Place& place : places) {
    place.lists = std::exchange(next, next + place.layout.words());
    addresses_.push_back(place.lists.address);
  }
}

void DeviceLists::fetch(std::size_t block, Slot count, Surroundings& around) const {
  const ListLayout& layout = layouts_[block];
  std::vector<Slot> words(layout.words());
  device_.download(std::as_writable_bytes(std::span(words)), addresses_[block]);
  around.list.assign(std::span(words).subspan(ListLayout::count_of(0), count),
                     &words[layout.neighbour_of(0, 0)], layout.pitch, around.nobody);
}

} // namespace hpcweave::particle::detail
