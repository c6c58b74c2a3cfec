/// PNG pictures of two-dimensional arrays, in the viridis colour map, with y running upwards.
#pragma once

#include <hpcweave/detail/files.hpp>
#include <hpcweave/tasks.hpp>

namespace hpcweave {

struct PictureOptions {
  /// The values at the ends of the colour map; by default, the least and greatest finite ones
  /// drawn.
  std::optional<double> low = {}, high = {};
};

/// An array that is drawn in any order. Past `longest_side` it keeps every k-th value on both axes.
/// Values that are NaN, or never set, come out white.
class Canvas {
public:
  static constexpr Index longest_side = 2048;

  Canvas(Index width, Index height);
  /// Ignores what lies outside.
  void set(Index x, Index y, double value);
  /// Likewise, unless a value has been stacked there at a greater `z`.
  void stack(Index x, Index y, double z, double value);
  /// Small arrays are enlarged by a whole factor.
  void save(const std::string& path, const PictureOptions& options) const;

private:
  std::optional<Index> offset_of(Index x, Index y) const;

  Index width_, height_, stride_, columns_, rows_;
  std::vector<double> values_; ///< empty until one is set, as on all tasks but the lead
  std::vector<double> tops_;   ///< the z of each value; empty until one is stacked
};

/// Collective. `draw` sets values from inside `Store::stream` or `once`, and runs no kernel.
/// It is a template so that only a program that draws compiles it.
template <class = void>
void write_png(const std::string& path, Index width, Index height,
               const std::function<void(Canvas&)>& draw, const PictureOptions& options = {}) {
  detail::write_output([&] {
    Canvas canvas(width, height);
    draw(canvas);
    once([&] { canvas.save(path, options); });
  });
}

} // namespace hpcweave
