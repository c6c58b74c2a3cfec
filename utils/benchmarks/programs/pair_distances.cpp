// The histogram behind g(r) in a shaken crystal, against a pass that only counts the pairs.
#include <hpcweave/particle.hpp>

#include "../baselines/workload.hpp"

using namespace hpcweave::particle;

int main() {
  constexpr int side = 40, bin_count = 100;
  constexpr double spacing = 1.058, cutoff = 2.5; // as dense as the Lennard-Jones melt
  Particles<3> atoms({{0, 0, 0}, side * spacing * Vec3{1, 1, 1}}, {.cutoff = cutoff});
  atoms.add_lattice({0, 0, 0}, side * spacing * Vec3{1, 1, 1}, spacing);
  for_each(atoms, write(atoms.position()), atoms.id(), [](Vec3& x, Id id) {
    Random random(1, id);
    for (int axis = 0; axis < 3; ++axis) x[axis] += 0.5 * (random.uniform() - 0.5);
  });

  Sum<long> pairs;
  std::vector<Sum<long>> counts(bin_count);
  double counting = HUGE_VAL, binning = HUGE_VAL;
  for (int pass = 0; pass < 9; ++pass) {
    const double start = workload::now();
    for_each(atoms.pairs(), pairs, [](Pair<3>, auto pairs) { pairs += 1; });
    const double middle = workload::now();
    for_each(atoms.pairs(), counts, [](Pair<3> pair, auto counts) {
      ++counts[int(std::sqrt(pair.r2) * (bin_count / cutoff))];
    });
    counting = std::min(counting, middle - start);
    binning = std::min(binning, workload::now() - middle);
  }

  long binned = 0;
  for (const Sum<long>& count : counts) binned += count.value();
  if (binned != pairs.value()) throw Error(binned, " of ", pairs.value(), " pairs are in bins");
  std::printf("ratio %.3f pass_ms %.2f\n", binning / counting, 1e3 * counting);
}
