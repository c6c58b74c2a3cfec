// Inputs/old-increments-1.h5.xz is this program's checkpoint in version 1 of the format, so its kernels
// must not change. It is from between the two steps of a loop that adds, and holds that loop's terms.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ --aspects=checkpoint,%S/Inputs/stop_at.ah %s -o app
// RUN: ./app > expected
// RUN: %python -c "import lzma; open('run.h5', 'wb').write(lzma.open('%S/Inputs/old-increments-1.h5.xz').read())" && export HPCWEAVE_CHECKPOINT=run.h5
// RUN: env STOP_AT=70 not ./app 2>&1 | grep 'resuming from step 47'
// RUN: ./app | diff expected -
#include <hpcweave/usgrid.hpp>

#include <cstdio>

using namespace hpcweave::usgrid;

int main() {
  constexpr Id n = 300;
  const Set nodes("nodes", n), edges("edges", n);
  Rows rows;
  for (Id edge = 0; edge < n; ++edge) rows.push_back({edge * 7 % n, (edge + 1) * 7 % n});
  const Map ends(edges, nodes, rows);
  const Subset some(edges, std::vector{3, 4, 200});
  Field<double> u(nodes, "u");
  u.fill([](Id node) { return node % 11; });

  const auto diffuse = [](auto u, auto change) {
    change[0] = (u[1] - u[0]) / 7;
    change[1] = -change[0];
  };
  for (int round = 0; round < 20; ++round) {
    for_each(edges, u[ends], add(u, ends), diffuse);
    for_each(some, u[ends], add(u, ends), diffuse);
    const double first = u.at(21);
    std::printf("%a %a\n", first, u.values()[28]);
  }
}
