#include <hpcweave/particle/detail/warden.hpp>

namespace hpcweave::particle::detail {

Warden::Warden(Engine& engine, const dsl::Piece& piece) : engine_(engine), block_(*piece.block) {
  if (engine.grid.has_pairs()) return;
  for (const dsl::Port& port : piece.ports) {
    if (port.store != &engine.storage.position.store || port.out.origin == nullptr) continue;
    points_ = port.out;
    pen_ = Pen::around(engine.grid, engine.is_scattered() ? engine.env.box() : block_.box);
  }
}

void Warden::tend_each(Slot first, Slot end) {
  const Id* ids = engine_.storage.id.store.current(block_).as<Id>();
  Motion motion;
  in_dimensions(engine_.grid.dimensions(), [&]<int D>() {
    const Pen pen = *pen_;
    Vec<D>* points = points_.as<Vec<D>>();
    for (Slot slot = first; slot < end; ++slot)
      motion.confine(engine_.grid, pen, points[slot], ids[slot]);
  });
  if (!motion.past_half_skin && motion.stray == Motion().stray) return;
  engine_.contribute(motion);
  pen_ = Pen::around(engine_.grid, engine_.env.box());
}

} // namespace hpcweave::particle::detail
