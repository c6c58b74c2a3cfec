#include <hpcweave/plan.hpp>
#include <hpcweave/store.hpp>

namespace hpcweave {

Step& Plan::start_building() {
  invalidate();
  routes_.reset(sources_, readers_.owned().size());
  Step& step = readers_.begin();
  step.built_ = this;
  return step;
}

void Plan::set(const Block& block, std::vector<Transfer> transfers) {
  routes_.set(readers_.index_of(block), std::move(transfers));
}

void Plan::finish_building() {
  reader_epoch_ = readers_.epoch();
  source_epoch_ = sources_.epoch();
}

void Plan::gather(const Block& block, const Store& store, Window to, Sources which) const {
  std::span<std::byte* const> arrived;
  if (which != Sources::local) arrived = readers_.step().imports().arrived(routes_, store);
  routes_.gather(readers_.index_of(block), store, arrived, to, which);
}

std::vector<Window> Plan::sources(const Block& block, const Store& store) const {
  return routes_.sources(readers_.index_of(block), store,
                         readers_.step().imports().arrived(routes_, store));
}

} // namespace hpcweave
