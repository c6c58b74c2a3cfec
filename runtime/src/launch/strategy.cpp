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

/// A face, a slice or a patch: so small a part of its grid that whole rings and second buffers
/// would cost more than its cells.
bool is_small(const Range& range) {
  return 4 * range.size <= Box{{}, range.lattice->cells}.volume();
}

/// Whether each cell of `range` finds what it reads among the elements of its own block.
bool stays_within_blocks(const Box& range, const Store& store, Reach reach) {
  const Box read = grown(range, reach);
  if (range.empty()) return true;
  if (!store.domain().contains(read)) return false;
  const Box& first = store.env().find(read.lo)->box;
  for (int axis = 0; axis < 3; ++axis)
    if (read.shape()[axis] != range.shape()[axis] && read.hi[axis] > first.hi[axis]) return false;
  return true;
}

/// Nothing if each block's own cells are all that the range reads there.
std::optional<Ring::Shape> ring_for(const Range& range, const Store& store, Reach reach) {
  const Box& domain = store.domain();
  if (reach == 0 && domain.contains(range.box)) return std::nullopt;
  Ring::Shape shape{reach, upper(domain.hi, range.box.hi), range.lattice->least_block};
  if (!is_small(range)) return shape;
  if (stays_within_blocks(range.box, store, reach)) return std::nullopt;
  shape.range = range.box;
  return shape;
}

/// Whether no cell of the range can read another in `field`, as on a face that reads inwards.
bool reads_only_across(const Declaration& declared, const Footprint& footprint,
                       const LatticeField& field, Reach around) {
  const auto is_mapped = [&](const Access& access) { return access.field == &field && access.map; };
  if (!footprint.proved || (around & far_reach) ||
      std::ranges::any_of(declared.accesses, is_mapped))
    return false;
  for (int side = 0; side < 6; ++side)
    if (distance_on(side, around) > 0 && declared.range.box.shape()[side / 2] != 1) return false;
  return true;
}

/// Prefetches that come all at once stall, so the more a cell touches, the shorter a run must be.
/// Zero if it would be too short for a vector loop.
Index cells_between_prefetches(const Declaration& declared) {
  Index bytes = 0;
  for (const Access& access : declared.accesses) bytes += Index(access.store->element_size());
  return bytes <= 24 ? 64 : bytes <= 192 ? 32 : 0;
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
  if (is_deep || (is_large && declared.range.lattice->dimensions > 1))
    traversal.run = cells_between_prefetches(declared);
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
      fields[i].is_edited =
          declared.is_ordered() ||
          (around != 0 && reads_only_across(declared, footprint, *access.field, around));
      pays_to_roll |= around != 0 && !fields[i].is_edited && !is_small(declared.range) &&
                      access.store->outgrows_cache();
      continue;
    }
    may_search |= footprint.may_search(i);
    const auto reads_alike = [&](const Access& other) {
      return other.field == access.field && !other.map && !other.is_written();
    };
    if (!access.map && std::ranges::none_of(std::span(accesses_).first(i), reads_alike))
      fields[i].ring = ring_for(declared.range, *access.store, around & ring_bits);
    if (fields[i].ring || access.map || access.looks_behind())
      side_may_throw |= access.field->any_rule(&SideRule::may_throw);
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
