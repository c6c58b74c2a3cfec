#include "ghosts.hpp"

namespace hpcweave::tile {
namespace {

void fill_side(const Chain& chain, const Access& access, int side, const Box& ghosts, Window values,
               double time) {
  const SideRule& rule = access.sides->rules[side];
  if (rule.kind == SideRule::Kind::mirror) {
    const Mapping& image = access.sides->images[side];
    copy(values.from(image(ghosts.lo), image.direction), values.from(ghosts.lo), ghosts.shape(),
         access.field->store().element_size());
  }
  if (!rule.function) return;
  chain.for_each_period(ghosts, [&](const Box& part, Address shift) {
    rule.function(part.shifted(shift), values.from(part.lo), time);
  });
}

} // namespace

// Beyond a corner the condition of x decides, and may mirror what that of y gave, and so on. So the
// filled box grows along z first.
void fill_ghosts(const Chain& chain, const Access& access, const Box& cells, Window values,
                 double time) {
  const Box read = access.reads.around(cells), &domain = access.field->store().domain();
  Box filled = access.needs.around(cells) & chain.unwrapped(domain);
  for (int axis = 2; axis >= 0; --axis) {
    if (chain.wraps[axis]) continue;
    Box below = filled, above = filled;
    below.lo[axis] = read.lo[axis];
    below.hi[axis] = std::min(read.hi[axis], domain.lo[axis]);
    above.lo[axis] = std::max(read.lo[axis], domain.hi[axis]);
    above.hi[axis] = read.hi[axis];
    if (!below.empty()) fill_side(chain, access, 2 * axis, below, values, time);
    if (!above.empty()) fill_side(chain, access, 2 * axis + 1, above, values, time);
    filled.lo[axis] = std::min(filled.lo[axis], read.lo[axis]);
    filled.hi[axis] = std::max(filled.hi[axis], read.hi[axis]);
  }
}

} // namespace hpcweave::tile
