/// Whether the neighbour lists hold all pairs within the cutoff, or only those within the sum of
/// their radii. The first kind serves any kernel, and the second is far shorter where sizes differ.
/// They change kind only in a sort.
#pragma once

#include <hpcweave/geometry.hpp>

#include <utility>

namespace hpcweave::particle::detail {

struct Column;

class Sizing {
public:
  /// The radii by which to build lists, or null for all pairs.
  Column* radii() const { return is_short_ ? checked_ : nullptr; }
  /// The cutoff of a typical pair, if the lists are by radii.
  double typical_cutoff() const { return 2 * mean_; }

  /// The last radii that were found to fit the cutoff, if they have not changed since.
  const Column* checked() const { return checked_; }
  void note_checked(Column& radii, double mean) {
    checked_ = &radii;
    mean_ = mean;
    is_stale_ = true;
  }
  void note_change() { checked_ = nullptr; }

  // Before a pair kernel of each kind. They return whether the particles must be sorted.

  bool serve_all() {
    kernels_by_size_ = 0;
    return std::exchange(is_short_, false);
  }
  bool serve_checked() {
    if (++kernels_by_size_ < patience) return false;
    const bool was_stale = std::exchange(is_stale_, false);
    return !std::exchange(is_short_, true) || was_stale;
  }

private:
  /// A program that uses both kinds at each step keeps the long lists, so as not to sort for each.
  static constexpr Index patience = 8;

  Column* checked_ = nullptr;
  double mean_ = 0;
  bool is_short_ = false, is_stale_ = false;
  Index kernels_by_size_ = patience; ///< since the last of the other kind
};

} // namespace hpcweave::particle::detail
