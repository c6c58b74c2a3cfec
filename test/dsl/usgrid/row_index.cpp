// An index that is not in a map's row is an error that names the loop's line and the index.
// RUN: hpcweave-c++ --aspects=mpi,omp -O2 -DNDEBUG %s -o %t
// RUN: %layouts '1x1 3x2' %t | FileCheck %s
// DEFINE: %{fails} = env OMP_NUM_THREADS=2 %root/test/Inputs/fails-in-time
// RUN: %{fails} %t add | FileCheck %s --check-prefix=ADD
// RUN: %{fails} %mpirun -n 2 %t read | FileCheck %s --check-prefix=READ
#include <hpcweave/usgrid.hpp>

#include <cstdio>

using namespace hpcweave::usgrid;

int main(int argc, char** argv) {
  const Id n = 40'000;
  const Set nodes("nodes", n), edges("edges", n);
  std::vector<Id> entries;
  for (Id i = 0; i < n; ++i) entries.insert(entries.end(), {i, (i + 1) % n});
  const Map ends(edges, nodes, Rows(2, entries)), near(nodes, nodes, Rows(2, entries));
  Field<double> u(nodes, "u"), w(edges, "w");
  MapField<double> weights(ends, "weights");

  // A plain span cannot throw, so the program ends, in whichever run of the loop.
  const std::string_view mistake = argc > 1 ? argv[1] : "";
  const int last = mistake.empty() ? 1 : 2;
  for (int run = 0; run < 2 && mistake != "read"; ++run)
    for_each(edges, add(u, ends), [last = run * last](auto row) {
      // ADD: error: {{.*}}row_index.cpp:[[@LINE-1]]: the kernel uses the index 2 in a row of 'u' that has 2 entries
      const std::span<double> change = row;
      for (int k = 0; k <= last; ++k) change[k] += k + 1;
    });
  for_each(edges, weights, write(w),
           [last](std::span<const double> a, double& w) { w = a[last * last]; });
  // READ: error: {{.*}}row_index.cpp:[[@LINE-2]]: the kernel uses the index 4 in a row of 'weights'

  for (const int k : {1, 2, -1}) {
    const auto attempt = [](const auto& loop) {
      try {
        loop();
        std::puts("accepted");
      } catch (const Error& error) {
        std::puts(error.what());
      }
    };
    attempt([&] { for_each(edges, add(u, ends), [k](auto change) { change[k] += 1; }); });
    attempt([&] { for_each(edges, write(weights), [k](RowOf<double> a) { a[k] = 5; }); });
    attempt([&] { for_each(edges, u[ends], write(w), [k](auto u, double& w) { w = u[k]; }); });
    attempt(
        [&] { u.update(near, [k](double u, auto around) { return u + around.is_outside(k); }); });
    attempt(
        [&] { for_each(edges, u[ends][near], write(w), [k](auto u, double& w) { w = u[k][0]; }); });
  }
  // CHECK-COUNT-5: accepted
  // CHECK-COUNT-5: row_index.cpp:{{[0-9]+}}: the kernel uses the index 2 in a row of '{{u|weights}}' that has 2 entries
  // CHECK-COUNT-5: the kernel uses the index -1 in a row

  // Rows that are given both ways are read as they were, in a loop's first run and in later ones.
  for (int run = 0; run < 3; ++run)
    for_each(edges, weights, write(weights),
             [](auto old, auto a) { a[0] = old[1], a[1] = old[0]; });
  for_each(edges, weights, write(w), [](auto a, double& w) { w = a[0] - a[1]; });
  std::printf("%g %g\n", u.at(n - 1), w.at(n - 1));
  // CHECK-NEXT: 5 5

  // An index that is wrong only in a row that leads outside. The loop is undone like any other.
  entries[n] = outside();
  const Map open_ends(edges, nodes, Rows(2, entries));
  Field<Vec3> x(nodes, "x");
  x.set_outside(Vec3{});
  try {
    for_each(edges, x[open_ends], add(u, open_ends),
             [](Around<Vec3> x, RowOf<double> change) { change[2 * x.is_outside(0)] = 1; });
  } catch (const Error& error) {
    std::printf("%s; %g %g\n", error.what(), u.at(0), u.at(n - 1));
  }
  // CHECK-NEXT: the kernel uses the index 2 in a row of 'u' {{.*}}; 5 5
}
