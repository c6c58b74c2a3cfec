#include "ghosts.hpp"

#include <hpcweave/dsl/lattice.hpp>

namespace hpcweave::dsl {
namespace {

using Kind = SideRule::Kind;

/// `function` at whatever time the lattice has when it is called. Empty if `function` is.
BoxFunction at_time_of(const Lattice& lattice, const SideFunction& function) {
  if (!function) return {};
  return
      [&lattice, function](const Box& box, Window values) { function(box, values, lattice.time); };
}

} // namespace

Range::Range(Lattice& lattice, const Box& box) : Range(lattice.env, box) {
  this->lattice = &lattice;
}

const char* side_name(int side) {
  return std::array{"left", "right", "bottom", "top", "back", "front"}[side];
}

void refuse_in_kernel() {
  if (hpcweave::detail::Alone::is_in_kernel())
    throw Error(
        "a kernel uses a field or grid directly; give the field to for_each as an argument");
}

LatticeField::LatticeField(std::shared_ptr<Lattice> lattice, std::string name, ElementFormat format,
                           Address faces, Index page_size)
    : lattice_(std::move(lattice)), faces_(faces),
      store_(lattice_->env, std::move(name), format, Layout::dense, page_size),
      ghosts_(std::make_unique<Ghosts>(store_)) {
  store_.set_domain({{}, lattice_->cells + faces});
}

LatticeField::~LatticeField() = default;

void LatticeField::set_rules(const RuleChanges& rules) {
  std::array<SideRule, 6> next = rules_;
  bool same_blocks = true;
  for (int side = 0; side < 6; ++side) {
    if (!rules[side]) continue;
    same_blocks = same_blocks && rules[side]->kind == next[side].kind &&
                  bool(rules[side]->function) == bool(next[side].function);
    next[side] = *rules[side];
  }

  Box domain{{}, lattice_->cells + faces_};
  for (int axis = 0; axis < 3; ++axis) {
    const bool wraps = next[2 * axis].kind == Kind::periodic;
    if (wraps != (next[2 * axis + 1].kind == Kind::periodic))
      throw Error("field '", store_.name(), "' must be periodic on both its ", side_name(2 * axis),
                  " and ", side_name(2 * axis + 1), " sides, or on neither");
    if (wraps) domain.hi[axis] = lattice_->cells[axis];
  }
  if (!store_.domain().contains(domain))
    throw Error("field '", store_.name(),
                "' is staggered on a periodic axis, which it cannot "
                "leave: it has no values for the last face");

  rules_ = std::move(next);
  if (domain != store_.domain()) store_.set_domain(domain);
  ghosts_->revise(same_blocks);
  install_rules();
}

void LatticeField::install_rules() {
  const Box& domain = store_.domain();
  Box held = Box::everything();
  for (int axis = 0; axis < 3; ++axis) {
    if (rules_[2 * axis].kind == Kind::none) held.lo[axis] = domain.lo[axis];
    if (rules_[2 * axis + 1].kind == Kind::none) held.hi[axis] = domain.hi[axis];
  }

  Boundary& boundary = store_.boundary();
  boundary.clear();
  for (const bool periodic_turn : {true, false})
    for (int side = 0; side < 6; ++side) {
      const SideRule& rule = rules_[side];
      if (rule.kind == Kind::none || (rule.kind == Kind::periodic) != periodic_turn) continue;
      const int axis = side / 2;
      const bool high = side % 2 == 1;
      Box beyond = held;
      (high ? beyond.lo[axis] : beyond.hi[axis]) = high ? domain.hi[axis] : 0;

      sides_[boundary.blocks().size()] = side;
      if (rule.kind == Kind::values)
        boundary.add_arithmetic(beyond, at_time_of(*lattice_, rule.function));
      else
        boundary.add_reference(beyond, mapping(side), at_time_of(*lattice_, rule.function));
    }
}

Mapping LatticeField::mapping(int side) const {
  const int axis = side / 2;
  const bool high = side % 2 == 1;
  const Index cells = lattice_->cells[axis];
  Mapping image;
  if (rules_[side].kind == Kind::periodic) {
    image.shift[axis] = high ? -cells : cells;
  } else {
    image.direction[axis] = -1;
    image.shift[axis] = (high ? 2 * cells : 0) - (1 - faces_[axis]);
  }
  return image;
}

IndexMap LatticeField::shortened(IndexMap map) const {
  map.check();
  for (int axis = 0; axis < 3; ++axis)
    if (rules_[2 * axis].kind == Kind::periodic)
      map.plus[axis] %= lattice_->cells[axis] * map.over[axis];
  return map;
}

bool LatticeField::any_rule(bool SideRule::* property) const {
  return std::ranges::any_of(rules_, property);
}

} // namespace hpcweave::dsl
