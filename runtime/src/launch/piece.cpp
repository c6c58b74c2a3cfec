#include <hpcweave/dsl/piece.hpp>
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

} // namespace hpcweave::dsl
