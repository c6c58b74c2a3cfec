/// Finds the atom style of a data file that does not name it.
#pragma once

#include "atom_style.hpp"

#include <functional>
#include <set>

namespace hpcweave::particle::detail {

/// Narrows the common styles down to those that a file could have.
///
/// The lines of nearly any style also fit some hybrid, which has the position before the other
/// columns. Hybrids are rare, so beside a plain style that fits, one stays in the running only if
/// it makes more sense of the file: if it leaves fewer doubts, such as atoms outside the box.
class StyleSearch {
public:
  using Test = std::function<bool(const AtomStyle&)>;

  /// `shapes` has the header's names for the particles with a shape that it counts, such as
  /// "ellipsoids". `type_of` gives the atom type that a word is, if any.
  StyleSearch(bool is_hybrid, const std::set<std::string>& shapes, const Domain<3>& box,
              std::function<std::optional<int>(std::string_view)> type_of);

  void see_atom(WordSpan words);
  std::size_t count() const { return candidates_.size(); }

  // After the last atom.

  /// Keeps only the styles that `agree` with other evidence, unless none does.
  void insist(const Test& agrees);
  /// Likewise among the plain styles, and among the hybrids. Those kept regardless are doubted.
  void prefer(const Test& agrees);
  /// Three whole numbers that end every line are image flags, unless they could be dipoles.
  void prefer_image_flags();

  struct Outcome {
    std::vector<AtomStyle> styles;
    bool is_certain; ///< There is one, and it is no far-fetched hybrid.
  };
  Outcome finish() const;

private:
  /// What the atoms have in one column.
  struct Values {
    std::map<int, double> of_types; ///< The first of each.
    bool differ_within_a_type = false;
    double sum = 0, least = HUGE_VAL, greatest = -HUGE_VAL;

    void add(int type, double value);
  };

  struct Candidate {
    AtomStyle style;
    Values charges{}, densities{};
    bool leaves_box = false;
    int other_doubts = 0;

    int doubts() const;
  };

  /// False if the line does not fit.
  bool read(Candidate& candidate, WordSpan words) const;
  bool has_flags(const AtomStyle& style) const { return style.atoms.size() < width_; }

  bool is_hybrid_;
  Vec3 lower_, upper_; ///< Of an upright box around the file's.
  std::function<std::optional<int>(std::string_view)> type_of_;
  std::vector<Candidate> candidates_;
  std::size_t width_ = 0;
  std::vector<double> numbers_; ///< Of the current line.
  bool has_zero_flags_ = false; ///< On some line.
};

} // namespace hpcweave::particle::detail
