#include "stencils.hpp"

#include "open_sides.hpp"
#include "trial.hpp"

#include <hpcweave/detail/exceptions.hpp>
#include <hpcweave/dsl/lattice.hpp>

#include <unordered_map>

namespace hpcweave::dsl {

Stencils& Stencils::of(const AnyKernel& kernel) {
  using ByType = std::unordered_map<const SweepType*, Stencils>;
  auto& known = kernel.declared.range.env->attached<ByType>();
  return known.try_emplace(&kernel.type, kernel).first->second;
}

Stencils::Stencils(const AnyKernel& kernel)
    : env_(*kernel.declared.range.env), footprint_(Footprint::of(kernel)) {}

void Stencils::prepare(const AnyKernel& kernel, Launcher::Loop loop, bool warm_up) {
  kernel_ = &kernel;
  loop_ = loop;
  // A dry run cannot know what an ordered kernel would have written, so that learns as it misses.
  if (!kernel.declared.is_ordered()) footprint_.find(kernel);
  if (!strategy_ || !strategy_->suits(kernel.declared, footprint_))
    strategy_.emplace(kernel.declared, footprint_);
  prepare_halos();

  const Strategy& strategy = *strategy_;
  may_throw_ = footprint_.survey.may_throw || kernel.declared.may_throw || strategy.may_search ||
               strategy.is_near_open_side || (strategy.side_may_throw && !is_by_hand());
  // Keeping the old values for a failure would cost more than a second buffer.
  is_rolling_ = !warm_up && !is_elsewhere() && strategy.pays_to_roll &&
                !(may_throw_ && hpcweave::detail::program_may_catch());

  // After a piece is given up, a second attempt must not send values that the first has replaced.
  // The threads of an ordered kernel compute parts of each other's blocks.
  const bool shares_rings =
      kernel.declared.is_ordered() && !is_elsewhere() && std::ranges::any_of(needs_, &Need::ring);
  if (shares_rings || (is_by_hand() && (is_rolling_ || strategy.side_may_throw)))
    fill_rings_beforehand(Sources::all);
  else if (is_rolling_)
    fill_rings_beforehand(Sources::local);
}

void Stencils::prepare_halos() {
  needs_.assign(accesses().size(), {});
  for (std::size_t i = 0; i < needs_.size(); ++i) {
    const Access& access = accesses()[i];
    if (access.field && access.map) {
      needs_[i].image = &access.field->ghosts().image(env_, kernel_->declared.range.box,
                                                      *access.map, footprint_.reach[i] & ring_bits);
      needs_[i].image->prepare();
    } else if (const std::optional<Ring::Shape>& shape = strategy_->fields[i].ring) {
      Ring* ring = &access.field->ghosts().ring(*shape);
      ring->prepare();
      if (is_elsewhere() || ring->filled_version != access.store->version() ||
          access.field->any_rule(&SideRule::varies))
        needs_[i].ring = ring;
    }
  }
}

// It is a step of its own, after which no block needs the buffer of another on its task.
void Stencils::fill_rings_beforehand(Sources which) {
  Step& step = env_.begin(kernel_->declared.site);
  bool side_may_throw = false;
  for (std::size_t i = 0; i < needs_.size() && which == Sources::all; ++i) {
    if (!needs_[i].ring) continue;
    step.reads(*accesses()[i].store, needs_[i].ring->plan());
    side_may_throw |= accesses()[i].field->any_rule(&SideRule::may_throw);
  }
  if (!side_may_throw) step.cannot_throw();
  env_.run<true>([&](const Block& block) {
    for (const Need& need : needs_)
      if (need.ring) need.ring->fill(block, which);
  });
  if (which == Sources::all)
    for (Need& need : needs_) need.ring = nullptr;
}

void Stencils::declare(Step& step) {
  if (!footprint_.proved) {
    step.may_miss();
    step.add_notes(accesses().size());
  }
  declare_reads(step);
  for (std::size_t i = 0; i < accesses().size(); ++i) {
    const Access& access = accesses()[i];
    if (!access.field) continue;
    Store& store = *access.store;
    needs_[i].version = store.version();
    if (!access.is_written()) continue;
    if (strategy_->fields[i].is_edited && !is_by_hand())
      step.edits(store);
    else if (strategy_->fields[i].around == 0)
      step.writes(store);
    else if (is_rolling_)
      step.replaces(store);
    else
      step.rewrites(store);
  }
}

void Stencils::declare_reads(Step& step) const {
  for (std::size_t i = 0; i < accesses().size(); ++i) {
    const Access& access = accesses()[i];
    if (!access.field || access.is_written()) continue;
    if (needs_[i].ring) step.reads(*access.store, needs_[i].ring->plan());
    if (needs_[i].image) step.reads(*access.store, needs_[i].image->plan());
    if (footprint_.may_search(i) && !access.looks_behind()) step.reads(*access.store);
  }
}

Supply Stencils::supply(std::size_t access) const {
  Supply supply{.reach = footprint_.reach[access], .is_proved = footprint_.proved};
  if (strategy_->is_near_open_side) supply.held = readable(accesses()[access]);
  const Need& need = needs_[access];
  if (const Halo* halo = need.ring ? static_cast<Halo*>(need.ring) : need.image) {
    supply.plan = &halo->plan();
    supply.patches = halo->patches();
  }
  return supply;
}

void Stencils::end(bool committed) {
  // Blocks may have changed owner in `refresh`, which keeps what is known of the kernel.
  if (!footprint_.proved) footprint_.learn(env_);

  const Box& range = kernel_->declared.range.box;
  const bool is_on_every_block = !(env_.block(0).box & range).empty() &&
                                 !(env_.block(env_.block_count() - 1).box & range).empty();
  if (!committed || is_elsewhere() || !is_on_every_block) return;
  for (const Need& need : needs_)
    if (need.ring) need.ring->filled_version = need.version;
}

// A ring that is left half filled would spoil others that share its cells.
void Stencils::fill_rings(const Piece& piece) const {
  if (piece.box.empty() && !is_rolling_) return;
  for (const Need& need : needs_)
    if (need.ring) need.ring->fill(*piece.block, is_rolling_ ? Sources::remote : Sources::all);
}

bool Stencils::open(Piece& piece) const {
  for (std::size_t i = 0; i < accesses().size(); ++i) {
    if (needs_[i].image) piece.ports[i].in = needs_[i].image->gather(*piece.block, i);
    piece.ports[i].valid = footprint_.reach[i] | (can_search_in(i) ? far_reach : 0);
  }
  piece.traversal = strategy_->traversal;
  if (strategy_->is_near_open_side && !sweeps_in_parts() &&
      !check_open_sides(*kernel_, footprint_, piece,
                        [&](const Piece& trial) { return close(trial); }))
    return false;
  piece.is_covered = is_covered(piece);
  return true;
}

// What is edited has lost its old values. A search there counts as a miss, so that the next attempt
// knows of it before anything is committed.
bool Stencils::can_search_in(std::size_t access) const {
  for (std::size_t i = 0; i < accesses().size(); ++i)
    if (accesses()[i].store == accesses()[access].store && strategy_->fields[i].is_edited)
      return false;
  return true;
}

bool Stencils::sweeps_in_parts() const {
  return strategy_->is_near_open_side && footprint_.survey.can_check &&
         kernel_->declared.is_ordered();
}

void Stencils::sweep(Piece& piece) const {
  if (sweeps_in_parts())
    sweep_between_open_sides(*kernel_, footprint_, piece);
  else
    kernel_->compute(piece);
}

// Where all cells read alike, the first speaks for the others.
bool Stencils::is_covered(const Piece& piece) const {
  if (std::ranges::any_of(footprint_.reach, [](Reach reach) { return (reach & far_reach) != 0; }))
    return false;
  if (footprint_.proved || !footprint_.survey.is_uniform) return footprint_.proved;
  std::vector<Port> ports(piece.ports.begin(), piece.ports.end());
  Address first = piece.box.lo;
  for (int axis = 0; axis < 3; ++axis)
    if (goes_backwards(kernel_->declared, axis)) first[axis] = piece.box.hi[axis] - 1;
  return trial(*kernel_, piece, Box::cell(first), ports) &&
         std::ranges::none_of(ports, [](const Port& port) {
           return (port.touched & ~(port.valid & ring_bits)) != 0;
         });
}

bool Stencils::close(const Piece& piece) const {
  Step& step = *piece.step;
  for (std::size_t i = 0; i < piece.ports.size(); ++i) {
    const Port& port = piece.ports[i];
    if (!footprint_.proved) step.note(i, port.touched);
    if ((port.touched & ~port.valid) != 0) step.miss();
  }
  return is_by_hand() || !step.missed();
}

} // namespace hpcweave::dsl
