#include "heat.hpp"

#include <cmath>

using namespace hpcweave::sgrid;

Temperature hot_spot(const Grid<2>& plate) {
  Temperature temperature(plate, "temperature", dirichlet(0.0));
  temperature.fill([](Cell c) { return std::exp(-50 * (c.x * c.x + c.y * c.y)); });
  return temperature;
}

void diffuse(Temperature& temperature, Index steps) {
  temperature.update(steps, [](auto t) {
    return t(0, 0) + 0.2 * (t(1, 0) + t(-1, 0) + t(0, 1) + t(0, -1) - 4 * t(0, 0));
  });
}

double total_heat(const Temperature& temperature) {
  Sum<double> total;
  for_each(temperature.all(), temperature, total, [](double t, auto total) { total += t; });
  return total.value();
}
