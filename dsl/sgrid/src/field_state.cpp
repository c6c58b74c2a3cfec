#include <hpcweave/sgrid/detail/field_state.hpp>

namespace hpcweave::sgrid::detail {

using Kind = SideRule::Kind;

const char* side_name(int side) {
  return std::array{"left", "right", "bottom", "top", "back", "front"}[side];
}

BoxFunction at_time_of(const GridState& grid, const SideFunction& function) {
  if (!function) return {};
  return [&grid, function](const Box& box, Window values) { function(box, values, grid.time); };
}

Box Ring::span() const {
  return grown({{}, upper(store_.env().block_shape(), shape_.least_block)}, shape_.reach);
}

std::vector<Transfer> Ring::resolve_ring(const Block& block) {
  const Box base{block.box.lo,
                 upper(lower(block.box.hi, shape_.end), block.box.lo + shape_.least_block)};
  std::vector<Box> pieces;
  if (shape_.reach & diagonal_reach) {
    pieces = grown(base, shape_.reach).without(store_.elements(block));
  } else {
    pieces = base.without(store_.elements(block));
    for (int side = 0; side < 6; ++side)
      for (const Box& slab :
           grown(base, shape_.reach & side_reach(side, widest_ring)).without(base))
        pieces.push_back(slab);
  }

  std::vector<Transfer> transfers;
  Patches& patches = patches_[block.id - store_.env().owned().front()->id];
  for (const Box& piece : pieces) resolve(store_, piece, block.box.lo, transfers, patches);
  return transfers;
}

void Ring::fill(const Block& block, Sources which) const {
  const Window window = store_.current(block);
  plan_.gather(block, store_, window, which);
  if (which == Sources::local) return;
  patches_[block.id - store_.env().owned().front()->id].apply(store_.boundary(), window);
}

FieldState::FieldState(std::shared_ptr<GridState> grid, std::string name, std::size_t element_size,
                       Centring centring, Index page_size)
    : grid_(std::move(grid)), centring_(centring),
      store_(grid_->env, std::move(name), element_size, Layout::dense, page_size) {
  if (centring != Centring::node && int(centring) >> grid_->shape.dimensions != 0)
    throw Error("field '", store_.name(), "' sits on faces of an axis that its grid lacks");
  store_.set_domain(grid_->box(centring));
}

void FieldState::set_rules(const std::array<std::optional<SideRule>, 6>& rules) {
  std::array<SideRule, 6> next = rules_;
  bool same_blocks = true;
  for (int side = 0; side < 6; ++side) {
    if (!rules[side]) continue;
    same_blocks = same_blocks && rules[side]->kind == next[side].kind &&
                  bool(rules[side]->function) == bool(next[side].function);
    next[side] = *rules[side];
  }

  Box domain = grid_->box(centring_);
  for (int axis = 0; axis < 3; ++axis) {
    const bool wraps = next[2 * axis].kind == Kind::periodic;
    if (wraps != (next[2 * axis + 1].kind == Kind::periodic))
      throw Error("field '", store_.name(), "' must be periodic on both its ", side_name(2 * axis),
                  " and ", side_name(2 * axis + 1), " sides, or on neither");
    if (wraps) domain.hi[axis] = grid_->shape.cells[axis];
  }
  if (!store_.domain().contains(domain))
    throw Error("field '", store_.name(),
                "' is staggered on a periodic axis, which it cannot "
                "leave: it has no values for the last face");

  rules_ = std::move(next);
  if (domain != store_.domain()) store_.set_domain(domain);
  if (!same_blocks) rings_.clear();
  forget_fills();
  install_rules();
}

void FieldState::install_rules() {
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

      if (rule.kind == Kind::values)
        boundary.add_arithmetic(beyond, at_time_of(*grid_, rule.function));
      else
        boundary.add_reference(beyond, mapping(side), at_time_of(*grid_, rule.function));
    }
}

Mapping FieldState::mapping(int side) const {
  const int axis = side / 2;
  const bool high = side % 2 == 1;
  const Index cells = grid_->shape.cells[axis];
  Mapping image;
  if (rules_[side].kind == Kind::periodic) {
    image.shift[axis] = high ? -cells : cells;
  } else {
    image.direction[axis] = -1;
    image.shift[axis] = (high ? 2 * cells : 0) - !grid_->is_staggered(centring_, axis);
  }
  return image;
}

bool FieldState::varies() const { return std::ranges::any_of(rules_, &SideRule::varies); }

bool FieldState::reads_variables() const {
  return std::ranges::any_of(rules_, &SideRule::reads_variables);
}

bool FieldState::may_throw() const { return std::ranges::any_of(rules_, &SideRule::may_throw); }

Ring& FieldState::ring(const Ring::Shape& shape) {
  const auto found = std::ranges::find(rings_, shape, &Ring::shape);
  return found != rings_.end() ? *found : rings_.emplace_back(store_, shape);
}

void FieldState::forget_fills() {
  for (Ring& ring : rings_) ring.filled_version = 0;
}

} // namespace hpcweave::sgrid::detail
