// The histogram behind g(r) in a shaken crystal, against passes that count the pairs, and that
// add up their bins' numbers.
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

  const auto bin_of = [](Pair<3> pair) { return int(std::sqrt(pair.r2) * (bin_count / cutoff)); };
  Sum<long> pairs, numbers;
  std::vector<Sum<long>> counts(bin_count);
  const double counting = workload::least_seconds(
      [&] { for_each(atoms.pairs(), pairs, [](Pair<3>, auto pairs) { pairs += 1; }); });
  const double summing = workload::least_seconds([&] {
    for_each(atoms.pairs(), numbers, [=](Pair<3> pair, auto numbers) { numbers += bin_of(pair); });
  });
  const double binning = workload::least_seconds([&] {
    for_each(atoms.pairs(), counts, [=](Pair<3> pair, auto counts) { ++counts[bin_of(pair)]; });
  });

  long missed_pairs = pairs.value(), missed_numbers = numbers.value();
  for (int bin = 0; bin < bin_count; ++bin) {
    missed_pairs -= counts[bin].value();
    missed_numbers -= counts[bin].value() * bin;
  }
  if (missed_pairs != 0 || missed_numbers != 0) throw Error("the bins disagree with the sums");
  std::printf("counting %.3f summing %.3f\n", binning / counting, binning / summing);
}
