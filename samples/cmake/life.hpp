// Conway's Game of Life on a torus.
#pragma once

#include <hpcweave/sgrid.hpp>

using Board = hpcweave::sgrid::Field<int, 2>;

void evolve(Board& board, hpcweave::Index generations);
long population(const Board& board);
