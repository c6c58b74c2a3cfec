#include <hpcweave/sgrid/output.hpp>

namespace hpcweave::sgrid::detail {

void describe(output::Frame& frame, const FieldState& field, const output::Array& array) {
  const GridState& grid = field.grid();
  const Box& domain = field.store().domain();
  output::Lattice lattice{"grid", grid.shape.dimensions, grid.shape.cells, grid.shape.origin};
  for (int axis = 0; axis < lattice.dimensions; ++axis) lattice.spacing[axis] = grid.spacing(axis);
  if (domain == grid.box(Centring::node)) return frame.add(lattice).on_points.push_back(array);

  lattice.cells = domain.hi;
  for (int axis = 0; axis < lattice.dimensions; ++axis) {
    if (!grid.is_staggered(field.centring(), axis)) continue;
    lattice.origin[axis] -= lattice.spacing[axis] / 2;
    lattice.name =
        field.centring() == Centring::node ? "nodes" : "xyz"[axis] + std::string("_faces");
  }
  frame.add(lattice).on_cells.push_back(array);
}

Box plane_box(const FieldState& field, Plane plane) {
  const Store& store = field.store();
  Box box = store.domain();
  if (plane.axis < 0 || plane.axis > 2 || plane.index < 0 || plane.index >= box.hi[plane.axis])
    throw Error("field '", store.name(), "' has no plane ", plane.index, " on axis ", plane.axis,
                ": it spans ", box.lo, " to ", box.hi - ones);
  box.lo[plane.axis] = plane.index;
  box.hi[plane.axis] = plane.index + 1;
  return box;
}

} // namespace hpcweave::sgrid::detail
