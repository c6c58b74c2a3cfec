#include <hpcweave/usgrid/detail/painting.hpp>

#include <cmath>

namespace hpcweave::usgrid::detail {
namespace {

constexpr double longest_side = 768;

/// Twice the signed area in the xy plane.
double area(const Vec3& a, const Vec3& b, const Vec3& c) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

/// The pixels that cover some points.
struct View {
  explicit View(std::span<const Vec3> points) {
    Vec2 highest{-INFINITY, -INFINITY};
    for (const Vec3& point : points)
      for (int k = 0; k < 2; ++k) {
        lowest[k] = std::min(lowest[k], point[k]);
        highest[k] = std::max(highest[k], point[k]);
      }
    const Vec2 size = highest - lowest;
    pixel = std::max(size[0], size[1]) / longest_side;
    if (!(pixel > 0 && std::isfinite(pixel) && std::min(size[0], size[1]) >= pixel))
      throw Error("cannot draw a mesh that spans ", size[0], " x ", size[1],
                  " in x and y; each must be at least 1/", longest_side, " of the other");
    for (int k = 0; k < 2; ++k) pixels.hi[k] = std::llround(size[k] / pixel);
  }

  Vec3 middle(Address at) const {
    return {lowest[0] + (double(at.x) + 0.5) * pixel, lowest[1] + (double(at.y) + 0.5) * pixel, 0};
  }
  Box around(const Vec3& a, const Vec3& b, const Vec3& c) const {
    Box box = pixels;
    for (int k = 0; k < 2; ++k) {
      const auto [least, greatest] = std::minmax({a[k], b[k], c[k]});
      box.lo[k] = Index((least - lowest[k]) / pixel);
      box.hi[k] = Index((greatest - lowest[k]) / pixel) + 1;
    }
    return box & pixels;
  }

  Vec2 lowest{INFINITY, INFINITY};
  double pixel = 0;
  Box pixels{{}, ones};
};

} // namespace

void Painting::save(const std::string& path, const PictureOptions& options) const {
  const View view(points);
  Canvas canvas(view.pixels.hi.x, view.pixels.hi.y);

  const auto paint = [&](Id polygon, Id i, Id j, Id k) {
    // Rounding must not let a pixel on an edge fall between two triangles.
    constexpr double slack = -1e-9;
    const Vec3 &a = points[i], &b = points[j], &c = points[k];
    const double whole = area(a, b, c);
    if (!std::isnormal(whole)) return;
    for_each_address(view.around(a, b, c), [&](Address at) {
      const Vec3 p = view.middle(at),
                 share{area(p, b, c) / whole, area(a, p, c) / whole, area(a, b, p) / whole};
      if (share[0] < slack || share[1] < slack || share[2] < slack) return;
      canvas.stack(at.x, at.y, dot(share, Vec3{a[2], b[2], c[2]}),
                   is_on_nodes ? values[i] + share[1] * (values[j] - values[i]) +
                                     share[2] * (values[k] - values[i])
                               : values[polygon]);
    });
  };
  for (Id polygon = 0; polygon < polygons.size(); ++polygon) {
    const auto corners = polygons[polygon];
    for (std::size_t last = 2; last < corners.size(); ++last)
      paint(polygon, corners[0], corners[last - 1], corners[last]);
  }
  canvas.save(path, options);
}

} // namespace hpcweave::usgrid::detail
