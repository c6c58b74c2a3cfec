#include <hpcweave/usgrid/detail/geometry.hpp>

#include "shapes.hpp"

namespace hpcweave::usgrid::detail {
namespace {

/// The corners of one element.
class Corners {
public:
  Corners(std::span<const Id> nodes, std::span<const Vec3> points) : size_(nodes.size()) {
    for (std::size_t i = 0; i < size_; ++i) points_[i] = points[nodes[i]];
  }

  std::size_t size() const { return size_; }
  /// Wraps round, so that `i + 1` follows the last corner of a polygon.
  const Vec3& operator[](std::size_t i) const { return points_[i == size_ ? 0 : i]; }
  Corners part(std::span<const Id> corners) const { return {corners, points_}; }

  Vec3 mean() const {
    Vec3 sum{};
    for (std::size_t i = 0; i < size_; ++i) sum += points_[i];
    return sum / double(size_);
  }

private:
  std::size_t size_;
  std::array<Vec3, max_corners> points_;
};

/// A signed measure and its first moment about `origin`, summed over simplices that meet there.
struct Moments {
  Vec3 origin;
  double measure = 0;
  Vec3 moment{};

  void add(double part, const Vec3& centre) {
    measure += part;
    moment += part * centre;
  }
  Vec3 centroid() const { return measure == 0 ? origin : origin + moment / measure; }
};

/// Normal to a triangle or a quadrangle, and as long as it is large.
Vec3 area_vector(const Corners& polygon) {
  return 0.5 * cross(polygon[2] - polygon[0], polygon[3] - polygon[1]);
}

Vec3 unit(const Vec3& vector) {
  const double length = norm(vector);
  return length == 0 ? vector : vector / length;
}

Moments polygon_moments(const Corners& polygon) {
  Moments sum{polygon.mean()};
  const Vec3 normal = unit(area_vector(polygon));
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3 a = polygon[i] - sum.origin, b = polygon[i + 1] - sum.origin;
    sum.add(0.5 * dot(cross(a, b), normal), (a + b) / 3);
  }
  return sum;
}

Moments solid_moments(const Corners& solid) {
  Moments sum{solid.mean()};
  const Rows& faces = find_shape(3, solid.size())->faces;
  for (Id f = 0; f < faces.size(); ++f) {
    // A fan round the face's middle encloses the same volume as the bilinear face does.
    const Corners face = solid.part(faces[f]);
    const Vec3 middle = face.mean() - sum.origin;
    for (std::size_t i = 0; i < face.size(); ++i) {
      const Vec3 a = face[i] - sum.origin, b = face[i + 1] - sum.origin;
      sum.add(dot(cross(a, b), middle) / 6, (a + b + middle) / 4);
    }
  }
  return sum;
}

Moments moments(int dimension, const Corners& element) {
  if (dimension == 3) return solid_moments(element);
  if (dimension == 2) return polygon_moments(element);
  return {element.mean(), dimension == 1 ? norm(element[1] - element[0]) : 1};
}

/// `face` goes round as `cell` orders it.
Vec3 outward_normal(int dimension, const Corners& cell, const Corners& face) {
  if (dimension == 1) return unit(face[0] - cell.mean());
  if (dimension == 2) return cross(face[1] - face[0], unit(area_vector(cell)));
  return solid_moments(cell).measure < 0 ? -area_vector(face) : area_vector(face);
}

template <class Function>
auto for_each_row(const Rows& rows, std::span<const Vec3> points, Function function) {
  std::vector<std::invoke_result_t<Function, Corners>> results;
  results.reserve(rows.size());
  for (Id i = 0; i < rows.size(); ++i) results.push_back(function(Corners(rows[i], points)));
  return results;
}

std::vector<Vec3> centroids(int dimension, const Rows& rows, std::span<const Vec3> points) {
  return for_each_row(
      rows, points, [=](const Corners& element) { return moments(dimension, element).centroid(); });
}

} // namespace

std::vector<double> cell_measures(const MeshArrays& mesh) {
  return for_each_row(mesh.cells, mesh.points, [&](const Corners& cell) {
    return std::abs(moments(mesh.dimension, cell).measure);
  });
}

bool is_inside_out(std::span<const Id> nodes, std::span<const Vec3> points) {
  return solid_moments({nodes, points}).measure < 0;
}

std::vector<Vec3> cell_centroids(const MeshArrays& mesh) {
  return centroids(mesh.dimension, mesh.cells, mesh.points);
}

std::vector<Vec3> face_centroids(const MeshArrays& mesh, const Rows& face_nodes) {
  return centroids(mesh.dimension - 1, face_nodes, mesh.points);
}

std::vector<Vec3> face_normals(const MeshArrays& mesh, const Rows& face_nodes,
                               const Rows& face_cells) {
  std::vector<Vec3> normals(face_nodes.size());
  for (Id face = 0; face < face_nodes.size(); ++face)
    normals[face] = outward_normal(mesh.dimension, {mesh.cells[face_cells[face][0]], mesh.points},
                                   {face_nodes[face], mesh.points});
  return normals;
}

} // namespace hpcweave::usgrid::detail
