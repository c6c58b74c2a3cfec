#include "strips.hpp"

#include <hpcweave/dsl/elementwise.hpp>

namespace hpcweave::gpu {
namespace {

constexpr Index width = dsl::Segments::length;

Index parts(Index size, Index part) { return (size + part - 1) / part; }

} // namespace

// Long strips spare reads of the tables, and short ones feed more warps.
Cutting::Cutting(Kind kind, dsl::Segments segments, std::span<const Box> boxes)
    : kind(kind), segments(segments) {
  constexpr Index enough_strips = 1 << 15, longest = 16;
  Index volume = 0;
  Address shape;
  for (const Box& box : boxes) {
    volume += box.volume();
    if (!box.empty()) shape = upper(shape, box.shape());
  }
  rows = std::clamp<Index>(volume / width / enough_strips, 2, longest);
  step = kind == Kind::lanes ? Address{dsl::LaneTerm::width, 0, 0}
         : shape.z > 1       ? Address{0, 0, 1}
         : shape.y > 1       ? Address{0, 1, 0}
                             : Address{width, 0, 0};
}

Cutting::Cutting(Address behind)
    : kind(Kind::lines), segments{1},
      step(upper(lower(Address{} - behind, ones), Address{} - ones)), rows(1) {}

std::vector<Seam> Cutting::seams(std::span<const std::size_t> pieces,
                                 std::span<const Box> boxes) const {
  std::vector<Seam> seams;
  if (kind != Kind::seams) return seams;
  for (const std::size_t piece : pieces) {
    const Box& box = boxes[piece];
    const auto add_if_cut = [&](Index segment) {
      Box part = box;
      part.lo.x = std::max(box.lo.x, segment);
      part.hi.x = std::min(box.hi.x, segments.end(segment));
      if (part.lo.x > segment || part.hi.x < segments.end(segment))
        seams.push_back({piece, part, segment, seams.empty() ? 0 : seams.back().end_row()});
    };
    const Index first = segments.begin(box.lo.x), last = segments.begin(box.hi.x - 1);
    add_if_cut(first);
    if (last != first) add_if_cut(last);
  }
  return seams;
}

void Cutting::cut(std::size_t piece, const Box& box, std::span<const Seam> seams,
                  std::vector<Strip>& strips) const {
  const Address shape = box.shape();
  const auto add = [&](Address first, Index end, Index count) {
    const auto seam = std::ranges::find(seams, box.lo.x + first.x, &Seam::segment);
    strips.push_back({std::int32_t(piece), std::int32_t(first.x), std::int32_t(first.y),
                      std::int32_t(first.z), std::int32_t(end), std::int32_t(count),
                      std::int32_t(seam == seams.end() ? -1 : seam->first_row)});
  };
  if (kind == Kind::whole) return add({}, 1, 1);
  if (kind == Kind::lines) {
    const Index lines = box.volume() / dot(step * step, shape);
    for (Index line = 0; line < lines; line += warp_size) add({line, 0, 0}, lines, 1);
    return;
  }
  if (kind == Kind::lanes) {
    for (Index x = 0; x < std::min(shape.x, step.x); x += warp_size)
      add({x, 0, 0}, shape.x, parts(shape.x - x, step.x));
    return;
  }

  // The stretches of a row, counted from the piece's first element.
  std::vector<std::pair<Index, Index>> stretches;
  const Index first = kind == Kind::any ? 0 : box.lo.x, period = segments.period;
  const Index longest = step.x > 0 && kind != Kind::seams ? rows * width : width;
  for (Index x = segments.begin(first), end = 0; x < first + shape.x; x = end) {
    end = std::min(x + longest, x - x % period + period);
    stretches.emplace_back(x - first, std::min(end - first, shape.x));
  }
  if (step.z > 0) {
    for (Index z = 0; z < shape.z; z += rows)
      for (const auto& [x, end] : stretches)
        for (Index y = 0; y < shape.y; ++y) add({x, y, z}, end, std::min(rows, shape.z - z));
  } else {
    for (Index y = 0; y < shape.y; y += rows)
      for (const auto& [x, end] : stretches)
        add({x, y, 0}, end, step.x > 0 ? parts(end - x, width) : std::min(rows, shape.y - y));
  }
}

} // namespace hpcweave::gpu
