// Advice runs after the operands have been evaluated, and before anything else in the expression.
#include <cstdio>
#include <string>
int counter = 0;
struct Box {
  int value;
  Box& self() { return *this; }
  int plus(int n) const { return value + n; }
};
int f1(int n) { return n; }
int f2(int a, int b) { return a + b; }
std::string ftext(const std::string& text) { return text; }
void fthrow() { throw 1; }
int main() {
  std::printf("%d\n", f1(counter));
  std::printf("%d\n", f2(counter, counter));
  std::printf("%d\n", f1(f1(7)));
  Box box{1};
  std::printf("%d\n", box.self().plus(f1(2)));
  std::printf("%s\n", ftext("text").c_str());
  try { fthrow(); } catch (int) { std::puts("caught"); }
}
