#include <cstdio>
int total = 1;
class Grid {
  int scale = 10;
public:
  int cells[2] = {};
  int first() const { return cells[0]; }
};
int main() {
  total = 2;
  total += 3;
  const int old = total++;
  int* alias = &total;
  Grid grid, *pointer = &grid;
  grid.cells[0] = old;
  pointer->cells[1] = *alias;
  const int first = grid.first();
  std::printf("%d %d\n", first, pointer->cells[1]);
}
