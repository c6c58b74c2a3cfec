// Inputs/every-dsl-1.h5 is this program's checkpoint in version 1 of the format, from STOP=30, so its
// kernels and calls must not change. It resumes, also by way of a save in the present version.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ %s -o serial && ./serial | grep -v began > expected
// RUN: hpcweave-c++ --aspects=checkpoint,mpi,omp %s -o app
// RUN: rm -r out && mkdir out && echo drawn | tee out/{0,20}.png && cp %S/Inputs/every-dsl-1.h5 run.h5
// RUN: export HPCWEAVE_CHECKPOINT=run.h5
// RUN: env STOP=40 not ./app
// RUN: %python -c "import h5py; assert h5py.File('run.h5').attrs['version'] == 2"
// RUN: %mpirun -n 3 ./app > output && grep -v began output | diff expected -
// RUN: grep 'began at 1798597027 618985' output && grep drawn out/0.png && ls out | count 3
// RUN: cat late.txt | count 20
#include <hpcweave/particle.hpp>
#include <hpcweave/sgrid.hpp>
#include <hpcweave/usgrid.hpp>

#include <sys/time.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>

namespace sgrid = hpcweave::sgrid;
namespace usgrid = hpcweave::usgrid;
namespace particle = hpcweave::particle;
using hpcweave::Max;
using hpcweave::Sum;
using particle::Vec2;

int main() {
  std::filesystem::remove_all("out");
  std::filesystem::create_directory("out");
  timeval day{};
  gettimeofday(&day, nullptr);
  std::printf("began at %ld %ld\n", long(std::time(nullptr)), long(day.tv_usec));

  const sgrid::Grid<2> grid({8, 8}, {.block = {4, 4}});
  sgrid::Field u(grid, "u", sgrid::dirichlet(1.0));

  const usgrid::Set nodes("nodes", 20);
  std::vector<usgrid::Id> next(20);
  for (usgrid::Id node = 0; node < 20; ++node) next[node] = (node + 1) % 20;
  const usgrid::Map ring(nodes, nodes, usgrid::Rows(1, next));
  usgrid::Field<double> w(nodes, "w");
  w.fill([](usgrid::Id node) { return node * node; });

  particle::Particles<2> gas({{0, 0}, {4, 4}}, {.cutoff = 1.2});
  particle::Attribute<Vec2> push(gas, "push");
  gas.add_lattice({0, 0}, {4, 3}, 1);

  const auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < 45; ++round) {
    u.update([](auto u) { return (u(1, 0) + u(0, -1)) / 2; });
    Max<double> most;
    for_each(nodes, w, w[ring], write(w), most,
             [](double w, auto ahead, double& next_w, auto most) {
               next_w = (w + ahead[0]) / 2;
               most.offer(next_w);
             });
    particle::for_each(gas.pairs(), from_zero(push),
                       [](particle::Pair<2> pair, Vec2& push) { push += pair.r; });
    Sum<double> height;
    for_each(gas, write(gas.position()), push, height, [](Vec2& x, Vec2 push, auto height) {
      x += 0.01 * push;
      height += x[1];
    });
    // The file's sums were added in another order.
    std::printf("%a %a %.10g\n", u.at(3, 3), most.value(), height.value());

    if (round % 20 == 0 && std::chrono::steady_clock::now() >= start)
      write_png("out/" + std::to_string(round) + ".png", u);
    if (round >= 35) std::ofstream("late.txt", std::ios::app) << round << '\n';
    if (const char* stop = std::getenv("STOP"); stop && std::atoi(stop) == round)
      std::raise(SIGUSR1);
  }
}
