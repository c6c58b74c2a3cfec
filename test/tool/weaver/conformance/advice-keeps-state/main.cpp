// Advice that keeps variables across proceed(), uses the result, or depends on a flow.
#include <array>
#include <cstdio>
#include <string>

struct Noisy {
  ~Noisy() { std::printf("local "); }
};

void risky(int n) {
  const Noisy local;
  if (n == 1) throw 1;
  if (n == 0) return;
  std::printf("end ");
}

std::string label(bool fails) {
  if (fails) throw 3;
  return "label";
}

void retried() { std::printf("try "); }
void called() { std::printf("called "); }

std::array<int, 3> table() { return {4, 5, 6}; }

int find(int wanted) {
  const Noisy local;
  for (const int each : table())
    if (each == wanted) return each;
  if (wanted < 0)
    return std::printf("comma "), -1;
  else
    return {};
}

struct Pair {
  int a, b;
  Pair swapped() { return {b, a}; }
  int& pick() { return a; }
};

int count_down(int n) { return n == 0 ? 0 : 1 + count_down(n - 1); }

void bump(int& n) { ++n; }
void bump_too(int& n) { ++n; }

template <class Work> void line(Work work) {
  try {
    work();
  } catch (int number) {
    std::printf("caught %d ", number);
  }
  std::puts(".");
}

int main() {
  line([] { risky(0); });
  line([] { std::printf("%s ", label(false).c_str()); });
  line([] { retried(); });
  line([] { called(); });
  line([] { risky(1); });
  line([] { risky(2); });
  line([] { label(true); });
  for (const int wanted : {5, -1, 9}) line([=] { std::printf("%d ", find(wanted)); });
  Pair pair{1, 2};
  line([&] { std::printf("%d %d ", pair.swapped().a, pair.pick()); });
  line([] { count_down(3), count_down(1); });
  line([&] { bump(pair.a), bump_too(pair.a); });
}
