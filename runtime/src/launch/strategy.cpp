#include "strategy.hpp"

#include "open_sides.hpp"

#include <hpcweave/dsl/lattice.hpp>

namespace hpcweave::dsl {
namespace {

std::uint64_t edition_of(const Access& access) {
  return access.field ? access.field->ghosts().edition() : 0;
}

Reach reach_around(const Declaration& declared, const Footprint& footprint,
                   const LatticeField& field) {
  Reach reach = 0;
  for (std::size_t i = 0; i < declared.accesses.size(); ++i)
    if (const Access& access = declared.accesses[i]; access.field == &field && !access.map)
      reach |= footprint.reach[i];
  return reach;
}

/// Null if the field's own cells are all that the range reads.
Ring* ring_for(const Range& range, LatticeField& field, Reach reach) {
  const Box& domain = field.store().domain();
  if (reach == 0 && domain.contains(range.box)) return nullptr;
  return &field.ghosts().ring({reach, upper(domain.hi, range.box.hi), range.lattice->least_block});
}

Traversal choose_traversal(const Declaration& declared, const Footprint& footprint) {
  // More planes than a processor's own prefetchers can follow.
  const bool is_deep = std::ranges::any_of(footprint.reach, [](Reach reach) {
    return distance_on(4, reach) + distance_on(5, reach) > 4;
  });
  const bool is_large = std::ranges::any_of(
      declared.accesses, [](const Access& access) { return access.store->outgrows_cache(); });
  Traversal traversal;
  // Strips keep such planes in cache. A reduction needs one order whatever the reach, and so does
  // the first exception.
  constexpr Index cache_per_row = 64 << 10;
  if (is_deep && declared.reductions.empty() && !footprint.survey.may_throw)
    traversal.strip = std::max<Index>(4, hpcweave::detail::cache_sizes().second / cache_per_row);
  // Prefetches that come all at once stall. The more work a cell has, the shorter a run can be.
  if (is_deep)
    traversal.run = 64;
  else if (is_large && declared.range.lattice->dimensions > 1)
    traversal.run = declared.reductions.empty() ? 128 : 64;
  return traversal;
}

} // namespace

Strategy::Strategy(const Declaration& declared, const Footprint& footprint)
    : fields(declared.accesses.size()),
      is_near_open_side(dsl::is_near_open_side(declared, footprint)),
      traversal(choose_traversal(declared, footprint)), range_(declared.range.box),
      least_block_(declared.range.lattice->least_block), accesses_(declared.accesses),
      has_reductions_(!declared.reductions.empty()), reach_(footprint.reach) {
  std::ranges::transform(accesses_, std::back_inserter(editions_), edition_of);

  for (std::size_t i = 0; i < accesses_.size(); ++i) {
    const Access& access = accesses_[i];
    if (!access.field) continue;
    const Reach around = fields[i].around = reach_around(declared, footprint, *access.field);
    if (access.is_written()) {
      pays_to_roll |= around != 0 && access.store->outgrows_cache();
      continue;
    }
    may_search |= footprint.may_search(i);
    Ring* ring = access.map ? nullptr : ring_for(declared.range, *access.field, around & ring_bits);
    if (ring && std::ranges::count(fields, ring, &Field::ring) == 0) fields[i].ring = ring;
    if (ring || access.map) side_may_throw |= access.field->any_rule(&SideRule::may_throw);
  }

  // What is searched for or gathered, in the buffers of other blocks, must stay there until the
  // step ends.
  const auto gathers = [](const Access& access) { return access.pattern || access.map; };
  if (may_search || std::ranges::any_of(accesses_, gathers)) pays_to_roll = false;
}

bool Strategy::suits(const Declaration& declared, const Footprint& footprint) const {
  return declared.range.box == range_ && declared.range.lattice->least_block == least_block_ &&
         declared.accesses == accesses_ &&
         std::ranges::equal(declared.accesses, editions_, {}, edition_of) &&
         declared.reductions.empty() != has_reductions_ && footprint.reach == reach_;
}

} // namespace hpcweave::dsl
