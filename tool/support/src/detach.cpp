#include "reader.hpp"

#include <hpcweave/weaving/detach.hpp>

#include <algorithm>
#include <cstring>

namespace hpcweave::weaving {
namespace {

class Copies {
public:
  /// False if a reference may be left that leads outside.
  bool detach(const Layouts& unit, const Layout& layout, std::byte* object) {
    if (layout.size == 0 || layout.shape == Shape::unreadable) return false;
    const std::span parts(unit.parts + layout.first_part, layout.parts);
    if (layout.shape == Shape::reference)
      return copy_referent(unit, unit.types[parts.front().type], object);
    if (layout.mark == 0 || parts.empty()) return true; // no closure, or one without captures
    return Catalogue::instance().has_size(layout.mark, layout.size) &&
           std::ranges::all_of(parts, [&](const Part& part) {
             return detach(unit, unit.types[part.type], object + part.offset);
           });
  }

private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  /// More would take longer to copy than a kernel gains by waiting.
  static constexpr std::size_t most_bytes = 64 << 10;

  bool copy_referent(const Layouts& unit, const Layout& layout, std::byte* reference) {
    bytes_ += layout.size;
    if (bytes_ > most_bytes || layout.alignment > alignof(Line)) return false;
    std::byte* copy = copies_.emplace_back(layout.size / sizeof(Line) + 1).front().bytes;
    const void* original = nullptr;
    std::memcpy(static_cast<void*>(&original), reference, sizeof original);
    std::memcpy(copy, original, layout.size);
    std::memcpy(reference, static_cast<void*>(&copy), sizeof copy);
    return detach(unit, layout, copy);
  }

  std::vector<std::vector<Line>> copies_;
  std::size_t bytes_ = 0;
};

} // namespace

Referents detach(const Layouts& unit, Key type, void* closure, std::size_t size) {
  const Root* root = find_root(unit, type);
  if (!root || unit.types[root->type].size != size) return nullptr;
  auto copies = std::make_shared<Copies>();
  if (!copies->detach(unit, unit.types[root->type], static_cast<std::byte*>(closure)))
    return nullptr;
  return copies;
}

} // namespace hpcweave::weaving
