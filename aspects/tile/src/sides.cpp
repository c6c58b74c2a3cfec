#include <hpcweave/aspects/tile/sides.hpp>

#include <utility>

namespace hpcweave::tile {

Sides::Sides(const LatticeField& field) {
  for (int side = 0; side < 6; ++side) {
    rules[side] = field.rule(side);
    images[side] = field.mapping(side);
  }
}

std::shared_ptr<const Sides> SideHistory::now(LatticeField& field) {
  Versions& versions = fields_[&field];
  if (!versions.latest) versions.latest = versions.in_force = std::make_shared<Sides>(field);
  return versions.latest;
}

void SideHistory::rewind(LatticeField& field, const std::shared_ptr<const Sides>& sides) {
  now(field);
  if (std::exchange(fields_[&field].in_force, sides) == sides) return;
  dsl::RuleChanges changes;
  std::ranges::copy(sides->rules, changes.begin());
  field.set_rules(changes);
}

void SideHistory::return_to_now() {
  for (const auto& [field, versions] : fields_) rewind(*field, versions.latest);
}

} // namespace hpcweave::tile
