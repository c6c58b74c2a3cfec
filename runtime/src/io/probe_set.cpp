#include <hpcweave/detail/probe_set.hpp>

namespace hpcweave::detail {

void Samples::load(ByteView result) { bytes_.assign(result.begin(), result.end()); }

void Samples::merge(std::byte* into, const std::byte* from) const {
  for (std::size_t i = 0, size = bytes_.size(); i < size; ++i) into[i] |= from[i];
}

ProbeSet::ProbeSet(const Env& env, std::vector<Address> addresses)
    : addresses_(std::move(addresses)) {
  for (std::size_t i = 0; i < addresses_.size(); ++i)
    if (env.box().contains(addresses_[i]))
      by_block_.push_back({env.find(addresses_[i], &env.block(0))->id, i});
  std::ranges::stable_sort(by_block_, {}, &Probe::block);
}

void ProbeSet::copy_from(const Store& store, const Block& block, Samples& samples) const {
  const Window values = store.current(block);
  const std::size_t size = store.element_size();
  for (const Probe& probe : std::ranges::equal_range(by_block_, block.id, {}, &Probe::block))
    if (const Address at = addresses_[probe.number]; store.domain().contains(at))
      read_element(values.from(at - block.box.lo), &samples.bytes_[probe.number * size], size);
}

} // namespace hpcweave::detail
