// The Jacobi workload as an unstructured grid: each cell lists its four neighbours. The cells are
// numbered row by row (the paper's CaseC) or at random (CaseR), and the DSL gets no coordinates.
#include <hpcweave/usgrid.hpp>

#include <bit>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <random>

using namespace hpcweave::usgrid;

struct Square {
  Map neighbours; // east, west, south, north
  Field<Id> site; // y * n + x, for the initial values and the checksum
};

Square make_square(Id n, bool shuffled, Storage storage) {
  const Set cells("cells", Index{n} * n, storage);
  std::vector<Id> number(cells.size()), site(cells.size());
  std::iota(number.begin(), number.end(), 0);
  if (shuffled) std::shuffle(number.begin(), number.end(), std::mt19937_64(1));
  const auto cell = [&](Id x, Id y) {
    return x < 0 || y < 0 || x >= n || y >= n ? outside() : number[y * n + x];
  };

  Rows rows = Rows::blank(cells.size(), 4);
  for (Id y = 0; y < n; ++y)
    for (Id x = 0; x < n; ++x) {
      const std::array around{cell(x + 1, y), cell(x - 1, y), cell(x, y + 1), cell(x, y - 1)};
      std::ranges::copy(around, rows[cell(x, y)].begin());
      site[cell(x, y)] = y * n + x;
    }
  return {Map(cells, cells, rows), Field<Id>(cells, "site", site)};
}

int main(int argc, char** argv) {
  int n = 512, steps = 100;
  std::string order = "consecutive";
  bool no_mmat = false, no_renumbering = false;
  parse_options(argc, argv,
                {{"n", n, "cells along a side", at_least(1)},
                 {"steps", steps, "Jacobi steps", at_least(0)},
                 {"order", order, "how cells are numbered", one_of({"consecutive", "random"})},
                 {"no-mmat", no_mmat, "search for every neighbour at every step"},
                 {"no-renumbering", no_renumbering, "store the cells as they are numbered"}});

  const Storage storage = no_renumbering ? Storage::as_numbered : Storage::renumbered;
  const auto [neighbours, site] = make_square(n, order == "random", storage);
  const Set& cells = site.set();
  cells.use_mmat(!no_mmat);

  Field<double> u(cells, "u");
  u.set_outside(1.0);
  for_each(cells, site, write(u), [n](Id site, double& u) {
    u = 1.0 + double((7 * (site % n) + 13 * (site / n)) % 101) / 101.0;
  });

  const auto jacobi = [](double u, Around<double> around) {
    return 0.2 * u + 0.2 * (around[0] + around[1] + around[2] + around[3]);
  };
  u.update(0, neighbours, jacobi); // the dry run
  const auto start = std::chrono::steady_clock::now();
  u.update(steps, neighbours, jacobi);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  Sum<unsigned long> checksum;
  for_each(cells, u, site, checksum, [](double u, Index site, auto checksum) {
    checksum += std::bit_cast<unsigned long>(u) * (2 * site + 1);
  });
  std::printf("glups %.3f checksum %016lx\n", 1e-9 * cells.size() * steps / time.count(),
              checksum.value());
}
