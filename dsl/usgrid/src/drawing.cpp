#include <hpcweave/usgrid/detail/drawing.hpp>

namespace hpcweave::usgrid::detail {
namespace {

output::CellShape shape_of(int dimension, std::size_t corners) {
  using enum output::CellShape;
  switch (corners) {
  case 1: return point;
  case 2: return line;
  case 3: return triangle;
  case 4: return dimension == 2 ? quadrangle : tetrahedron;
  case 5: return pyramid;
  case 6: return prism;
  default: return hexahedron;
  }
}

std::uint64_t next_revision() {
  static std::uint64_t last = 0;
  return ++last;
}

} // namespace

Drawing::Drawing(const Store& points, const Relation& corners, int dimension)
    : points_(points), corners_(corners), dimension_(dimension), revision_(next_revision()) {}

void Drawing::feed(output::Sink& sink, const Rows& rows, std::span<const Id> elements,
                   std::span<const Id> nodes) const {
  std::vector<Index> corners;
  for (Id row = 0; row < rows.size(); ++row) {
    corners.clear();
    for (const Id address : rows[row]) corners.push_back(nodes[address]);
    const output::CellShape shape = shape_of(dimension_, corners.size());
    if (shape == output::CellShape::prism) {
      std::swap(corners[1], corners[2]);
      std::swap(corners[4], corners[5]);
    }
    sink.cell(elements[row], shape, corners);
  }
}

} // namespace hpcweave::usgrid::detail
