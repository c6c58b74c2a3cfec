#include <cstdio>
int main() {
  int values[] = {6, 0};
  int* p = values;
  int n = *p;
  n++;
  n += 1;
  std::printf("%d %d\n", n / 2, n / values[1]);
}
