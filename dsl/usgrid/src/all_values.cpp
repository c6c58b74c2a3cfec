#include <hpcweave/usgrid/detail/all_values.hpp>

namespace hpcweave::usgrid::detail {

void AllValues::add(const Block& block) {
  const ByteView placed(store_.current(block).origin, block.box.volume() * store_.element_size());
  if (is_alone())
    place(placed, set_.numbers(block));
  else
    append(block.id, placed);
}

void AllValues::place(ByteView placed, std::span<const Id> numbers) const {
  const std::size_t size = store_.element_size();
  for (std::size_t i = 0; i < numbers.size(); ++i)
    std::memcpy(&values_[numbers[i] * size], &placed[i * size], size);
}

Bytes AllValues::save() const {
  if (!is_alone()) return Collection::save();
  const std::size_t size = store_.element_size();
  Bytes placed;
  placed.reserve(values_.size());
  for (const Block* block : set_.env().owned())
    for (const Id number : set_.numbers(*block))
      ByteWriter(placed).raw(values_.subspan(number * size, size));
  return placed;
}

void AllValues::load(ByteView placed) {
  if (placed.size() != values_.size())
    throw Error("the checkpoint is from another problem: it has other values for '", store_.name(),
                "'");
  if (!is_alone()) return Collection::load(placed);
  for (const Block* block : set_.env().owned())
    place(placed.subspan(block->box.lo.x * store_.element_size()), set_.numbers(*block));
}

} // namespace hpcweave::usgrid::detail
