// Kuramoto's oscillators: each is pulled towards the phases of three others, until all agree.
#include "network.hpp"

#include <hpcweave/options.hpp>

#include <cmath>
#include <cstdio>

using namespace network;

int main(int argc, char** argv) {
  Index n = 1000, steps = 100;
  parse_options(argc, argv, {{"n", n, "oscillators"}, {"steps", steps, "time steps"}});

  Network phases(n, 3, [n](Index node, Index k) { return (3 * node + k + 1) % n; });
  phases.fill([](Index node) { return 0.05 * double(node * node % 101); });

  for (Index step = 0; step < steps; ++step)
    phases.update([](Index node, double phase, std::span<const double> others) {
      double rate = 0.1 * double(node % 7);
      for (const double other : others) rate += std::sin(other - phase);
      return phase + 0.05 * rate;
    });

  const double x = phases.mean([](double phase) { return std::cos(phase); });
  const double y = phases.mean([](double phase) { return std::sin(phase); });
  std::printf("coherence %.17g\n", std::hypot(x, y));
}
