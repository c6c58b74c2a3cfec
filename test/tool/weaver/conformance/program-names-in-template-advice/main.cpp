#include <cstdio>
class Safe { int code = 42; public: void open() {} };
int main() { Safe().open(); }
void report(int code) { std::printf("%d\n", code); }
