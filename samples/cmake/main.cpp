// Starts from the R-pentomino, which settles at 116 cells after 1103 generations.
#include "life.hpp"

#include <cstdio>

using namespace hpcweave::sgrid;

int main(int argc, char** argv) {
  Index n = 600, steps = 1103;
  parse_options(argc, argv,
                {{"n", n, "cells along a side", at_least(4)}, {"steps", steps, "generations"}});

  Board board(Grid<2>({n, n}), "alive", periodic());
  for (const auto& [i, j] : {std::pair{0, -1}, {1, -1}, {-1, 0}, {0, 0}, {0, 1}})
    board.set({n / 2 + i, n / 2 + j}, 1);
  evolve(board, steps);
  std::printf("population %ld\n", population(board));
}
