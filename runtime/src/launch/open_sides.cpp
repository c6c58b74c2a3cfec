#include "open_sides.hpp"

#include "trial.hpp"

#include <hpcweave/dsl/lattice.hpp>

#include <set>
#include <utility>

namespace hpcweave::dsl {
namespace {

/// How far `box` stays inside `domain` on `side`; negative if it sticks out.
Index clearance(const Box& box, const Box& domain, int side) {
  const int axis = side / 2;
  return side % 2 == 0 ? box.lo[axis] - domain.lo[axis] : domain.hi[axis] - box.hi[axis];
}

bool is_open(const Access& access, int side) {
  return !access.field || access.field->rule(side).kind == SideRule::Kind::none;
}

/// Whether the field holds nothing far beyond `side`: it is open, or mirrors an open one.
bool is_bounded(const Access& access, int side) {
  return is_open(access, side) ||
         (access.field->rule(side).kind == SideRule::Kind::mirror && is_open(access, side ^ 1));
}

/// The addresses that the field holds, on its bounded sides.
Box held_by(const Access& access) {
  const Box& domain = access.store->domain();
  Box held = domain;
  for (int side = 0; side < 6; ++side)
    if (!is_open(access, side) && is_bounded(access, side)) {
      const Box image = access.field->mapping(side)(domain);
      held = {lower(held.lo, image.lo), upper(held.hi, image.hi)};
    }
  return held;
}

/// The cells of `box` whose own value, or whose image, lies `depth` cells inside that bounded side.
Box layer_of(const Box& box, const Access& access, int side, Index depth) {
  const int axis = side / 2;
  const Box held = held_by(access);
  Box layer = image_of(access, box);
  layer.lo[axis] = side % 2 == 0 ? held.lo[axis] + depth : held.hi[axis] - 1 - depth;
  layer.hi[axis] = layer.lo[axis] + 1;
  return box & (access.map ? access.map->preimage(layer) : layer);
}

/// How far the cells of a range, or their images, may stick out of the field on `side`.
Index room_beyond(const Access& access, int side) {
  // Each period, or pair of mirror images, is followed by itself.
  constexpr Index most_widths = 1000;
  const Box& domain = access.store->domain();
  if (access.is_written()) return 0;
  if (is_bounded(access, side)) return clearance(domain, held_by(access), side);
  if (access.field->rule(side).kind == SideRule::Kind::values) return Box::everything().hi.x;
  return most_widths * domain.shape()[side / 2];
}

/// Trials of the cells at one depth from one side of one port's field.
class SideTrial {
public:
  SideTrial(const AnyKernel& kernel, const Survey& survey, const Piece& piece, std::size_t port,
            int side, Index depth)
      : kernel_(kernel), survey_(survey), piece_(piece), port_(port), side_(side), depth_(depth) {}

  /// How far towards the side the kernel reads from the cells of `part`.
  Index distance_read(const Box& part) {
    ports_.assign(piece_.ports.begin(), piece_.ports.end());
    if (!survey_.can_check) return distance_on(side_, survey_.possible[port_]);
    ports_[port_].valid &= ~side_reach(side_, widest_ring) | side_reach(side_, depth_);
    trial(kernel_, piece_, part, ports_);
    ports_[port_].valid = piece_.ports[port_].valid;
    return distance_on(side_, ports_[port_].touched);
  }
  /// The last trial's.
  Piece piece(const Box& part) { return {part, ports_, piece_.block, piece_.step}; }

