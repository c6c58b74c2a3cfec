// Heat spreading from a hot spot in a square plate whose edges are held at zero.
#pragma once

#include <hpcweave/sgrid.hpp>

using Temperature = hpcweave::sgrid::Field<double, 2>;

Temperature hot_spot(const hpcweave::sgrid::Grid<2>& plate);
void diffuse(Temperature& temperature, hpcweave::Index steps);
double total_heat(const Temperature& temperature);
