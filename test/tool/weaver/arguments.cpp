// Advice changes nothing about how arguments and results travel.
// RUN: %cxx %s -o %t && %t > %t.plain
// RUN: %weave-and-run %S/Inputs/count.ah %s > %t.out && FileCheck %s < %t.out
// RUN: grep -v ^calls %t.out | diff %t.plain -
// Around advice that keeps a local moves the code into lambdas.
// RUN: sed "s/{ tjp->proceed/{ [[maybe_unused]] int local; tjp->proceed/" %S/Inputs/count.ah > %t.ah
// RUN: %weave-and-run %t.ah %s | diff %t.out -
// CHECK: calls 29 executions 28
#include <cstdarg>
#include <cstdio>
#include <initializer_list>
#include <memory>
#include <source_location>
#include <string>

struct Noisy {
  const char* name;
  explicit Noisy(const char* name) : name(name) { std::printf("make %s\n", name); }
  Noisy(const Noisy& other) : name(other.name) { std::printf("copy %s\n", name); }
  Noisy(Noisy&& other) : name(other.name) { other.name = nullptr; }
  ~Noisy() { if (name) std::printf("drop %s\n", name); }
};
struct Bits { unsigned three : 3; };
struct Pair { int a, b; };
struct Constants { static const int undefined = 4; };
int next_default() { static int n = 0; return ++n; }

namespace seen {
const char* category(int&) { return "lvalue"; }
const char* category(const int&) { return "const"; }
const char* category(int&&) { return "rvalue"; }
bool is_null(const int* p) { return p == nullptr; }
int sum(Pair p) { return p.a + p.b; }
int size(std::initializer_list<int> list) { return int(list.size()); }
template <int N> int extent(const char (&)[N]) { return N; }
int twice(int n) { return 2 * n; }
int apply(int (*f)(int), int n) { return f(n); }
int defaulted(int n = next_default()) { return n; }
unsigned line(std::source_location at = std::source_location::current()) { return at.line(); }
const Noisy& pass(const Noisy& noisy) { return noisy; }
Noisy make(const char* name) { return Noisy(name); }
int take(std::unique_ptr<int> p) { return *p; }
void raise(std::unique_ptr<int> p) { throw p; }
int& first(int (&array)[2]) { return array[0]; }
std::string&& forward(std::string&& s) { return std::move(s); }
int variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  int total = 0;
  while (count-- > 0) total += va_arg(list, int);
  va_end(list);
  return total;
}
struct Tag {
  friend int hidden(Tag) { return 11; }
  int qualified() & { return 1; }
  int qualified() && { return 2; }
};
int by_adl(Tag, int) { return 12; }
} // namespace seen

int overloaded(int n) { return n + 1; }
int overloaded(double) { return 0; }
int at_namespace_scope = seen::twice(3);
struct Initialised {
  int a = seen::twice(4), b;
  Initialised() : b(seen::twice(5)) {}
};

int main() {
  int n = 1, array[2] = {};
  const int c = 2;
  std::puts(seen::category(n));
  std::puts(seen::category(c));
  std::puts(seen::category(3));
  std::printf("%d %d\n", seen::is_null(0), seen::is_null({}));
  std::printf("%d %d\n", seen::sum({1, 2}), seen::sum({.a = 3, .b = 4}));
  std::printf("%d %d\n", seen::size({1, 2, 3}), seen::extent("four"));
  std::printf("%d %d\n", seen::twice(Bits{5}.three), seen::twice(Constants::undefined));
  std::printf("%d\n", seen::apply(overloaded, 1));
  seen::defaulted();
  std::printf("%d\n", seen::defaulted());
  std::printf("line %u\n", seen::line());
  std::printf("use %s\n", seen::pass(Noisy("temporary")).name);
  const Noisy& extended = seen::make("extended");
  std::printf("%d\n", seen::take(std::make_unique<int>(6)));
  try { seen::raise(std::make_unique<int>(8)); } catch (const std::unique_ptr<int>& p) { std::printf("%d\n", *p); }
  seen::first(array) = 7;
  std::printf("%d %s\n", array[0], seen::forward(std::string(40, 'x')).c_str());
  std::printf("%d\n", seen::variadic(2, 3, 4));
  seen::Tag tag;
  std::printf("%d %d %d %d\n", hidden(tag), by_adl(tag, {}), tag.qualified(), seen::Tag().qualified());
  const Initialised initialised;
  std::printf("%d %d %d %s\n", at_namespace_scope, initialised.a, initialised.b, extended.name);
}
