// For utils/check-slurm: takes its time until Slurm has restarted it, and adds up its input.
#include <hpcweave/sgrid.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

using namespace hpcweave::sgrid;

int main() {
  double total = 0;
  for (double number = 0; std::scanf("%lf", &number) == 1;) total += number;

  const Grid<1> grid({60}, {.block = {10}});
  Field u(grid, "u", dirichlet(1 + total));
  for (int step = 0; step < 1000; ++step) {
    u.update([](auto u) { return (u(-1) + u(1)) / 2; });
    if (!std::getenv("SLURM_RESTART_COUNT"))
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  std::printf("%a\n", u.at(30));
}
