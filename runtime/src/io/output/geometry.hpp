/// The datasets that say where a piece's values are, as far as they follow from counts alone.
///
/// VTK's two readers agree on evenly spaced points only in three dimensions: one drops the cells'
/// values of a flat box, and both lay a plane along y and z. So a lattice of two dimensions lists
/// its coordinates, and one of one dimension is a mesh of lines.
#pragma once

#include "hdf5_file.hpp"

namespace hpcweave::output {

/// `group` names the file and the path that the datasets' own paths start with.
PieceContents::Geometry geometry_of(const Lattice& lattice, const Dataset& group);
void write_geometry(Hdf5File& file, const Lattice& lattice,
                    const PieceContents::Geometry& geometry);

/// Makes each point of `mesh` a cell, since some readers show it only then.
void write_vertices(Hdf5File& file, MeshData& mesh);

} // namespace hpcweave::output
