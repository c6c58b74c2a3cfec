#include "stencils.hpp"

#include "open_sides.hpp"
#include "trial.hpp"

#include <hpcweave/detail/exceptions.hpp>
#include <hpcweave/dsl/lattice.hpp>

namespace hpcweave::dsl {

Stencils::Stencils(const AnyKernel& kernel, Launcher::Loop loop)
    : kernel_(kernel), accesses_(kernel.declared.accesses), env_(*kernel.declared.range.env),
      is_by_hand_(loop == Launcher::Loop::by_hand),
      is_elsewhere_(loop == Launcher::Loop::elsewhere), footprint_(Footprint::of(kernel)) {}

// An exception leaves some rings half filled.
Stencils::~Stencils() {
  if (!is_under_way_) return;
  for (const Access& access : accesses_)
    if (access.field) access.field->ghosts().forget_fills();
}

void Stencils::prepare(bool warm_up) {
  footprint_.find(kernel_);
  prepare_halos();
  is_under_way_ = true;

  bool may_search = false, side_may_throw = false;
  for (std::size_t i = 0; i < accesses_.size(); ++i) {
    if (!accesses_[i].field || accesses_[i].is_written()) continue;
    may_search |= footprint_.may_search(i);
    if (needs_[i].ring || needs_[i].image)
      side_may_throw |= accesses_[i].field->any_rule(&SideRule::may_throw);
  }
  is_near_open_side_ = is_near_open_side(kernel_.declared, footprint_);
  may_throw_ = footprint_.survey.may_throw || kernel_.declared.may_throw || may_search ||
               is_near_open_side_ || (side_may_throw && !is_by_hand_);
  // Keeping the old values for a failure would cost more than a second buffer.
  is_rolling_ = !warm_up && !is_elsewhere_ && !may_search && pays_to_roll() &&
                !(may_throw_ && hpcweave::detail::program_may_catch());

  // After a piece is given up, a second attempt must not send values that the first has replaced.
  if (is_by_hand_ && (is_rolling_ || side_may_throw))
    fill_rings_beforehand(Sources::all);
  else if (is_rolling_)
    fill_rings_beforehand(Sources::local);
  traversal_ = choose_traversal();
}

Reach Stencils::reach_in(const LatticeField& field) const {
  Reach reach = 0;
  for (std::size_t i = 0; i < accesses_.size(); ++i)
    if (accesses_[i].field == &field && !accesses_[i].map) reach |= footprint_.reach[i];
  return reach;
}

void Stencils::prepare_halos() {
  const Range& range = kernel_.declared.range;
  needs_.assign(accesses_.size(), {});
  for (std::size_t i = 0; i < accesses_.size(); ++i) {
    const Access& access = accesses_[i];
    if (!access.field || access.is_written()) continue;
    Ghosts& ghosts = access.field->ghosts();
    if (access.map) {
      needs_[i].image =
          &ghosts.image(env_, range.box, *access.map, footprint_.reach[i] & ring_bits);
      needs_[i].image->prepare();
      continue;
    }
    const Box& domain = access.store->domain();
    const Reach reach = reach_in(*access.field) & ring_bits;
    if (reach == 0 && domain.contains(range.box)) continue;
    Ring& ring = ghosts.ring({reach, upper(domain.hi, range.box.hi), range.lattice->least_block});
    ring.prepare();
    const bool is_filled = !is_elsewhere_ && ring.filled_version == access.store->version() &&
                           !access.field->any_rule(&SideRule::varies);
    if (!is_filled && std::ranges::count(needs_, &ring, &Need::ring) == 0) needs_[i].ring = &ring;
  }
}

// What is gathered, from the buffers of other blocks, must stay there until the step ends.
bool Stencils::pays_to_roll() const {
  const auto gathers = [](const Access& access) { return access.pattern || access.map; };
  const auto is_rewritten = [&](const Access& access) {
    return access.field && access.is_written() && access.store->outgrows_cache() &&
           reach_in(*access.field) != 0;
  };
  return std::ranges::any_of(accesses_, is_rewritten) && std::ranges::none_of(accesses_, gathers);
}

// It is a step of its own, after which no block needs the buffer of another on its task.
void Stencils::fill_rings_beforehand(Sources which) {
  Step& step = env_.begin(kernel_.declared.site);
  bool side_may_throw = false;
  for (std::size_t i = 0; i < needs_.size() && which == Sources::all; ++i) {
    if (!needs_[i].ring) continue;
    step.reads(*accesses_[i].store, needs_[i].ring->plan());
    side_may_throw |= accesses_[i].field->any_rule(&SideRule::may_throw);
  }
  if (!side_may_throw) step.cannot_throw();
  env_.run<true>([&](const Block& block) {
    for (const Need& need : needs_)
      if (need.ring) need.ring->fill(block, which);
  });
  if (which == Sources::all)
    for (Need& need : needs_) need.ring = nullptr;
}

Traversal Stencils::choose_traversal() const {
  // More planes than a processor's own prefetchers can follow.
  const bool is_deep = std::ranges::any_of(footprint_.reach, [](Reach reach) {
    return distance_on(4, reach) + distance_on(5, reach) > 4;
  });
  const bool is_large = std::ranges::any_of(
      accesses_, [](const Access& access) { return access.store->outgrows_cache(); });
  Traversal traversal;
  // Strips keep such planes in cache. A reduction needs one order whatever the reach, and so does
  // the first exception.
  constexpr Index cache_per_row = 64 << 10;
  if (is_deep && kernel_.declared.reductions.empty() && !footprint_.survey.may_throw)
    traversal.strip = std::max<Index>(4, hpcweave::detail::cache_sizes().second / cache_per_row);
  // Prefetches that come all at once stall.
  traversal.run = is_deep                                                      ? 64
                  : is_large && kernel_.declared.range.lattice->dimensions > 1 ? 128
                                                                               : 0;
  return traversal;
}

void Stencils::declare(Step& step) {
  if (!footprint_.proved) {
    step.may_miss();
    step.add_notes(accesses_.size());
  }
  for (std::size_t i = 0; i < accesses_.size(); ++i) {
    const Access& access = accesses_[i];
    if (!access.field) continue;
    Store& store = *access.store;
    needs_[i].version = store.version();
    if (!access.is_written()) {
      if (needs_[i].ring) step.reads(store, needs_[i].ring->plan());
      if (needs_[i].image) step.reads(store, needs_[i].image->plan());
      if (footprint_.may_search(i)) step.reads(store);
    } else if (reach_in(*access.field) == 0) {
      step.writes(store);
    } else if (is_rolling_) {
      step.replaces(store);
    } else {
      step.rewrites(store);
    }
  }
}

Supply Stencils::supply(std::size_t access) const {
  Supply supply{.reach = footprint_.reach[access], .is_proved = footprint_.proved};
  if (is_near_open_side_) supply.held = readable(accesses_[access]);
  const Need& need = needs_[access];
  if (const Halo* halo = need.ring ? static_cast<Halo*>(need.ring) : need.image) {
    supply.plan = &halo->plan();
    supply.patches = halo->patches();
  }
  return supply;
}

void Stencils::end(bool committed) {
  is_under_way_ = false;
  // Blocks may have changed owner in `refresh`, which keeps what is known of the kernel.
  if (!footprint_.proved) footprint_.learn(env_);

  const Box& range = kernel_.declared.range.box;
  const bool is_on_every_block = !(env_.block(0).box & range).empty() &&
                                 !(env_.block(env_.block_count() - 1).box & range).empty();
  if (!committed || is_elsewhere_ || !is_on_every_block) return;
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
  for (std::size_t i = 0; i < accesses_.size(); ++i) {
    if (needs_[i].image) piece.ports[i].in = needs_[i].image->gather(*piece.block, i);
    piece.ports[i].valid = footprint_.reach[i] | far_reach;
  }
  piece.traversal = traversal_;
  if (is_near_open_side_ && !check_open_sides(kernel_, footprint_, piece,
                                              [&](const Piece& trial) { return close(trial); }))
    return false;
  piece.is_covered = is_covered(piece);
  return true;
}

// Where all cells read alike, the first speaks for the others.
bool Stencils::is_covered(const Piece& piece) const {
  if (std::ranges::any_of(footprint_.reach, [](Reach reach) { return (reach & far_reach) != 0; }))
    return false;
  if (footprint_.proved || !footprint_.survey.is_uniform) return footprint_.proved;
  std::vector<Port> ports(piece.ports.begin(), piece.ports.end());
  return trial(kernel_, piece, Box::cell(piece.box.lo), ports) &&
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
  return is_by_hand_ || !step.missed();
}

} // namespace hpcweave::dsl
