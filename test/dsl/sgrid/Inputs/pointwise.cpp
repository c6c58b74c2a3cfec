// All lambdas of this shape are in one file, so g++ stores that file's number once for them all.
#include <hpcweave/sgrid.hpp>

using namespace hpcweave::sgrid;

void step(Field<double, 2>& u) {
  // CHECK: pointwise.cpp:[[@LINE+1]]: remark: {{.*}} the compiler has tried no loop
  for_each(u.all(), write(u), [](double& u) { u *= 3; });
  // CHECK: pointwise.cpp:[[@LINE+1]]: remark: {{.*}} the compiler has tried no loop
  for_each(u.all(), write(u), [](double& u) { u += 1; });
}
