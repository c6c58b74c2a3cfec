#include <hpcweave/particle/detail/engine.hpp>

namespace hpcweave::particle::detail {
namespace {

template <int D>
Motion motion_of(const BucketGrid& grid, std::span<const Vec<D>> points, const Vec<D>* anchors,
                 const Id* ids) {
  Motion motion;
  for (std::size_t i = 0; i < points.size(); ++i) motion.note_move(grid, points[i], anchors[i]);
  // Without walls, a position that is near a finite one is allowed.
  if (!motion.past_half_skin && !grid.has_walls()) return motion;
  for (std::size_t i = 0; i < points.size(); ++i) motion.note_place(grid, points[i], ids[i]);
  return motion;
}

} // namespace

void Engine::initialise(Column& column, std::source_location site) {
  if (size_ == 0) return;
  env.begin(site).writes(column.store);
  env.run([&](const Block& block) { storage.initialise(block, column); });
}

void Engine::add(const Arrivals& arrivals, std::source_location site) {
  check_usable();
  if (arrivals.size() == 0) return;
  if (size_ > 0 && arrivals.least_id() < next_id_) {
    Min<Id> taken;
    env.begin(site).reduces(taken);
    env.run([&](const Block& block) { arrivals.find_taken(block, taken); });
    if (taken.found()) throw Error(place(site), "id ", taken.value(), " is taken already");
  }
  Step& step = env.begin(site);
  for (Column* column : storage.columns) step.writes(column->store);
  // Until pairs have been counted, particles are the best guess at where the work is.
  const bool reweighs = arrivals.size() > size_;
  if (reweighs) env.reweigh();
  env.run([&](const Block& block) {
    const Slot count = arrivals.append_to(block);
    if (reweighs) env.charge(block, count);
  });
  next_id_ = std::max(next_id_, arrivals.greatest_id() + 1);
  storage.sizing.note_change();
  recount(arrivals.size(), site);
}

void Engine::recount(Index change, std::source_location site) {
  size_ += change;
  if (change != 0) sort(site);
}

void Engine::change_box(const Cell& box, std::source_location site) {
  check_usable();
  try {
    grid.change(box);
  } catch (const Error& error) {
    throw Error(place(site), error.what());
  }
}

void Engine::fit_lists(bool by_size, std::source_location site) {
  Sizing& sizing = storage.sizing;
  if (!(by_size ? sizing.serve_checked() : sizing.serve_all())) return;
  grid.scale_skin_to(by_size ? std::min(sizing.typical_cutoff(), grid.cutoff()) : grid.cutoff());
  sort(site);
}

void Engine::sort(std::source_location site) {
  ++sorts_;
  if (grid.has_pairs()) {
    grid.fit();
    migration_.run(site);
  } else {
    relocation_.run(site);
  }
  neighbours.invalidate();
  is_scattered_ = false;
}

void Engine::regroup(std::source_location site) {
  check_usable();
  if (is_scattered_) sort(site);
}

void Engine::check_usable() const {
  if (!failure_.empty()) throw Error("these particles cannot go on after ", failure_);
}

dsl::Declaration Engine::head(std::source_location site) {
  // A cell under the particles is taken to cost as much as one of them.
  if (!grid.has_pairs())
    for (const Block* block : env.owned())
      env.charge(*block, double(storage.count(*block) + block->box.volume()));
  const auto count = [this](const Block& block) { return Index{storage.count(block)}; };
  return {.range = {env, size_, count}, .site = site};
}

void Engine::declare_write(dsl::Declaration& kernel, Column& column) {
  kernel.accesses.push_back(dsl::modifies(column.store));
  if (&column != &storage.position) return;
  check_usable();
  kernel.reductions.push_back(&motion_);
}

dsl::BlockTable Engine::bearings() const {
  if (grid.has_pairs()) return dsl::BlockTable(storage.anchor);
  return {pens_edition_, [this](const Block& block) {
            return dsl::bytes_of(std::vector{Pen::around(grid, block.box)});
          }};
}

void Engine::inspect(const dsl::Piece& piece) {
  if (!grid.has_pairs()) return;
  const auto moved = std::ranges::find_if(piece.ports, [&](const dsl::Port& port) {
    return port.store == &storage.position.store && port.out.origin != nullptr;
  });
  if (moved == piece.ports.end()) return;
  const Id* ids = storage.id.store.current(*piece.block).as<Id>();
  const auto inspect_as = [&]<int D>(const Vec<D>* anchors) {
    const std::span points(moved->out.as<const Vec<D>>(), piece.box.volume());
    motion_.contribute(motion_of(grid, points, anchors, ids));
  };
  const Window anchors = storage.anchor.current(*piece.block);
  if (grid.dimensions() == 2)
    inspect_as(anchors.as<Vec2>());
  else
    inspect_as(anchors.as<Vec3>());
}

void Engine::settle(const dsl::Declaration& kernel) {
  if (const Column* radii = storage.sizing.checked())
    for (const dsl::Access& access : kernel.accesses)
      if (access.store == &radii->store && access.is_written()) storage.sizing.note_change();
  if (std::ranges::count(kernel.reductions, &motion_) == 0) return;
  const Motion& motion = motion_.result();
  ++steps_;
  if (motion.stray != Motion().stray) {
    abandon(error_at(kernel.site, "at step ", steps_, ", particle ", motion.stray, " ",
                     grid.objection(motion.stray_point.data()))
                .what());
    throw Error(failure_);
  }
  is_scattered_ |= motion.past_half_skin;
  if (is_scattered_ && grid.has_pairs()) sort(kernel.site);
}

} // namespace hpcweave::particle::detail
