#include <hpcweave/usgrid/detail/drawing.hpp>
#include <hpcweave/usgrid/detail/geometry.hpp>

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

/// Turns a solid's nodes into those of its mirror image.
void mirror(std::vector<Index>& corners) {
  const std::size_t base = corners.size() == 4 || corners.size() == 6 ? 3 : 4;
  for (std::size_t first = 0; first + base <= corners.size(); first += base)
    std::swap(corners[first + 1], corners[first + base - 1]);
}

std::uint64_t next_revision() {
  static std::uint64_t last = 0;
  return ++last;
}

} // namespace

Drawing::Drawing(const Store& points, const Relation& corners, int dimension)
    : points_(points), corners_(corners), dimension_(dimension), revision_(next_revision()) {}

void Drawing::feed(output::Sink& sink, const Rows& rows, std::span<const Id> elements,
                   std::span<const Id> nodes, std::span<const Vec3> points) const {
  std::vector<Index> corners;
  for (Id row = 0; row < rows.size(); ++row) {
    corners.clear();
    for (const Id address : rows[row]) corners.push_back(nodes[address]);
    if (dimension_ == 3 && is_inside_out(rows[row], points)) mirror(corners);
    sink.cell(elements[row], shape_of(dimension_, corners.size()), corners);
  }
}

} // namespace hpcweave::usgrid::detail
