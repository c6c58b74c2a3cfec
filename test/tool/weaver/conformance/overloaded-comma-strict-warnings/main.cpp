#include <cstdio>
struct List {
  List& operator,(int n) { std::printf("%d", n); return *this; }
};
int main() {
  List list;
  list, 1, 2;
  std::puts("");
}
