#include <hpcweave/geometry.hpp>

#include <ostream>

namespace hpcweave {

std::vector<Box> Box::without(const Box& hole) const {
  if (empty()) return {};
  const Box cut = *this & hole;
  if (cut.empty()) return {*this};

  // Peeling z first keeps rows whole for as long as possible.
  std::vector<Box> pieces;
  Box rest = *this;
  for (int axis = 2; axis >= 0; --axis) {
    Box below = rest, above = rest;
    below.hi[axis] = rest.lo[axis] = cut.lo[axis];
    above.lo[axis] = rest.hi[axis] = cut.hi[axis];
    if (!below.empty()) pieces.push_back(below);
    if (!above.empty()) pieces.push_back(above);
  }
  return pieces;
}

// The axis with the highest differing bit decides, so no bits need interleaving.
bool z_order_less(Address a, Address b) {
  int deciding = 2;
  for (int axis = 1; axis >= 0; --axis) {
    const Index best = a[deciding] ^ b[deciding], candidate = a[axis] ^ b[axis];
    if (best < candidate && best < (best ^ candidate)) deciding = axis;
  }
  return a[deciding] < b[deciding];
}

std::ostream& operator<<(std::ostream& out, Address a) {
  out << '(' << a.x << ", " << a.y;
  if (a.z != 0) out << ", " << a.z;
  return out << ')';
}

} // namespace hpcweave
