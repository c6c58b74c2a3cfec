#include "trial.hpp"

namespace hpcweave::dsl {

bool trial(const AnyKernel& kernel, const Piece& whole, const Box& part, std::span<Port> ports) {
  std::vector<Chunk> scratch;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const Access& access = kernel.declared.accesses[i];
    Port& port = ports[i];
    port.in = port.in.from(image_of(access, part).lo - image_of(access, whole.box).lo);
    if (!access.is_written()) continue;
    const std::size_t row = part.shape().x * port.store->element_size();
    port.out = {scratch.emplace_back(allocate(row, Contents::any, "a dry run")).data(), {}};
  }
  Piece piece{part, ports, whole.block, whole.step, true};
  try {
    kernel.compute(piece);
  } catch (...) {
    return false; // The real sweep will throw again, in its turn.
  }
  return true;
}

} // namespace hpcweave::dsl
