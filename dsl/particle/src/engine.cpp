#include <hpcweave/particle/detail/engine.hpp>

namespace hpcweave::particle::detail {
namespace {

template <int D>
Motion inspect(const BucketGrid& grid, std::span<const Vec<D>> points, const Vec<D>* anchors,
               const Id* ids) {
  const double limit = 0.25 * grid.skin() * grid.skin();
  Motion motion;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec<D> moved = points[i] - anchors[i];
    motion.past_half_skin |= !(dot(moved, moved) <= limit);
  }
  // Without walls, a position that is near a finite one is allowed.
  if (!motion.past_half_skin && !grid.has_walls()) return motion;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (grid.allows({points[i].components, D}) || ids[i] > motion.stray) continue;
    motion.stray = ids[i];
    std::ranges::copy(points[i].components, motion.stray_point.begin());
  }
  return motion;
}

} // namespace

void Engine::count_step(const Motion& motion, std::source_location site) {
  ++steps_;
  if (motion.stray == Motion().stray) return;
  abandon(Error(place(site), "at step ", steps_, ", particle ", motion.stray, " ",
                grid.objection(motion.stray_point.data()))
              .what());
  throw Error(failure_);
}

void Engine::check_usable() const {
  if (!failure_.empty()) throw Error("these particles cannot go on after ", failure_);
}

Call::Call(Engine& engine, bool pairs, std::source_location site)
    : engine_(engine), step_(engine.env.begin(site)), pairs_(pairs) {
  step_.computes(engine.size());
  if (pairs) reads(engine.storage.position);
}

void Call::reads(Column& column) {
  engine_.storage.check_owns(column, step_.site());
  if (!pairs_) return;
  engine_.neighbours.declare(step_, column.store);
  calls_on_walls_ |= bool(column.on_walls);
}

void Call::writes(Column& column) {
  engine_.storage.check_owns(column, step_.site());
  step_.writes(column.store);
  if (&column != &engine_.storage.position) return;
  engine_.check_usable();
  moves_ = true;
  step_.reduces(motion_);
}

const void* Call::Access::read(const Column& column) {
  if (!call_.pairs_) return column.store.current(block_).origin;
  for (const auto& [gathered, values] : gathered_)
    if (gathered == &column) return values.get();
  const Neighbours& neighbours = call_.engine_.neighbours;
  auto values = std::make_unique_for_overwrite<std::byte[]>((neighbours.around(block_).nobody + 1) *
                                                            column.size());
  neighbours.gather(block_, column, values.get());
  return gathered_.emplace_back(&column, std::move(values)).second.get();
}

void* Call::Access::write(Column& column) {
  const Window values = column.store.modify(block_);
  if (&column == &column.storage.position) new_points_ = values.as<double>();
  return values.origin;
}

void Call::Access::finish() {
  if (new_points_ == nullptr) return;
  const Storage& storage = call_.engine_.storage;
  const auto inspect_as = [&]<int D>(const Vec<D>* anchors) {
    const std::span points(reinterpret_cast<const Vec<D>*>(new_points_), storage.count(block_));
    call_.motion_.contribute(inspect(storage.grid, points, anchors, ids()));
  };
  const Window anchors = storage.anchor.current(block_);
  if (storage.grid.dimensions() == 2)
    inspect_as(anchors.as<Vec2>());
  else
    inspect_as(anchors.as<Vec3>());
}

} // namespace hpcweave::particle::detail
