#include <array>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>

int failures = 0;

// Each attempt gets the argument as it was given.
#define FLAKY(name)                                                                                \
  std::string name(std::string text) {                                                             \
    text += "+";                                                                                   \
    if (failures == 9) throw 9;                                                                    \
    if (failures-- > 0) throw std::runtime_error(text);                                            \
    return text;                                                                                   \
  }
FLAKY(flaky)
FLAKY(flaky_too)

int triple(int n) { return n *= 3; }
int triple_too(int n) { return n *= 3; }
int quietly() { return triple(1); }
template <class T> T same(T value) { return value; }

// Too large to lie among the advice's other variables.
std::array<int, 40> table() { return {++failures}; }

std::unique_ptr<int> hand_on(std::unique_ptr<int> owner) { return owner; }
std::unique_ptr<int> hand_on_too(std::unique_ptr<int> owner) { return owner; }
template <bool largest> int& pick(int& a, int& b) {
  if constexpr (largest) return a > b ? a : b;
  else return a;
}
template <class... T> int sum(T... terms) { return (++terms + ...); }
template <class... T> int all(T... terms) { return (++terms + ...); }
auto deduced(int n) { return n + 0.5; }
struct Thing {
  int size;
  explicit Thing(int n) : size(n) { size += ++n; }
};
void never() { std::puts("wrong"); }
std::string name() { return "converted"; }

std::array<int, 2> pair() { return {1, 2}; }
std::string product(int wanted) {
  for (const int a : pair())
    for (const int b : pair())
      if (a * b == wanted) return std::to_string(a) + std::to_string(b);
  return {};
}

int minus(int a, int b) { return a - b; }
int plus(int a, int b) { return a + b; }
struct OnlyCopied {
  int value;
  explicit OnlyCopied(int n) : value(n) {}
  OnlyCopied(const OnlyCopied&) = default;
  OnlyCopied(OnlyCopied&&) = delete;
};
OnlyCopied copied() { return OnlyCopied(5); }

int main() {
  for (const int count : {1, 5, 9}) {
    try {
      failures = count;
      std::puts(flaky("a").c_str());
    } catch (int) {
      std::puts("passed through");
    }
    try {
      failures = count;
      std::puts(flaky_too("a").c_str());
    } catch (int) {
      std::puts("passed through");
    }
  }
  for (const int n : {-1, 0, 2, 50}) {
    std::printf("= %d\n", triple(n));
    std::printf("= %d\n", triple_too(n));
  }
  std::printf("= %d\n", quietly());
  std::printf("= %d", same(1));
  std::printf(" %g\n", same(0.5));
  failures = 0;
  std::printf("%d\n", table()[0]);
  int a = 1, b = 2;
  pick<true>(a, b) = *hand_on(hand_on_too(std::make_unique<int>(7)));
  std::puts(product(2).c_str());
  never();
  std::printf("%d %d\n", b, sum(1, 2));
  std::printf("%d %g\n", all(1, 2), deduced(1));
  std::printf("%d %s\n", Thing(1).size, name().c_str());
  std::printf("%d %d %d\n", minus(7, 4), plus(7, 4), copied().value);
}
