// A digest changes with each value that the code reads, by any route, and with nothing else: not
// with addresses, padding, what goes unread, the compiler or its flags.
// DEFINE: %{heap} = $(grep -oh -e '-Wl,--wrap[^ ]*' $(dirname $(which hpcweave))/../share/hpcweave/aspects/mpi.ah)
// RUN: hpcweave-c++ --aspects=%S/Inputs/digest.ah %{heap} -isystem %S/Inputs -Wall -Wextra -Werror %s %S/Inputs/digest_helpers.cpp -o %t
// RUN: %t > %t.out
// RUN: FileCheck %s --implicit-check-not=MISSED --implicit-check-not=ALARM < %t.out
// RUN: env HPCWEAVE_CXX="%clangxx" hpcweave-c++ --aspects=%S/Inputs/digest.ah %{heap} -isystem %S/Inputs -Wall -Wextra -Werror -O1 -DNDEBUG %S/Inputs/digest_helpers.cpp %s -o %t.clang
// RUN: %t.clang | diff %t.out -
// CHECK: by value: right
// CHECK: large tables that change late: right
#include "Inputs/digest_helpers.hpp"
#include "Inputs/pinned_reader.hpp"

#include <digest_library.hpp>
#include <hpcweave/parallel_safe.hpp>
#include <hpcweave/weaving/digest_hints.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <any>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <valarray>
#include <variant>
#include <vector>

using Digest = std::uint64_t;
template <class... Values> Digest digest_of(const Values&...) { return 0; }

/// As a DSL would, it calls the kernel through a closure of its own.
template <class Kernel> Digest of(const Kernel& kernel) {
  const auto outer = [&kernel](int i) -> double { return kernel(i); };
  return digest_of(outer);
}

/// Leaves `noise` in the stack and the heap that come next, and moves both.
[[gnu::noinline]] void litter(int noise) {
  volatile char stack[8192];
  for (volatile char& byte : stack) byte = char(noise);
  for (int size = 8; size < 1024; size += 8) {
    auto* volatile block = static_cast<char*>(std::malloc(size));
    std::memset(block, noise, size);
    if (size % 24 != 0) std::free(block);
  }
}

/// `make(value, noise)` must depend on `value` alone.
template <class Make> void check(const char* route, const Make& make, bool is_portable = true) {
  const auto run = [&](int value, int noise) {
    litter(noise);
    Digest (*volatile call)(const Make&, int, int) = [](const Make& it, int a, int b) { return it(a, b); };
    return call(make, value, noise);
  };
  const Digest first = run(1, 3), again = run(1, 4), other = run(2, 3);
  const bool is_refused = hpcweave::weaving::take_blind_spot() != nullptr;
  std::printf("%s: %s %016lx\n", route,
              first != again || is_refused ? "FALSE ALARM" : first == other ? "MISSED" : "right",
              is_portable ? first : 0);
}

/// `make` must meet a blind spot whose text has `cause`.
template <class Make> void refused(const char* cause, const Make& make) {
  make();
  const char* text = hpcweave::weaving::take_blind_spot();
  std::printf("%s: %s\n", cause, text && std::strstr(text, cause) ? "refused" : "MISSED");
}

/// After any number of digests, the very next one must show a change, and then its undoing.
template <class Kernel, class Set> bool shows_at_once(const Kernel& kernel, const Set& set) {
  set(0);
  const Digest unchanged = of(kernel);
  bool is_right = true;
  for (const int digests : {0, 1, 2, 3, 4, 12, 20}) {
    for (int i = 0; i < digests; ++i) is_right &= of(kernel) == unchanged;
    set(1);
    is_right &= of(kernel) != unchanged;
    set(0);
    is_right &= of(kernel) == unchanged;
  }
  return is_right;
}
#define ROUTE(route, ...) \
  check(route, []([[maybe_unused]] int a, [[maybe_unused]] int noise) -> Digest __VA_ARGS__)

struct Padded {
  char tag;
  double value;
  long double wide;
  unsigned low : 3, unread : 4, high : 9;
};
struct Parameters {
  double rate, seconds;
  double unset[4];
};
class Model {
public:
  Model(double rate, double seconds) : rate_(rate), seconds_(seconds) {}
  double operator()(int i) const { return rate() * i; }
  double seconds() const { return seconds_; }
  Digest through_this() const { return of([this](int) { return rate(); }); }
  Digest through_copy() const { return of([*this](int) { return rate_; }); }
  static void set(double value) { shared_ = value; }
  static double get() { return shared_; }

private:
  double rate() const { return rate_; }
  double rate_, seconds_;
  static inline double shared_ = 0;
};
struct Link {
  int value;
  Link* next;
};
namespace first { struct Rule { double a; double operator()(int) const { return a; } }; }
namespace second { struct Rule { float unread, b; double operator()(int) const { return b; } }; }

