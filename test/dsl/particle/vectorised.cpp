// Pair kernels vectorise: plain ones, those among different sizes, and those that look up tables.
// RUN: env HPCWEAVE_CXX=g++ hpcweave-c++ --report -O2 -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK-COUNT-3: remark: this kernel is vectorised
// CHECK-NOT: not vectorised
#include <hpcweave/particle.hpp>
#include <hpcweave/particle/spline.hpp>

using namespace hpcweave::particle;

void push(Particles<3>& atoms, Attribute<Vec3>& f, const Attribute<double>& radius,
          const Attribute<int>& type, const PairSplines& energy) {
  for_each(atoms.pairs(), from_zero(f), [](Pair<3> pair, Vec3& f) { f += 1 / pair.r2 * pair.r; });
  for_each(atoms.pairs(radius), radius, write(f), [](Pair<3> pair, auto radius, Vec3& f) {
    f += ((radius.self + radius.other) / std::sqrt(pair.r2) - 1) * pair.r;
  });
  for_each(atoms.pairs(), at_distance(energy, type), write(f), [](Pair<3> pair, auto u, Vec3& f) {
    f -= (u.self.slope + u.other.slope) / std::sqrt(pair.r2) * pair.r;
  });
}
