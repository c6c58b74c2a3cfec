// A header's closure has the same layout in woven and plain units, and a digest can read it. The
// plain unit is linked first, so its copies of the header's functions make the closures.
// RUN: for compiler in c++ "%clangxx"; do \
// RUN:   $compiler -std=c++20 -DPLAIN -c %s -o %t.o && \
// RUN:   hpcweave-c++ --aspects=%S/Inputs/digest.ah $compiler %t.o %s -o %t && \
// RUN:   %t | FileCheck %s --match-full-lines || exit 1; done
// CHECK-NOT:  {{.}}
// CHECK:      62 noticed
// CHECK-NEXT: 6398 noticed
// CHECK-NEXT: 51198 noticed
// CHECK-NEXT: 6398 noticed
// CHECK-NEXT: 222 noticed
// CHECK-NEXT: 6398 noticed
// CHECK-NEXT: 300
// CHECK-NEXT: refused
#include "Inputs/shared_closures.hpp"

#ifdef PLAIN
void make_closures() {
  for_each_closure(1, [](const auto&) {});
  chosen(1.0, 2.0);
}
#else
#include "Inputs/beside_runtime.hpp"

#include <hpcweave/weaving/digest_hints.hpp>

#include <cstdio>
#include <vector>

template <class Value> std::uint64_t digest_of(const Value&) { return 0; }

int main() {
  std::vector<double> values;
  std::vector<std::uint64_t> digests;
  const auto note = [&](const auto& closure) {
    const auto kernel = [&] { return closure(100.0); };
    values.push_back(kernel());
    digests.push_back(digest_of(kernel));
  };
  for (const double h : {2, 3}) {
    for_each_closure(h, note);
    note(nested(h));
  }
  if (const char* unread = hpcweave::weaving::take_blind_spot()) std::puts(unread);
  for (std::size_t i = 0, count = values.size() / 2; i < count; ++i)
    std::printf("%g %s\n", values[i], digests[i] != digests[count + i] ? "noticed" : "missed");

  const auto unforeseen = chosen(3.0, 4.0);
  std::printf("%g\n", unforeseen(100.0));
  digest_of([&] { return unforeseen(100.0); });
  std::puts(hpcweave::weaving::take_blind_spot() ? "refused" : "trusted");
}
#endif
