#include <hpcweave/solvers/detail/smoothing.hpp>

#include <cmath>

namespace hpcweave::solvers::detail {
namespace {

/// Of Chebyshev's polynomial of degree 2^`doublings`, by halving angles. Unlike the C library's
/// cosine, a square root has the same bits everywhere.
std::vector<double> chebyshev_roots(int doublings) {
  if (doublings == 0) return {0};
  std::vector<double> roots;
  for (const double root : chebyshev_roots(doublings - 1))
    for (const double sign : {1, -1}) roots.push_back(sign * std::sqrt((1 + root) / 2));
  return roots;
}

} // namespace

std::vector<double> smoothing_weights(int dimensions, Index finest, Index unknowns) {
  const bool is_cheap = unknowns <= finest / 16;
  // The eigenvalues of the matrix over its diagonal end at 2. Those of the waves that the next
  // level cannot hold begin at 1 / dimensions, and twice the steps reach twice as long a wave.
  const double highest = 2, lowest = (is_cheap ? 0.25 : 1) / dimensions;
  std::vector<double> weights = chebyshev_roots(is_cheap ? 2 : 1);
  for (double& weight : weights) weight = 2 / (highest + lowest + (highest - lowest) * weight);
  return weights;
}

} // namespace hpcweave::solvers::detail
