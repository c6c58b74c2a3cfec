#include "geometry.hpp"

namespace hpcweave::output {
namespace {

/// Writes a dataset whose row `i` is `row(i)`.
void generate(Hdf5File& file, const Dataset& data, auto row) {
  constexpr Index batch = Index{1} << 16;
  file.begin_dataset(data);
  for (Index first = 0; first < data.shape.x; first += batch) {
    const Index last = std::min(first + batch, data.shape.x);
    std::vector<decltype(row(first))> rows;
    for (Index i = first; i < last; ++i) rows.push_back(row(i));
    file.write(Box::run(first, last), std::as_bytes(std::span(rows)));
  }
}

} // namespace

PieceContents::Geometry geometry_of(const Lattice& lattice, const Dataset& group) {
  const auto dataset = [&](const char* suffix, const Format& format, Index rows) {
    return Dataset{group.file, group.path + suffix, format, {rows, 1, 1}};
  };
  const Address& cells = lattice.cells;
  if (lattice.dimensions == 3) return lattice;
  if (lattice.dimensions == 2)
    return PlaneData{lattice, dataset(".x", Format::of<double>(), cells.x + 1),
                     dataset(".y", Format::of<double>(), cells.y + 1)};
  return MeshData{dataset(".points", Format::of<std::array<double, 2>>(), cells.x + 1),
                  dataset(".cells", Format::of<std::array<Index, 2>>(), cells.x), cells.x,
                  MeshData::lines};
}

void write_geometry(Hdf5File& file, const Lattice& lattice,
                    const PieceContents::Geometry& geometry) {
  const auto along = [&](int axis, Index i) {
    return lattice.origin[axis] + double(i) * lattice.spacing[axis];
  };
  if (const auto* plane = std::get_if<PlaneData>(&geometry)) {
    generate(file, plane->x, [&](Index i) { return along(0, i); });
    generate(file, plane->y, [&](Index i) { return along(1, i); });
  } else if (const auto* line = std::get_if<MeshData>(&geometry)) {
    generate(file, line->points, [&](Index i) { return std::array{along(0, i), 0.0}; });
    generate(file, line->cells, [](Index i) { return std::array{i, i + 1}; });
  }
}

void write_vertices(Hdf5File& file, MeshData& mesh) {
  mesh.cells.shape.x = mesh.cell_count = mesh.points.shape.x;
  mesh.cells.is_table = true;
  generate(file, mesh.cells, [](Index i) { return i; });
}

} // namespace hpcweave::output
