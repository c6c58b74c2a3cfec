#include "life.hpp"

using namespace hpcweave::sgrid;

void evolve(Board& board, Index generations) {
  board.update(generations, [](auto alive) {
    const int neighbours = alive(-1, -1) + alive(0, -1) + alive(1, -1) + alive(-1, 0) +
                           alive(1, 0) + alive(-1, 1) + alive(0, 1) + alive(1, 1);
    return neighbours == 3 || (neighbours == 2 && alive(0, 0));
  });
}

long population(const Board& board) {
  Sum<long> count;
  for_each(board.all(), board, count, [](int alive, auto count) { count += alive; });
  return count.value();
}
