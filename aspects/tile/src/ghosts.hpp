/// Boundary conditions between the stages of a chain, whose fields are not in their Stores.
#pragma once

#include "chain.hpp"

namespace hpcweave::tile {

/// Fills in what `access` reads from `cells` beyond the sides of its field that do not wrap.
/// `values` has its origin at address zero, and holds what the access needs inside the field.
void fill_ghosts(const Chain& chain, const Access& access, const Box& cells, Window values,
                 double time);

} // namespace hpcweave::tile
