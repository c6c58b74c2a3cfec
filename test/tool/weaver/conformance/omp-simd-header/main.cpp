#include <cstdio>
#include <vector>
int main() {
  std::vector<int> v(10, 1);
  int sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < 10; i += 2) sum += v[i];
  std::printf("%d\n", sum);
}
