#include "heat.hpp"

#include <cstdio>

using namespace hpcweave::sgrid;

int main(int argc, char** argv) {
  Index n = 600, steps = 100;
  parse_options(argc, argv, {{"n", n, "cells along a side"}, {"steps", steps, "time steps"}});

  const Grid<2> plate({n, n}, {.size = {2, 2}, .origin = {-1, -1}});
  Temperature temperature = hot_spot(plate);
  diffuse(temperature, steps);
  std::printf("heat %.17g centre %.17g\n",
              total_heat(temperature) * plate.spacing(0) * plate.spacing(1),
              temperature.at(n / 2, n / 2));
}
