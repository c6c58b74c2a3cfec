#include "buffers.hpp"

#include <hpcweave/dsl/pattern.hpp>
#include <hpcweave/store.hpp>

namespace hpcweave::dsl {

void Piece::read_beyond(std::size_t port, Address cell, Address offset, void* value) const {
  if (way_out) std::longjmp(*way_out, 1);
  Store& store = *ports[port].store;
  if (reach_of(offset.x, offset.y, offset.z) == far_reach)
    store.read(*step, *block, cell + offset, value);
  else
    store.read_once(*step, *block, cell + offset, value);
}

Window Pattern::buffer(const Read& read, Index count) {
  return buffer_of_port(read.port, {count, 1, 1}, read.store.element_size());
}

} // namespace hpcweave::dsl
