#include <hpcweave/sgrid/detail/field_state.hpp>

namespace hpcweave::sgrid::detail {

FieldState::FieldState(const std::shared_ptr<GridState>& grid, const std::string& name,
                       ElementFormat format, Centring centring)
    : LatticeField(grid, name, format, grid->box(centring).hi - grid->cells), centring_(centring) {
  if (centring != Centring::node && int(centring) >> grid->dimensions != 0)
    throw Error("field '", name, "' sits on faces of an axis that its grid lacks");
}

void FieldState::expect_reads_around() {
  dsl::Reach nearest = 0;
  for (int side = 0; side < 2 * grid().dimensions; ++side) nearest |= dsl::side_reach(side, 1);
  store().reserve(dsl::grown({{}, grid().env.block_shape()}, nearest));
}

} // namespace hpcweave::sgrid::detail