double global, unread_global;
const double* global_pointer;
namespace { Parameters settings; }
double helper(int i) { return global * i; }
double doubled(double x) { return 2 * x; }
double halved(double x) { return x / 2; }
Parameters& singleton() {
  static Parameters only;
  return only;
}
int lazy_source;
double lazy() {
  static const double value = lazy_source;
  return value;
}

struct Options {
  std::vector<double> rates{0, 0};
  std::string unread;
};
Options& options() {
  static Options only;
  return only;
}
Options& lasting_options() {
  static Options* const only = new Options;
  return *only;
}
double untouched() {
  static std::vector<double> table(3, 1.0);
  static const double* alias = &global;
  return table[1] + (alias != nullptr);
}
template <class T, int> T tuned{};
int moving_source;
double first_seen() {
  static const double value = moving_source;
  return value;
}
double& behind_a_static() {
  static const auto only = std::make_shared<double>();
  return *only;
}
double* allocated_on_first_use() {
  static auto* const table = new double[9];
  return table;
}
template <class T> T& kept() {
  static T value;
  return value;
}
double coefficients[4];
const double* first_coefficient = coefficients;
double sum_of_two(const double* values) { return values[0] + values[1]; }
template <class F> struct Adapter : Force {
  explicit Adapter(F f) : f(f) {}
  double at(double) const override { return f(); }
  F f;
};

struct Root { double shared = 0, unread = 0; };
struct Left : virtual Root { double left = 0; };
struct Right : virtual Root { double right = 0; };
struct Diamond : Left, Right {};

template <int D, class... Values> Digest in_template(double x, double y, Values... values) {
  return of([=](auto) {
    if constexpr (D == 2) return y + x + (values + ... + 0);
    else return x;
  });
}

template <int D> Digest only_in_3d(double dz, float dx) {
  const auto kernel = [=](int) {
    if constexpr (D == 3) return dz;
    return double(dx);
  };
  return of([kernel, last = 'c'](int i) { return kernel(i) + last; });
}

std::array<int, 1> steps() { return {}; }
struct Solver {
  double alpha, seconds;
  template <bool> Digest run(double beta, double unread) {
    for (const int i : steps()) {
      const double inner = alpha * beta * i;
      (void)inner;
    }
    (void)unread;
    return loop_digest;
  }
};

