#include <hpcweave/solvers/detail/hessenberg.hpp>

namespace hpcweave::solvers::detail {
namespace {

/// The C library's `hypot` rounds differently from one system to another.
double length_of(double a, double b) {
  if (a == 0 && b == 0) return 0;
  const double scale = std::abs(a) + std::abs(b);
  return scale * std::sqrt((a / scale) * (a / scale) + (b / scale) * (b / scale));
}

} // namespace

void Hessenberg::Rotation::apply(double& upper, double& lower) const {
  const double rotated = cosine * upper + sine * lower;
  lower = cosine * lower - sine * upper;
  upper = rotated;
}

double Hessenberg::add_column(std::vector<double> column, double below) {
  const std::size_t last = columns_.size();
  for (std::size_t row = 0; row < last; ++row) rotations_[row].apply(column[row], column[row + 1]);
  const double pivot = length_of(column[last], below);
  if (pivot == 0 || !std::isfinite(pivot)) return pivot;

  rotations_.push_back({column[last] / pivot, below / pivot});
  column[last] = pivot;
  columns_.push_back(std::move(column));
  target_.push_back(0);
  rotations_.back().apply(target_[last], target_[last + 1]);
  return pivot;
}

std::vector<double> Hessenberg::solution() const {
  std::vector<double> y(target_.begin(), target_.end() - 1);
  for (std::size_t k = y.size(); k-- > 0;) {
    y[k] /= columns_[k][k];
    for (std::size_t row = 0; row < k; ++row) y[row] -= columns_[k][row] * y[k];
  }
  return y;
}

} // namespace hpcweave::solvers::detail
