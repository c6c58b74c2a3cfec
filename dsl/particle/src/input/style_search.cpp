#include "style_search.hpp"

#include <algorithm>

namespace hpcweave::particle::detail {

StyleSearch::StyleSearch(bool is_hybrid, const std::set<std::string>& shapes, const Domain<3>& box,
                         std::function<std::optional<int>(std::string_view)> type_of)
    : is_hybrid_(is_hybrid), lower_(box.lower), upper_(box.lower), type_of_(std::move(type_of)) {
  for (int edge = 0; edge < 3; ++edge)
    for (int axis = 0; axis < 3; ++axis) {
      // Rounding may put an atom just outside.
      const double length = box.edge(edge)[axis], margin = 1e-3 * std::abs(length);
      lower_[axis] += std::min(length, 0.0) - margin;
      upper_[axis] += std::max(length, 0.0) + margin;
    }

  Words parts{"atomic", "charge", "molecular", "full", "sphere", "dipole"}, flags;
  for (const auto& [shape, name, flag] : {std::array{"ellipsoids", "ellipsoid", "ellipsoidflag"},
                                          {"lines", "line", "lineflag"},
                                          {"triangles", "tri", "triangleflag"},
                                          {"bodies", "body", "bodyflag"}})
    if (shapes.contains(shape)) {
      parts.emplace_back(name);
      flags.emplace_back(flag);
    }
  for (AtomStyle& style : styles_of(parts, !is_hybrid))
    if (std::ranges::all_of(flags, [&](std::string_view flag) { return style.has(flag); }))
      candidates_.push_back({std::move(style)});
}

void StyleSearch::see_atom(WordSpan words) {
  // A line of another length is reported when it is read.
  if (width_ == 0) width_ = words.size();
  if (words.size() != width_) return;
  has_zero_flags_ |=
      width_ >= 3 && std::ranges::all_of(words.last(3), [](auto word) { return word == "0"; });
  numbers_.clear();
  for (const std::string_view word : words) numbers_.push_back(to_real(word).value_or(0));
  for (auto candidate = candidates_.begin(); candidate != candidates_.end();)
    candidate = read(*candidate, words) ? candidate + 1 : candidates_.erase(candidate);
}

bool StyleSearch::read(Candidate& candidate, WordSpan words) const {
  const Words& columns = candidate.style.atoms;
  if (width_ != columns.size() && width_ != columns.size() + 3) return false;
  // In each style, the type comes before the charge and the density.
  std::optional<int> type;
  for (std::size_t i = 1; i < width_; ++i) {
    const std::string_view column = i < columns.size() ? columns[i] : "image";
    if (column.size() == 1) {
      const int axis = column[0] - 'x';
      candidate.leaves_box |= numbers_[i] < lower_[axis] || numbers_[i] > upper_[axis];
      continue;
    }
    if (column == "type") type = type_of_(words[i]);
    if (column == "type" ? !type : !can_hold(column, words[i])) return false;
    if (column == "charge") candidate.charges.add(type.value_or(0), numbers_[i]);
    if (column == "density") candidate.densities.add(type.value_or(0), numbers_[i]);
  }
  return true;
}

void StyleSearch::Values::add(int type, double value) {
  differ_within_a_type |= of_types.try_emplace(type, value).first->second != value;
  sum += value;
  least = std::min(least, value);
  greatest = std::max(greatest, value);
}

int StyleSearch::Candidate::doubts() const {
  // Any two positive coordinates pass for a diameter and a density.
  const int count = other_doubts + int(leaves_box) + int(densities.differ_within_a_type) +
                    int(style.is_hybrid() && style.has_own_masses());
  if (!style.has("charge")) return count;
  // One value for all may as well be the height of a flat system.
  if (charges.least == charges.greatest) return count + 1;
  constexpr double largest_ion = 8;
  const double largest = std::max(-charges.least, charges.greatest);
  return count + int(charges.differ_within_a_type) + int(std::abs(charges.sum) > 0.01 * largest) +
         int(largest > largest_ion);
}

void StyleSearch::insist(const Test& agrees) {
  if (std::ranges::any_of(candidates_, agrees, &Candidate::style))
    std::erase_if(candidates_, [&](const Candidate& each) { return !agrees(each.style); });
}

void StyleSearch::prefer(const Test& agrees) {
  std::set<bool> kinds; // That have a style which agrees.
  for (const Candidate& each : candidates_)
    if (agrees(each.style)) kinds.insert(each.style.is_hybrid());
  std::erase_if(candidates_, [&](const Candidate& each) {
    return !agrees(each.style) && kinds.contains(each.style.is_hybrid());
  });
  for (Candidate& each : candidates_) each.other_doubts += int(!agrees(each.style));
}

void StyleSearch::prefer_image_flags() {
  const auto flagged = [&](const AtomStyle& style) { return has_flags(style); };
  if (std::ranges::none_of(candidates_, flagged, &Candidate::style)) return;
  // Other columns may hold whole numbers too, but some atom is nearly always in the first image.
  insist([&](const AtomStyle& style) {
    return has_flags(style) ||
           (!has_zero_flags_ && (style.name == "dipole" || (style.is_hybrid() && !is_hybrid_)));
  });
  for (Candidate& each : candidates_)
    if (has_flags(each.style) && !has_zero_flags_) each.other_doubts += 2;
}

StyleSearch::Outcome StyleSearch::finish() const {
  int fewest = std::numeric_limits<int>::max();
  for (const Candidate& each : candidates_)
    if (!each.style.is_hybrid()) fewest = std::min(fewest, each.doubts());
  Outcome outcome{{}, true};
  for (const Candidate& each : candidates_) {
    if (each.style.is_hybrid() && each.doubts() >= fewest) continue;
    outcome.is_certain =
        outcome.styles.empty() && (is_hybrid_ || !each.style.is_hybrid() || !each.leaves_box);
    outcome.styles.push_back(each.style);
  }
  return outcome;
}

} // namespace hpcweave::particle::detail
