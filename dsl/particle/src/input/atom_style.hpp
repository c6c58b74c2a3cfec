/// LAMMPS's atom styles: what the columns of a data file's Atoms and Velocities mean.
#pragma once

#include "text_lines.hpp"

#include <hpcweave/particle/input.hpp>

#include <functional>
#include <set>

namespace hpcweave::particle::detail {

struct AtomStyle {
  std::string name;
  /// The names of the columns, which a vector's repeat. Atoms may also have three image flags.
  Words atoms, velocities;

  bool has(std::string_view column) const;
  /// Whether each atom has a mass of its own, rather than its type's.
  bool has_own_masses() const { return has("density") || has("mass"); }
};

/// The style that `text` starts with, such as "full", "atomic/kk" or "hybrid sphere charge".
/// Nothing for other text, or for "hybrid" without its parts.
std::optional<AtomStyle> named_style(std::string_view text);

/// Whether that column of Atoms may hold `word`. Types are not checked.
bool can_hold(std::string_view column, std::string_view word);

/// What the density of atom number `atom` is multiplied by to give its mass: its volume, area or
/// length, or 1 for a point.
double atom_extent(const Snapshot<3>& atoms, const AtomStyle& style, std::size_t atom);

/// Narrows the common styles down to those that a file could have.
class StyleSearch {
public:
  /// `shapes` has the header's names for the particles with a shape that it counts, such as
  /// "ellipsoids".
  StyleSearch(bool is_hybrid, const std::set<std::string>& shapes,
              std::function<bool(std::string_view)> is_type);

  void see_atom(WordSpan words);
  /// Keeps only the styles that `agree` with other evidence, unless none does.
  void prefer(const std::function<bool(const AtomStyle&)>& agrees);
  /// After the last atom: three whole numbers that end every line are image flags, unless they
  /// could be dipoles.
  void prefer_image_flags();

  const std::vector<AtomStyle>& candidates() const { return candidates_; }

private:
  std::vector<AtomStyle> candidates_;
  std::function<bool(std::string_view)> is_type_;
  std::size_t width_ = 0;
  bool has_zero_flags_ = false; ///< On some line.
};

} // namespace hpcweave::particle::detail
