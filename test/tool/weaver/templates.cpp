// Join points in every form of template, macro and repeated header are woven.
// RUN: %cxx %s -o %t && %t > %t.plain
// RUN: %weave-and-run %S/Inputs/count.ah %s > %t.out && FileCheck %s < %t.out
// RUN: grep -v ^calls %t.out | diff %t.plain -
// Around advice that proceeds in a lambda moves the code into lambdas.
// RUN: sed "s/{ tjp->proceed();/{ [\&] { tjp->proceed(); }();/" %S/Inputs/count.ah > %t.ah
// RUN: %weave-and-run %t.ah %s | diff %t.out -
// CHECK: calls 34 executions 35
#include <concepts>
#include <cstdio>
#include <ranges>
#include <vector>

#define NAME one
#define VALUE 1
#include "Inputs/stamped.inc"
#define NAME two
#define VALUE 2
#include "Inputs/stamped.inc"

#define TWICE(x) ((x) + (x))
#define SPELLED(x) (std::puts(#x), x)
#define GETTER(name, value) int get_##name() { return value; }

namespace seen {
GETTER(five, 5)
constexpr int square(int n) { return n * n; }
template <std::integral T> int kind(T) { return 1; }
template <std::floating_point T> int kind(T) { return 2; }
auto abbreviated(auto x) { return x + 1; }
template <class T> struct Box {
  T value;
  template <int N> T times() const { return N * value; }
  static T zero() { return {}; }
  T outside() const;
  T operator+(const Box& other) const { return value + other.value; }
};
template <class T> T Box<T>::outside() const { return value; }
template <class T> struct Box<T*> {
  static int zero() { return -1; }
};
struct Shape { int area() const { return 6; } };
int measure(Shape) { return 7; }
} // namespace seen

// The near miss: other instantiations of the same calls are not advised.
struct Other { int area() const { return 8; } };
int measure(Other) { return 9; }

template <class T> int dependent(T t) { return t.area() + measure(t); }
template <class... T> int folded(T... t) { return (seen::kind(t) + ...); }
template <class... T> auto expanded(T... t) { return seen::square(t...); }
template <class T> concept HasArea = requires(T t) { t.area(); };
template <class T> auto detected(T t) -> decltype(t.area()) { return t.area(); }
template <class T> int branched(T t) {
  if constexpr (HasArea<T>) return t.area();
  else return 0;
}
template <template <class> class B> int by_template() { return B<int>::zero() + B<int*>::zero(); }
template <class T> struct Derived : seen::Box<T> {
  T get() const { return this->template times<3>() + seen::Box<T>::outside(); }
};
template <int N> const int variable = seen::abbreviated(N);

// Two lambdas' types look alike to woven code, and here they select other overloads.
namespace seen {
int weigh(int n, std::true_type) { return n; }
int weigh(const int& n, std::false_type) { return -n; }
struct Flag { explicit operator bool() const { return true; } };
}
namespace seen { template <class T> void drop(T* made) { delete made; } }
template <class T> void made_and_dropped() { seen::drop(new Derived<T>); }
template <class F> int either(F, int n) { return seen::weigh(n, typename std::is_empty<F>::type()); }

int main() {
  static_assert(seen::square(3) == 9 && HasArea<seen::Shape>);
  std::printf("%d %d %d\n", seen::one(), seen::two(), seen::get_five());
  std::printf("%d\n", TWICE(seen::one()));
  std::printf("%d\n", SPELLED(seen::two()));
  std::printf("%d %d\n", dependent(seen::Shape{}), dependent(Other{}));
  std::printf("%d %d\n", folded(1, 2.0, 'c'), expanded(4));
  std::printf("%d %d %d\n", detected(seen::Shape{}), branched(seen::Shape{}), branched(1));
  std::printf("%d %d %d\n", by_template<seen::Box>(), Derived<int>{{2}}.get(), variable<3>);
  std::printf("%g\n", seen::Box<double>{1} + seen::Box<double>{2});
  const auto generic = [](auto x) { return [&](auto y) { return seen::kind(x) + seen::kind(y); }; };
  const auto capture = [n = seen::one()] { return n; };
  std::printf("%d %d\n", [&](auto x) { return seen::kind(x); }(1.0), capture());
  (void)generic;
  made_and_dropped<int>();
  std::printf("%d %d\n", either([] {}, 1), either(capture, 2));
  if ([[maybe_unused]] const seen::Flag flag{}) std::puts("the compiler's own call is left alone");
  const std::vector numbers{1, 2, 3, 4, 5};
  for (const int n : numbers | std::views::filter([](int n) { return seen::square(n) > 9; }) |
                         std::views::transform([](auto n) { return seen::abbreviated(n); }))
    std::printf("%d\n", n);
  std::printf("%d %d\n", seen::square(numbers[0]), seen::abbreviated(2));
}
