/// How far a kernel reads from each of its LatticeFields.
///
/// Kernels need not declare that. Where a Survey has a bound, the ghost rings cover it and no read
/// is checked. Otherwise a dry run on one cell gives the first guess, and a checked sweep searches
/// for any cell that the ring lacks. That is a miss, which widens the ring and runs the kernel
/// again. Either way, a kernel sees only true values.
#pragma once

#include <hpcweave/layer/any_kernel.hpp>

namespace hpcweave::dsl {

struct Footprint {
  /// Of a kernel on a Lattice, for as long as that lives. At first it holds only the survey.
  static Footprint& of(const AnyKernel& kernel);

  /// Whether the kernel needs no dry run.
  bool is_known(const Env& env) const { return proved || epoch == env.epoch(); }
  /// Collective. Makes a dry run unless the kernel is known.
  void find(const AnyKernel& kernel);
  /// Takes in the notes of the last step of `env`, which has one for each access.
  void learn(Env& env);

  /// Whether that access may read beyond any ring.
  bool may_search(std::size_t access) const { return !proved || (reach[access] & far_reach) != 0; }

  Survey survey;
  std::vector<Reach> reach; ///< for each access
  bool proved = false;      ///< `reach` holds all that is possible
  std::uint64_t epoch = 0;  ///< of the Env when it was learned
};

} // namespace hpcweave::dsl
