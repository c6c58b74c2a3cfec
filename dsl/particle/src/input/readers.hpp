/// The reader of each format. Each starts before the file's first line.
#pragma once

#include "text_lines.hpp"

#include <hpcweave/particle/input.hpp>

namespace hpcweave::particle::detail {

Snapshot<3> read_lammps_data(TextLines& lines, std::string_view atom_style);
/// For fewer than three `dimensions`, the dump need not have z.
Snapshot<3> read_lammps_dump(TextLines& lines, int frame, int dimensions);
Snapshot<3> read_xyz(TextLines& lines, int frame, int dimensions);

/// Gives `box`, whose lower corner is known, that edge.
void set_edge(Domain<3>& box, int axis, Vec3 edge);

} // namespace hpcweave::particle::detail
