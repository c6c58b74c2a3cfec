#include <array>
#include <cstdio>
#include <vector>
int weight(int i) { return i; }
int main() {
  std::array<int, 2> bins{};
  std::vector<int> v(4, 1);
#pragma omp parallel for collapse(2) num_threads(2)
  for (std::size_t i = 0; i < v.size(); ++i)
    for (auto it = v.begin(); it != v.end(); ++it) {
#pragma omp atomic
      bins[i % 2] = bins[i % 2] + weight(*it);
    }
  std::printf("%d %d\n", bins[0], bins[1]);
}