int main() {
  // Closures.
  ROUTE("by value", { return of([=](int) { return a; }); });
  ROUTE("by reference", { return of([&](int) { return a; }); });
  ROUTE("initialised", { return of([b = a + 0.5, c = 'c'](int) { return b + c; }); });
  ROUTE("never named", { return of([a, noise = std::to_string(noise)](int) { return a; }); });
  ROUTE("among constants", {
    const int n = 3; constexpr double k = 2; char c = 1; short s = 2; double d = a;
    return of([=](auto i) { int m = n; return (i > m ? k * i : c) + n * i + d * s; });
  });
  ROUTE("among constants, within a lambda", {
    constexpr double k = 2; [[maybe_unused]] constexpr std::array w{1, 2}; const int n = 2;
    const auto make = [&] {
      const auto helper = [=](int i) { std::array<int, n> two{i, w[1]}; return two[0] * k * a; };
      return [=, b = a](int i) { static_assert(k == 2); double row[n]{}; return helper(i) + row[1] + b; };
    };
    return of(make());
  });
  ROUTE("among constants that cannot be captured", {
    constexpr double k = 2;
    return [](int b) { return of([=](int) { return k * b; }); }(a) + of([=](int) { return [] { return k; }() * a; });
  });
  ROUTE("among constants, in a generic lambda", {
    constexpr double k = 2; const int n = 2;
    const auto helper = [=](auto i) { constexpr double twice = n * k; return twice * a + i; };
    return of([helper, b = a](int i) { return helper(i) + b; });
  });
  ROUTE("among constants of a template", {
    return []<int N>(auto b) {
      constexpr int n = N + 1; const int m = 2 * N; constexpr double k = 2;
      return [&] { return of([=](auto i) { double row[n]{}; return row[0] + m * k * b + i; }); }();
    }.operator()<1>(a);
  });
  ROUTE("nested", {
    const auto inner = [=](int i) { return a * i; };
    const auto outer = [&](auto i) { return [&] { return inner(i); }(); };
    return of(outer);
  });
  ROUTE("a binding", {
    const auto [x, y] = std::pair(a, noise);
    return of([&x = x](int) { return x; });
  });
  ROUTE("instantiations", { return in_template<1>(a, noise); });
  ROUTE("other instantiations", { return in_template<2>(0, a) ^ in_template<1>(0, noise); });
  ROUTE("a pack", { return in_template<2>(0, 0, 'c', a, 2.0); });
  ROUTE("a branch that is never taken", { return only_in_3d<2>(noise, a); });
  ROUTE("only asserted", { return of([=](int) { assert(noise > 0); return a; }); });
  ROUTE("only thrown", { return of([=](int i) { return i < 0 ? throw noise : a; }); });

  // Classes.
  ROUTE("padding", {
    Padded p; std::memset(&p, noise, sizeof p);
    p.tag = 1; p.value = 2; p.wide = a; p.low = 1; p.high = 300;
    return of([&](int) { return p.tag + p.value + p.wide + p.low + p.high; });
  });
  ROUTE("bit-fields", {
    Padded p{}; p.high = 256 * (a - 1); p.unread = noise;
    return of([=](int) { return p.low + p.high; });
  });
  ROUTE("unread members", {
    Parameters p; p.rate = a; p.seconds = p.unset[1] = noise;
    return of([=](int) { Parameters copy = p; return copy.rate; });
  });
  ROUTE("assigned whole", {
    Gas gas{0, double(a)};
    return digest_of([=](Gas& out) { out = gas; });
  });
  ROUTE("data", { Padded p; std::memset(&p, noise, sizeof p); p.tag = p.value = p.wide = p.low = p.high = 0; p.unread = a; return digest_of(1, p); });
  ROUTE("a function object", { return of(Model(a, noise)); });
  ROUTE("this", { return Model(a, noise).through_this(); });
  ROUTE("a copy of this", { return Model(a, noise).through_copy(); });
  ROUTE("namesakes", { return of(first::Rule{1}) + of(second::Rule{float(noise), float(a)}); });
  ROUTE("a local class", {
    struct Rule { int unread, c; double operator()(int) const { return c; } };
    return of(Rule{noise, a});
  });
  ROUTE("a union", {
    union { float narrow; double wide; } u;
    u.wide = a;
    return of([&](int i) { return i ? u.narrow : u.wide; });
  });
  ROUTE("overriders", {
    struct Constant : Force { double at(double) const override { return value; } double value, unread; };
    auto force = std::make_shared<Constant>(); force->value = a; force->unread = noise;
    return of([base = std::shared_ptr<Force>(force)](int i) { return base->at(i); });
  });

  ROUTE("a virtual base", {
    Diamond d; d.shared = a; d.unread = noise;
    return of([r = static_cast<const Right*>(&d)](int) { return r->shared + r->right; });
  });

  // The standard library.
  ROUTE("any", { return of([x = std::any(1.0 * a), none = std::any()](int) { return std::any_cast<double>(x) + none.has_value(); }); });
  ROUTE("a class in an any", {
    const std::any x = Parameters{1.0 * a, 1.0 * noise, {}};
    return of([&](int) { return std::any_cast<const Parameters&>(x).rate; });
  });
  ROUTE("weak_ptr", {
    const auto p = std::make_shared<int>(a);
    const std::weak_ptr<int> w = p, expired = std::make_shared<int>(noise);
    return of([=](int) { return expired.expired() ? *w.lock() : 0; });
  });
  ROUTE("a map's iterator", {
    std::map<int, int> m{{1, 0}, {2, a}, {3, 0}};
    return of([it = m.find(2), end = m.end()](int) { return it == end ? 0 : it->second; });
  });
  ROUTE("an unordered_map's iterator", {
    std::unordered_map<int, int> m{{2, a}};
    return of([it = m.find(2), end = m.end()](int) { return it == end ? 0 : it->second; });
  });
  ROUTE("vector", { std::vector<double> v(100); v.reserve(100 * noise); v[57] = a; return of([&](int i) { return v[i]; }); });
  ROUTE("vectors of structs", {
    std::vector<std::vector<Gas>> v(2, {{0, double(noise)}, {1, 1}}); v[1][1].gamma = a;
    return of([=](int i) { return v[i][i].gamma; });
  });
  ROUTE("vector<bool>", {
    std::vector<bool> v(100, noise == 3); v.resize(70); v.assign(70, false); v[67] = a == 1;
    return of([&](int i) { return bool(v[i]); });
  });
  ROUTE("array", { std::array<std::complex<float>, 3> v{}; v[2].imag(a); return of([=](int i) { return abs(v[i]); }); });
  ROUTE("string", { std::string s(9, char(noise)); s = std::to_string(a); return of([&](int i) { return s[i]; }); });
  ROUTE("string_view", { return of([s = std::string_view(a == 1 ? "one" : "two")](int i) { return s[i]; }); });
  ROUTE("span", { int v[] = {0, a, noise}; return of([s = std::span<int>(v, 2)](int i) { return s[i]; }); });
  ROUTE("fixed span", { int v[] = {0, a, noise}; return of([s = std::span(v).first<2>()](int i) { return s[i]; }); });
  ROUTE("deque", {
    std::deque<int> v(300 + noise, noise); v.erase(v.begin(), v.begin() + noise); v.assign(300, 0); v[290] = a;
    return of([&](int i) { return v[i]; });
  });
  ROUTE("list", { std::list<long double> v{0, 1.0L * a}; return of([&](int) { return v.back(); }); });
  ROUTE("forward_list", { std::forward_list<long double> v{0, 1.0L * a}; return of([&](int) { return v.front(); }); });
  ROUTE("map", {
    std::map<int, Gas> m;
    for (int i = 0; i < 101; ++i) m[i * noise % 101] = {0, double(noise)};
    m[99].gamma = a;
    return of([&](int i) { return m.at(i).gamma; });
  });
  ROUTE("unordered_map", {
    std::unordered_map<std::string, int> m;
    for (int i = 0; i < 41; ++i) m[std::to_string(i * noise % 41)] = 0;
    m["7"] = a;
    return of([&](int) { return m.at("7"); });
  });
  ROUTE("pointers that are looked up", {
    int v[] = {a, a}; v[noise % 2] = 0;
    const std::set<const int*> s{&v[0], &v[1]};
    return of([&](int i) { return s.count(&i); });
  });
  ROUTE("pointers that are gone through", {
    int v[] = {5, 5}; v[a % 2] = 0;
    const std::set<const int*> s{&v[0], &v[1]};
    return of([&](int) { double x = 1; for (const int* p : s) x = 2 * x + *p; return x; });
  });
  ROUTE("optional", {
    std::optional<int> none = noise; none.reset();
    return of([&, some = std::optional(a)](int) { return none.value_or(*some); });
  });
  ROUTE("variant", {
    std::variant<double, char> v = noise * 1.1; v = char(a);
    return of([&](int) { return std::visit([](auto x) -> double { return x; }, v); });
  });
  ROUTE("tuple", { return of([t = std::tuple<char, const int&, double>(1, a, 2)](int) { return get<1>(t); }); });
  ROUTE("unique_ptr", { auto p = std::make_unique<Model>(a, noise); return of([&](int i) { return (*p)(i); }); });
  ROUTE("reference_wrapper", { Model m(a, noise); return of(std::cref(m)); });
  ROUTE("function", { std::function<double(int)> f = Model(a, noise); return of(f); });
  ROUTE("a recursive function", {
    std::function<long(long)> f = [&](long i) { return i ? f(i - 1) : a; };
    return of(f);
  });
  ROUTE("which function", {
    std::function<float(int)> f = [](int) { return 1.0f; };
    if (a == 2) f = [](int) { return 2.0f; };
    return of(f);
  });

  // Pointers and C's arrays.
  ROUTE("a pointer", { Gas gas{1.0 * a, 1.0 * noise}; return of([p = &gas](int) { return p->gamma; }); });
  ROUTE("a pointer that is not followed", {
    const auto* wild = reinterpret_cast<const Gas*>(std::uintptr_t(4096 * noise));
    return of([=](int) { return a > 5 ? wild->gamma : 0; });
  });
  ROUTE("a long ring", {
    std::vector<Link> links(100000);
    for (int i = 0; i < 100000; ++i) links[i] = {i == 99999 ? a : 0, &links.at((i + 1) % 100000)};
    return of([p = &links.front()](int) { return p->next->value; });
  });
  ROUTE("data()", { std::vector<float> v(50); v[49] = a; return of([p = v.data()](int i) { return p[i]; }); });
  ROUTE("&v[1]", { std::vector<float> v(50); v[0] = a; return of([p = &v[1]](int i) { return *(p - i); }); });
  ROUTE("an array's name", { float v[9] = {}; v[8] = a; const float* p = v; return of([=](int i) { return p[i]; }); });
  ROUTE("new[]", { auto* p = new short[40]; p[30] = a; return of([=](int i) { return p[i]; }); });
  ROUTE("malloc", { auto* p = (short*)std::malloc(80); p[30] = a; return of([=](int i) { return p[i]; }); });
  ROUTE("make_unique<T[]>", { auto p = std::make_unique<long[]>(40); p[30] = a; return of([&](int i) { return p[i]; }); });
  ROUTE("&v.front()", { std::vector<float> v(50); v[49] = a; return of([p = &v.front()](int i) { return p[i]; }); });
  ROUTE("&v->at(1)", { auto own = std::vector<float>(50), *v = &own; own[49] = a; return of([p = &v->at(1)](int i) { return p[i]; }); });
  ROUTE("&*begin()", { std::vector<float> v(50); v[49] = a; return of([p = &*(v.begin() + 1)](int i) { return p[i]; }); });
  ROUTE("std::begin", { std::array<float, 9> v; v[8] = a; return of([p = std::begin(v)](int i) { return p[i]; }); });
  ROUTE("&valarray[0]", { std::valarray<float> v(50); v[49] = a; return of([p = &v[0]](int i) { return p[i]; }); });
  ROUTE("iterators", {
    std::vector<int> v(50); v.reserve(50 * noise); v[49] = a;
    for (int& each : v) ++each;
    return of([b = v.cbegin(), e = v.cend()](int) { return std::accumulate(b, e, 0); });
  });
  ROUTE("which element", { std::vector<int> v{0, 1, 2}; return of([it = v.begin() + a](int) { return *it; }); });
  ROUTE("a string's iterator", { std::string s = "at " + std::to_string(a); return of([it = s.begin()](int i) { return it[i]; }); });
  ROUTE("two ends", {
    std::vector<long> v{0, 0, 0, a};
    return of([b = v.data(), e = v.data() + 4](int) { return std::accumulate(b, e, 0L); });
  });
  ROUTE("growth after data()", {
    std::vector<float> v; v.reserve(20 * noise);
    const float* p = v.data();
    v.push_back(0); v.push_back(a);
    return of([=](int i) { return p[i]; });
  });
  ROUTE("c_str()", { std::string s = a == 1 ? "upwind" : "upward"; return of([p = s.c_str()](int) { return std::strcmp(p, "upwind"); }); });
  ROUTE("a row", { float v[4][4]; v[1][2] = a; const float* p = v[1]; return of([=](int i) { return p[i]; }); });
  ROUTE("rows as one", { float v[4][4]; v[3][2] = a; return of([p = &v[0][0]](int i) { return p[i]; }); });
  ROUTE("new[]{}", { auto* p = new short[std::abs(noise) * 0 + 9]{}; p[8] = a; return of([=](int i) { return p[i]; }); });
  ROUTE("new[]{...}", {
    auto** p = new int*[2]{new int[3]{1}, new int[3]{1, 1, a}};
    return of([=](int i) { return p[i][i]; });
  });
  ROUTE("realloc", {
    short* p = nullptr;
    for (int count = 1; count < 200; count *= 3) { p = (short*)std::realloc(p, 2 * count); if (count == 9) p[8] = a; }
    return of([=](int i) { return p[i]; });
  });
  ROUTE("aligned_alloc", { auto* p = (short*)std::aligned_alloc(64, 128); p[63] = a; return of([=](int i) { return p[i]; }); });
  ROUTE("posix_memalign", {
    void* block; if (posix_memalign(&block, 64, 128) != 0) std::abort();
    auto* p = (short*)block; p[63] = a;
    return of([=](int i) { return p[i]; });
  });
  ROUTE("deleted tables", {
    long *p = new long[8], *q = (long*)std::malloc(64);
    const auto kernel = [&, forced = false](int i) { return forced ? p[i] + q[i] : a; };
    delete[] p; std::free(q);
    for (int step = 0; step < 300; ++step) { of(kernel); auto* other = new long[8]; other[1] = noise; delete[] other; }
    litter(noise);
    return of(kernel);
  });
  ROUTE("a deleted object", {
    Gas* p = new Gas{1, 2}; delete p;
    litter(noise);
    return of([&, forced = false](int) { return forced ? p->gamma : a; });
  });
  ROUTE("a vector that has gone", {
    const double* p = nullptr;
    { std::vector<double> v(9); p = v.data(); }
    litter(noise);
    return of([&, forced = false](int i) { return forced ? p[i] : a; });
  });
  ROUTE("an object whose owner has gone", {
    auto owner = std::make_unique<Gas>();
    const auto kernel = [=, p = owner.get(), forced = false](int) { return forced ? p->gamma : a; };
    of(kernel); owner.reset(); litter(noise);
    return of(kernel);
  });
  ROUTE("a member of an allocated struct", {
    struct Setup { double dt; const void* own; };
    auto *s = (Setup*)std::malloc(sizeof(Setup)), *t = new Setup[2];
    *s = t[0] = {1.0 * a, s};
    return of([p = &s->dt, q = &t->dt](int i) { return p[i] + q[i]; });
  });
  ROUTE("new[] of classes", { auto* p = new std::vector<int>[3]; p[2] = {a}; return of([=](int i) { return p[i][i]; }); });
  ROUTE("make_shared<T[]>", { auto p = std::make_shared<long[]>(40); p[30] = a; return of([&](int i) { return p[i]; }); });
  ROUTE("a library's array", { library::Matrix m(30, 0); m(29, 29) = a; return of([&](int i) { return m(i, i); }); });
  check("an array that is aligned by hand", [](int a, int) {
    std::set<Digest> all;
    for (int tries = 0; tries < 8; ++tries) {
      const auto* m = new library::Matrix(30, 64);
      (*m)(29, 29) = a;
      all.insert(of([=](int i) { return (*m)(i, i); }));
    }
    return all.size() == 1 ? *all.begin() : 0;
  });
  ROUTE("a literal", { return of([p = a == 1 ? "upwind" : "upward"](int) { return std::strcmp(p, "upwind"); }); });
  ROUTE("void*", {
    Gas gas{1.0 * a, 1.0 * noise};
    void* context = &gas;
    return of([=](int) { return static_cast<const Gas*>(context)->gamma; });
  });
  ROUTE("an array behind void*", {
    std::vector<unsigned> v{0, 0, unsigned(a)};
    return of([context = (void*)v.data()](int i) { return static_cast<const unsigned*>(context)[i]; });
  });
  ROUTE("a void* that is not followed", {
    Gas gas{1.0 * noise, 0};
    return of([=, context = (void*)&gas](int) { return context ? Gas{1.0 * a, 0}.gamma : 0; });
  });
  ROUTE("an array that is partly set", { double v[64]; v[1] = a; return of([&](int i) { return v[i]; }); });
  ROUTE("a member that is partly set", { Parameters p; p.unset[1] = a; return of([&](int i) { return p.unset[i]; }); });
  ROUTE("which pointer to a function", { return of([f = a == 1 ? doubled : halved](int i) { return f(i); }); });

  check("which lambda", [](int a, int) {
    return of([f = a == 1 ? +[](short) { return 1; } : +[](short) { return 2; }](int) { return f(0); });
  }, false);
  check("which method", [](int a, int) {
    return of([f = a == 1 ? &Model::seconds : nullptr](int) { return (Model(1, 2).*f)(); });
  }, false);
  ROUTE("which of two objects", {
    const std::vector<int> x{1}, y{2};
    return of([&, z = a == 1 ? &x : &y](int i) { return x[i] + y[i] + z->at(i); });
  });
  ROUTE("an array of bytes", { std::vector<long> v{0, a}; return of([p = v.data()](int i) { return reinterpret_cast<const char*>(p)[i]; }); });
  ROUTE("one number beside an array", {
    double rate = a, table[2] = {};
    return of([&, one = &rate](int) { return one ? *one * sum_of_two(table) : 0; });
  });
  ROUTE("a constant pointer", { coefficients[3] = a; return of([](int i) { return first_coefficient[i]; }); });
  ROUTE("an array's end", {
    std::array<short, 3> v{0, 0, short(a)};
    return of([e = v.data() + 3](int i) { return e[-i]; });
  });
  ROUTE("an algorithm's iterator", { std::vector<long long> v{0, 5, a}; return of([it = std::ranges::find(v, 5)](int i) { return it[i]; }); });
  ROUTE("a deleter", {
    const std::unique_ptr<int, void (*)(int*)> p(new int(a), [](int* it) { delete it; });
    return of([&](int) { return *p; });
  });
  ROUTE("far behind an unordered_map", {
    Link e{a, nullptr}, d{0, &e}, c{0, &d}, b{0, &c}, first{0, &b};
    const std::unordered_map<int, Link> m{{1, first}};
    return of([&](int) { return m.at(1).next->next->next->next->value; });
  });

  // Variables.
  ROUTE("a global", { global = a; unread_global = noise; return of([](int i) { return helper(i); }); });
  ROUTE("a function", { global = a; return of(helper); });
  ROUTE("a global's member", { settings = {1.0 * a, 1.0 * noise, {}}; return of([](int) { return settings.rate; }); });
  ROUTE("a global pointer", { double x = a; global_pointer = &x; return of([](int) { return *global_pointer; }); });
  ROUTE("a private static", { Model::set(a); return of([](int) { return Model::get(); }); });
  ROUTE("a local static", { static int kept; kept = a; return of([](int) { return kept; }); });
  ROUTE("a singleton", { singleton().rate = a; return of([](int) { return singleton().rate; }); });
  ROUTE("a static that the code sets", {
    lazy_source = 7;
    if (noise == 4) lazy();
    return of([=](int) { return lazy() + a; });
  });
  ROUTE("a singleton with a constructor", {
    options().rates[1] = a; options().unread = std::to_string(noise);
    return of([](int i) { return options().rates[i]; });
  });
  ROUTE("a singleton on the heap", { lasting_options().rates[1] = a; return of([](int i) { return lasting_options().rates[i]; }); });
  ROUTE("statics that are yet to be initialised", {
    if (noise == 4) untouched();
    global = 0;
    return of([=](int) { return untouched() + a; });
  });
  ROUTE("a static's pointer", { behind_a_static() = a; return of([](int) { return behind_a_static(); }); });
  ROUTE("an array that a kernel has been the first to reach", {
    hpcweave::weaving::pause_listing(true);
    allocated_on_first_use()[8] = a;
    hpcweave::weaving::pause_listing(false);
    return of([](int i) { return allocated_on_first_use()[i]; });
  });
  ROUTE("a variable template", { tuned<double, 2> = a; return of([](int) { return tuned<double, 2>; }); });
  check("changed under a vouch", [](int a, int noise) {
    std::vector<int> hits(3, noise), table(3, a);
    return of([&](int i) { HPCWEAVE_PARALLEL_SAFE hits[i] += table[i]; return hits[0]; });
  });

  ROUTE("the environment", {
    setenv("RATE", a == 1 ? "1" : "2", 1); setenv("UNREAD", noise == 3 ? "3" : "4", 1);
    return of([](int) { return std::atof(std::getenv("RATE")); });
  });
  refused("name is not a constant", [] { return of([name = std::string("RATE")](int) { return !std::getenv(name.c_str()); }); });

  // Other units.
  ROUTE("their function", { Gas gas{1.0 * a, 1.0 * noise}; return of([=](int) { return pressure(gas); }); });
  ROUTE("their global", { set_gravity(a); elsewhere_unread = noise; return of([](int) { return gravity(); }); });
  ROUTE("their array", { return of([p = allocated_table(a)](int i) { return p[i]; }); });
  ROUTE("their vector", { return of([p = kept_table(a)](int i) { return p[i]; }); });
  ROUTE("their closure", { return of(scaling(a)); });
  ROUTE("their class", { return of([force = make_spring(a, noise)](int i) { return force->at(i); }); });

  ROUTE("their hidden class", { const Solid solid(a, noise); return of([&](int i) { return solid.stiffness(i); }); });
  ROUTE("their kernel", { std::vector<unsigned short> v(9); v[8] = a; return of(reading(v.data())); });
  ROUTE("members that an unwoven function may read", {
    const float values[] = {0, 0, float(a)};
    return of([table = Table{3, values}](int) { return unwoven_last(&table); });
  });

  // Libraries in system headers.
  ROUTE("a library's variable", { library::gravity = a; return of([](int i) { return library::weight(i); }); });
  ROUTE("a library's static member", { library::Settings<float>::tolerance = a; return of([](int) { return library::Settings<float>::tolerance; }); });
  ROUTE("a member that only a library names", { return of([s = library::Spring{1.0 * a, 1.0 * noise}](int) { return library::force(&s); }); });
  ROUTE("a library's constant statics", { return of([=](int) { return library::turns(1.0 * a); }); });
  refused("'only' (", [] { return of([](int i) { return library::scaled(i); }); });
  refused("computed from a variable", [] { return of([](int) { return library::first_weight(); }); });
  refused("has no summary", [] { return of([](int i) { return library::looked_up(i); }); });
  check("a library's state under a vouch", [](int a, int noise) {
    library::seed() = noise;
    return of([=](int) { HPCWEAVE_PARALLEL_SAFE const int seed = library::seed(); return a + seed; });
  });

  // Loops.
  ROUTE("a loop's member", { return Solver{1.0 * a, 1.0 * noise}.run<true>(1, noise); });
  ROUTE("a loop's variable", { return Solver{1, 1.0 * noise}.run<false>(a, noise); });

  // What cannot be read is refused.
  refused("unknown length", [] { return of([p = strdup("by the C library")](int i) { return p[i]; }); });
  refused("void*", [] { return of([p = std::malloc(8)](int) { return *static_cast<long*>(p); }); });
  refused("list or a deque", [] { std::list<int> v{1}; return of([it = v.begin()](int) { return *it; }); });
  refused("list or a deque", [] { std::deque<int> v{1}; return of([it = v.begin()](int i) { return it[i]; }); });
  refused("steps such iterators", [] { std::set<long> v{1, 2}; return of([it = v.begin()](int) { return *std::next(it); }); });
  refused("a union", [] { union { const double* many; double one; } u{}; return of([=](int i) { return i ? *u.many : u.one; }); });
  refused("without a name", [] {
    const Adapter adapter([] { return 1.0; });
    return of([&force = static_cast<const Force&>(adapter)](int) { return force.at(0); });
  });
  refused("static of a function template", [] { return of([](int) { return kept<int>() + kept<float>(); }); });
  refused("initialiser", [] {
    first_seen();
    moving_source = 1;
    return of([](int) { return first_seen(); });
  });

  // A large table is hashed again only if it has been written, in whatever way.
  std::vector<double> table(300'000);
  const auto look_up = [&](int i) { return table[i]; };
  bool is_right = true;
  for (const int i : {0, 131'072, 200'000, 299'999})
    is_right &= shows_at_once(look_up, [&](double value) { table[i] = value; });
  int ends[2];
  is_right &= pipe(ends) == 0 && shows_at_once(look_up, [&](double value) {
    is_right &= write(ends[1], &value, 8) + read(ends[0], &table[5000], 8) == 16;
  });
  // Two kernels watch the same pages.
  std::vector<Gas> gases(20'000);
  const auto gamma = [&](int i) { return gases[i].gamma; };
  const auto seconds = [&](int i) { return gases[i].seconds; };
  for (int i = 0; i < 9; ++i) of(seconds);
  is_right &= shows_at_once(gamma, [&](double value) { gases[9000].gamma = value; of(seconds); });
  std::vector<std::vector<float>> rows(100, std::vector<float>(300));
  is_right &= shows_at_once([&](int i) { return rows[i][i]; }, [&](int value) { rows[50][7] = value; });
  std::map<int, int> sparse;
  for (int i = 0; i < 1500; ++i) sparse[2 * i] = 0;
  is_right &= shows_at_once([&](int i) { return sparse.at(i); }, [&](int value) { sparse[700] = value; });
  // Pages that are given back, or mapped anew, hold zeros without having been written.
  const auto map = [](void* at) { return mmap(at, 1 << 18, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | (at ? MAP_FIXED : 0), -1, 0); };
  const std::span pages(static_cast<char*>(map(nullptr)), 1 << 18);
  const auto byte = [=](int i) { return pages[i]; };
  is_right &= shows_at_once(byte, [&](int value) { value ? madvise(pages.data(), pages.size(), MADV_DONTNEED) : pages[9999] = 1; });
  is_right &= shows_at_once(byte, [&](int value) { value ? void(map(pages.data())) : void(pages[9999] = 1); });
  // A device writes to pinned pages by itself.
  std::vector<double> received(20'000);
  if (const PinnedReader device(&received[10'000], sizeof(double)); device.works())
    is_right &= shows_at_once([&](int i) { return received[i]; }, [&](double value) {
      is_right &= write(ends[1], &value, 8) + device.read(ends[0]) == 16;
    });
  std::printf("large tables that change late: %s\n", is_right ? "right" : "MISSED");
}
