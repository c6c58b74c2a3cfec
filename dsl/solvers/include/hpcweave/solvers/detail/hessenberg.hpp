/// The small least-squares problem of GMRES: the y for which |length e_0 - H y| is least.
#pragma once

#include <cmath>
#include <vector>

namespace hpcweave::solvers::detail {

/// Givens rotations keep H triangular as it grows.
class Hessenberg {
public:
  explicit Hessenberg(double length) : target_{length} {}

  /// `column` reaches down to the diagonal, and `below` is the entry under that. Returns the
  /// column's pivot, and leaves the column out if that is zero or not finite.
  double add_column(std::vector<double> column, double below);
  double residual() const { return std::abs(target_.back()); }
  /// One weight for each column.
  std::vector<double> solution() const;

private:
  struct Rotation {
    double cosine, sine;
    void apply(double& upper, double& lower) const;
  };

  std::vector<std::vector<double>> columns_;
  std::vector<Rotation> rotations_;
  std::vector<double> target_;
};

} // namespace hpcweave::solvers::detail
