// While stepping, a rank holds no table of a whole set, and still finds any element by its number.
// Its share of the Stores is in the pool, so the heap must be all but empty.
// RUN: hpcweave-c++ --aspects=mpi -O1 %s -o %t
// RUN: %mpirun -n 7 %t | FileCheck %s
#include <hpcweave/usgrid.hpp>

#include <malloc.h>

#include <cstdio>

using namespace hpcweave::usgrid;

namespace {

constexpr Id size = 1 << 21;

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return double(heap.uordblks + heap.hblkhd);
}

/// Stored in reverse, so that no number is its own position.
Set line() {
  std::vector<Vec3> points(size);
  for (Id i = 0; i < size; ++i) points[i][0] = -i;
  return {"line", points};
}

} // namespace

int main() {
  const double before = heap_bytes();
  const Set set = line(), unused = line();
  Field<std::uint8_t> digit(set, "digit");
  digit.fill([](Id id) { return std::uint8_t(id % 10); });
  digit.set(1234567, 42);
  std::printf("%d %d\n", digit.at(1234567), digit.at(size - 1));
  // CHECK: 42 1
  std::printf("%.1f bytes an element\n", (heap_bytes() - before) / size);
  // CHECK-NEXT: {{^0\.[0-9]}} bytes an element
  try {
    digit.values();
    hpcweave::once([&] { digit.fill(std::uint8_t{9}); });
  } catch (const hpcweave::Error&) {
    std::printf("refused, and still %d\n", digit.at(size - 2));
    // CHECK-NEXT: refused, and still 0
  }
  digit.fill([](Id id) { return std::uint8_t(id % 7); });
  long wrong = 0;
  for (Id id = 0; id < size; id += 11) wrong += digit.at(id) != id % 7;
  std::printf("%ld wrong\n", wrong);
  // CHECK-NEXT: {{^0}} wrong
  std::printf("%d\n", Subset(set, std::vector{77, 5}).ids().front());
  // CHECK-NEXT: {{^5$}}
}
