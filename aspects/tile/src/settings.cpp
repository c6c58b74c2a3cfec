#include "settings.hpp"

#include <hpcweave/error.hpp>
#include <hpcweave/settings.hpp>

#include <charconv>

namespace hpcweave::tile {
namespace {

/// Up to `count` whole numbers from 1 to `most`, with an x between them. Those left out are 1.
std::optional<Address> whole_numbers(const char* name, int count, Index most) {
  const std::optional<std::string> text = text_setting(name);
  if (!text) return std::nullopt;
  Address numbers = ones;
  const char *next = text->data(), *end = next + text->size();
  for (int axis = 0; axis < count; ++axis) {
    const auto [stop, error] = std::from_chars(next, end, numbers[axis]);
    if (error != std::errc() || numbers[axis] < 1 || numbers[axis] > most) break;
    if (stop == end) return numbers;
    if (*stop != 'x' && *stop != 'X') break;
    next = stop + 1;
  }
  throw Error(name, " is '", *text, "', but must be ",
              count == 1 ? "a whole number" : "like 256x4 or 64x8x2, with whole numbers",
              " from 1 to ", most);
}

Settings read_settings() {
  Settings read;
  if (const auto depth = whole_numbers("HPCWEAVE_TILE_DEPTH", 1, 256)) read.depth = depth->x;
  read.tile = whole_numbers("HPCWEAVE_TILE_SHAPE", 3, 65536);
  if (const auto size = whole_numbers("HPCWEAVE_TILE_CACHE_KIB", 1, 1 << 20))
    read.cache = size->x * 1024;
  return read;
}

} // namespace

const Settings& settings() {
  static const Settings read = read_settings();
  return read;
}

} // namespace hpcweave::tile
