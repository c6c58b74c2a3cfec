#include <hpcweave/picture.hpp>

#include <png.h>

#include <array>
#include <cmath>

namespace hpcweave {
namespace {

using Colour = std::array<std::uint8_t, 3>;

/// Arrays are enlarged for as long as they fit in this many pixels.
constexpr Index enlarged_side = 768;

/// Viridis (van der Walt and Smith, CC0), through nine of its colours.
Colour colour_at(double fraction) {
  constexpr std::array stops{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                             0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
  if (std::isnan(fraction)) return {255, 255, 255};
  const double place = std::clamp(fraction, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t below = std::min(std::size_t(place), stops.size() - 2);
  Colour colour{};
  for (int channel = 0; channel < 3; ++channel) {
    const auto level = [&](std::size_t stop) { return stops[stop] >> (16 - 8 * channel) & 0xff; };
    colour[channel] = std::lround(std::lerp(level(below), level(below + 1), place - double(below)));
  }
  return colour;
}

Bytes encoded(const std::vector<Colour>& pixels, Index width, const std::string& path) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = pixels.size() / width;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  Bytes bytes(size);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
    throw Error("cannot write '", path, "': ", image.message);
  bytes.resize(size);
  return bytes;
}

} // namespace

Canvas::Canvas(Index width, Index height) : width_(width), height_(height) {
  if (width < 1 || height < 1) throw Error("cannot draw a picture of ", width, " x ", height);
  stride_ = (std::max(width, height) - 1) / longest_side + 1;
  columns_ = (width - 1) / stride_ + 1;
  rows_ = (height - 1) / stride_ + 1;
}

std::optional<Index> Canvas::offset_of(Index x, Index y) const {
  if (x < 0 || x >= width_ || y < 0 || y >= height_ || y % stride_ != 0 || x % stride_ != 0)
    return std::nullopt;
  return y / stride_ * columns_ + x / stride_;
}

void Canvas::set(Index x, Index y, double value) {
  const std::optional<Index> offset = offset_of(x, y);
  if (!offset) return;
  values_.resize(columns_ * rows_, NAN);
  values_[*offset] = value;
}

void Canvas::stack(Index x, Index y, double z, double value) {
  const std::optional<Index> offset = offset_of(x, y);
  if (!offset) return;
  tops_.resize(columns_ * rows_, -INFINITY);
  if (z < tops_[*offset]) return;
  tops_[*offset] = z;
  set(x, y, value);
}

void Canvas::save(const std::string& path, const PictureOptions& options) const {
  double least = INFINITY, greatest = -INFINITY;
  for (const double value : values_)
    if (std::isfinite(value)) {
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  if (options.low && options.high && !(*options.low < *options.high))
    throw Error("cannot draw '", path, "' with colours from ", *options.low, " to ", *options.high);
  const double low = options.low.value_or(least), high = options.high.value_or(greatest);
  const auto fraction = [&](double value) {
    if (!std::isfinite(value)) return value;
    if (low < high) return (value / 2 - low / 2) / (high / 2 - low / 2);
    return options.low ? 0 : options.high ? 1 : 0.5;
  };

  const Index zoom = std::max<Index>(1, enlarged_side / std::max(columns_, rows_));
  std::vector<Colour> pixels;
  pixels.reserve(columns_ * rows_ * zoom * zoom);
  for (Index line = rows_ * zoom; line-- > 0;)
    for (Index x = 0; x < columns_; ++x) {
      const double value = values_.empty() ? NAN : values_[line / zoom * columns_ + x];
      pixels.insert(pixels.end(), zoom, colour_at(fraction(value)));
    }

  const detail::PendingFile file(path);
  file.fill(encoded(pixels, columns_ * zoom, path));
  file.commit();
}

} // namespace hpcweave
