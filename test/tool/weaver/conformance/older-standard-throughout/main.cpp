#include <cstdio>
#include <string>
struct Point { int x = 3; };
template <class T> constexpr T square(T x) { return x * x; }
constexpr int nine() { return square(3); }
static_assert(nine() == 9);
int length(const std::string& text) { return static_cast<int>(text.size()); }
// A signature does not depend on how an explicit instantiation is written.
template <class T, class Size = long> struct Box {};
template struct Box<int>;
Box<int>* spare = nullptr;
void pack(Box<int>*) {}
int main() {
  pack(spare);
  Point point;
  try { throw square(point.x); } catch (int n) { std::printf("%d %d\n", n, length("ab")); }
}
