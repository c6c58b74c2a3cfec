/// LAMMPS's atom styles: what the columns of a data file's Atoms and Velocities mean.
#pragma once

#include "text_lines.hpp"

#include <hpcweave/particle/input.hpp>

namespace hpcweave::particle::detail {

struct AtomStyle {
  std::string name;
  /// The names of the columns, which a vector's repeat. Atoms may also have three image flags.
  Words atoms, velocities;

  bool has(std::string_view column) const;
  bool is_hybrid() const { return name.starts_with("hybrid"); }
  /// Whether each atom has a mass of its own, rather than its type's.
  bool has_own_masses() const { return has("density") || has("mass"); }
};

/// The style that `text` starts with, such as "full", "atomic/kk" or "hybrid sphere charge".
/// Nothing for other text, or for "hybrid" without its parts.
std::optional<AtomStyle> named_style(std::string_view text);

/// The hybrids of up to three `parts` in any order, after the parts themselves if `with_plain`. No
/// two have the same columns.
std::vector<AtomStyle> styles_of(WordSpan parts, bool with_plain);

/// Whether that column of Atoms may hold `word`. Types are not checked.
bool can_hold(std::string_view column, std::string_view word);

/// What the density of atom number `atom` is multiplied by to give its mass: its volume, area or
/// length, or 1 for a point.
double atom_extent(const Snapshot<3>& atoms, const AtomStyle& style, std::size_t atom);

} // namespace hpcweave::particle::detail