  /// Throws if the kernel reads beyond the side from `cell`.
  void check(Address cell) {
    const Index distance = distance_read(Box::cell(cell));
    if (distance <= depth_ || piece_.step->missed()) return;
    const Access& access = kernel_.declared.accesses[port_];
    Address read = image_of(access, Box::cell(cell)).lo;
    read[side_ / 2] += side_ % 2 == 0 ? -distance : distance;
    throw error_at(kernel_.declared.site, "no block holds the address ", read, " of field '",
                   access.store->name(), "', which the kernel reads from ", cell,
                   "; give the field a condition on its ",
                   side_name(is_open(access, side_) ? side_ : side_ ^ 1), " side");
  }

private:
  const AnyKernel& kernel_;
  const Survey& survey_;
  const Piece& piece_;
  std::size_t port_;
  int side_;
  Index depth_;
  std::vector<Port> ports_;
};

/// Cuts `box` around each layer of cells that could read beyond a bounded side. The parts come in
/// an order that the kernel's lines allow.
std::vector<Box> parts_by_clearance(const Declaration& declared, const Footprint& footprint,
                                    const Box& box) {
  std::vector<Box> parts{box};
  for (int axis = 0; axis < 3; ++axis) {
    std::set<Index> cuts{box.lo[axis], box.hi[axis]};
    for (std::size_t port = 0; port < declared.accesses.size(); ++port)
      for (const int side : {2 * axis, 2 * axis + 1}) {
        const Access& access = declared.accesses[port];
        if (!is_bounded(access, side)) continue;
        for (Index depth = 0; depth < distance_on(side, footprint.reach[port]); ++depth)
          if (const Box layer = layer_of(box, access, side, depth); !layer.empty())
            cuts.insert({layer.lo[axis], layer.hi[axis]});
      }
    for (Box part : std::exchange(parts, {}))
      for (auto cut = cuts.begin(); std::next(cut) != cuts.end(); ++cut) {
        part.lo[axis] = *cut;
        part.hi[axis] = *std::next(cut);
        parts.push_back(part);
      }
  }
  if (goes_backwards(declared, 0) || goes_backwards(declared, 1) || goes_backwards(declared, 2))
    std::ranges::reverse(parts);
  return parts;
}

/// `valid` without what lies beyond a bounded side for some cell of `box`.
Reach within_sides(Reach valid, const Access& access, const Box& box) {
  for (int side = 0; side < 6; ++side) {
    if (distance_on(side, valid) == 0 || !is_bounded(access, side)) continue;
    const Index room = clearance(image_of(access, box), held_by(access), side);
    valid &= ~side_reach(side, widest_ring) | side_reach(side, std::min(room, widest_ring));
  }
  return valid;
}

} // namespace

void check_range(const Declaration& declared) {
  const Range& range = declared.range;
  const auto refuse = [&](const char* cells, const Box& box, const std::string& what,
                          const Box& domain) {
    throw error_at(declared.site, cells, box.lo, " to ", box.hi - ones, " goes beyond ", what,
                   ", which spans ", domain.lo, " to ", domain.hi - ones);
  };
  for (const Access& access : declared.accesses) {
    const Box& domain = access.store->domain();
    if (!access.field || access.pattern || (!access.map && domain.contains(range.box))) continue;
    if (access.map) access.map->check();
    const Box cells = image_of(access, range.box);
    for (int side = 0; side < 6 && !cells.empty(); ++side)
      if (-clearance(cells, domain, side) > room_beyond(access, side))
        refuse(access.map ? "the range's image " : "the range ", cells,
               "field '" + access.store->name() + "'", domain);
  }
  if (!range.env->box().contains(range.box))
    refuse("the range ", range.box, range.lattice ? "the grid" : "its Env", range.env->box());
}

Box readable(const Access& access) {
  const Box held = held_by(access);
  Box all = Box::everything();
  for (int axis = 0; axis < 3; ++axis) {
    if (is_bounded(access, 2 * axis)) all.lo[axis] = held.lo[axis];
    if (is_bounded(access, 2 * axis + 1)) all.hi[axis] = held.hi[axis];
  }
  return all;
}

bool is_near_open_side(const Declaration& declared, const Footprint& footprint) {
  for (std::size_t i = 0; i < declared.accesses.size(); ++i) {
    const Access& access = declared.accesses[i];
    if (footprint.reach[i] == 0) continue;
    const Box cells = image_of(access, declared.range.box);
    for (int side = 0; side < 6; ++side)
      if (const Index distance = distance_on(side, footprint.reach[i]); distance > 0)
        if (is_bounded(access, side) && clearance(cells, held_by(access), side) < distance)
          return true;
  }
  return false;
}

// Whether a kernel reads there may depend on the cell, as in `cell.i > 0 ? u(-1) : 0`, so the
// layers near each such side get a trial.
bool check_open_sides(const AnyKernel& kernel, const Footprint& footprint, const Piece& piece,
                      const std::function<bool(const Piece&)>& close) {
  for (std::size_t port = 0; port < piece.ports.size(); ++port)
    for (int side = 0; side < 6; ++side) {
      const Access& access = kernel.declared.accesses[port];
      if (!is_bounded(access, side)) continue;
      for (Index depth = 0; depth < distance_on(side, footprint.reach[port]); ++depth) {
        const Box layer = layer_of(piece.box, access, side, depth);
        SideTrial trial(kernel, footprint.survey, piece, port, side, depth);
        if (layer.empty() || trial.distance_read(layer) <= depth) continue;
        if (!close(trial.piece(layer))) return false;
        for_each_address(layer, [&](Address cell) { trial.check(cell); });
      }
    }
  return true;
}

void sweep_between_open_sides(const AnyKernel& kernel, const Footprint& footprint, Piece& piece) {
  for (const Box& box : parts_by_clearance(kernel.declared, footprint, piece.box)) {
    std::vector<Port> ports(piece.ports.begin(), piece.ports.end());
    Piece part = piece;
    part.box = box;
    part.ports = ports;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const Access& access = kernel.declared.accesses[i];
      const Address offset = image_of(access, box).lo - image_of(access, piece.box).lo;
      ports[i].in = ports[i].in.from(offset);
      ports[i].out = ports[i].out.from(offset);
      ports[i].valid = within_sides(ports[i].valid, access, box);
      part.is_covered &= ports[i].valid == piece.ports[i].valid;
    }
    kernel.compute(part);
    for (std::size_t i = 0; i < ports.size(); ++i) piece.ports[i].touched |= ports[i].touched;
  }
}

} // namespace hpcweave::dsl
