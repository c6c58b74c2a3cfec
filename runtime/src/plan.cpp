#include <hpcweave/plan.hpp>

namespace hpcweave {

Step& Plan::start_building() {
  invalidate();
  routes_.reset(sources_, readers_.owned().size());
  Step& step = readers_.begin();
  step.built_ = this;
  return step;
}

void Plan::set(const Block& block, std::vector<Transfer> transfers) {
  routes_.set(block.id - readers_.owned().front()->id, std::move(transfers));
}

void Plan::finish_building() {
  reader_epoch_ = readers_.epoch();
  source_epoch_ = sources_.epoch();
}

void Plan::gather(const Block& block, const Store& store, Window to, Sources which) const {
  std::span<std::byte* const> arrived;
  if (which != Sources::local) arrived = readers_.step().exchange().arrived(routes_, store);
  routes_.gather(block.id - readers_.owned().front()->id, store, arrived, to, which);
}

std::vector<Window> Plan::sources(const Block& block, const Store& store) const {
  return routes_.sources(block.id - readers_.owned().front()->id, store,
                         readers_.step().exchange().arrived(routes_, store));
}

} // namespace hpcweave
