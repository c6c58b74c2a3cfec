#include <cstdio>
struct Tally { int n = 0; };
[[nodiscard]] long count(int& n, const char*) { return ++n; }
int main() { std::printf("%ld %s\n", count(Tally::instance().n, ""), Tally().name()); }
