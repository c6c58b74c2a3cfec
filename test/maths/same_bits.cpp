// The maths functions give one set of bits with any compiler, flags, layout and processor, in
// vectorised loops and outside them, and whether or not their arguments are constants.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ -O0 %s -lm -o plain && ./plain > expected && FileCheck %s < expected
// RUN: env GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4 ./plain | diff expected -

// RUN: hpcweave-c++ --aspects=mpi,omp -O2 -Wall -Wextra -Werror %s -c -o woven.o
// RUN: hpcweave-c++ --aspects=mpi,omp woven.o -o woven
// RUN: %layouts '1x1 3x2' ./woven | diff expected -
// RUN: nm -u woven.o | FileCheck %s --check-prefix=VECTORISED

// RUN: hpcweave-c++ --compiler=clang++ -O3 -march=native -Wall -Wextra -Werror %s -c -o clang.o
// RUN: hpcweave-c++ --compiler=clang++ clang.o -lm -o clang && ./clang | diff expected -
// RUN: nm -u clang.o | FileCheck %s --check-prefix=VECTORISED

// No call is left for the C library.
// RUN: nm -u plain woven clang | not grep -E ' c?(a?(sin|cos|tan)h?|exp|log|pow|sincos|hypot)f?@'
#include <hpcweave/random.hpp>
#include <hpcweave/sgrid.hpp>

#include <bit>
#include <cmath>
#include <complex>
#include <cstdio>
#include <random>

using namespace hpcweave::sgrid;

namespace {

struct Digest {
  std::uint64_t bits = 0;

  void add(double x) { bits = (std::rotl(bits, 7) ^ std::bit_cast<std::uint64_t>(x)) * 0x9e3779b1; }
  void add(std::complex<double> z) { add(z.real()), add(z.imag()); }
  void print(const char* name) const { std::printf("%s %016lx\n", name, bits); }
};

/// For 0 < x < 1.
template <class Real> [[gnu::always_inline]] inline void add_each_function(Digest& digest, Real x) {
  using namespace std;
  for (const double y :
       {double(exp(x)),          double(exp2(x)),        double(exp10(x)),   double(expm1(x)),
        double(log(x)),          double(log2(x)),        double(log10(x)),   double(log1p(x)),
        double(cbrt(x)),         double(sin(9 * x)),     double(cos(9 * x)), double(tan(x)),
        double(asin(x)),         double(acos(x)),        double(atan(x)),    double(sinh(x)),
        double(cosh(x)),         double(tanh(x)),        double(asinh(x)),   double(acosh(1 + x)),
        double(atanh(x)),        double(erf(x)),         double(erfc(x)),    double(tgamma(x)),
        double(lgamma(x)),       double(pow(x, x)),      double(pow(2, x)),  double(pow(10, x)),
        double(hypot(x, 1 + x)), double(atan2(x, 1 - x))})
    digest.add(y);
}

/// Results at and beside powers of two, below which doubles lie closer together.
[[gnu::always_inline]] inline void add_round_results(Digest& digest, double one) {
  using namespace std;
  for (const double y : {cos(one - 1), cosh(one - 1), erfc(one - 1), tgamma(one), tgamma(2 * one),
                         tgamma(3 * one), tanh(30 * one), erf(7 * one), sin(M_PI / 2 * one),
                         sin(M_PI / 6 * one), cos(M_PI / 3 * one), sinh(asinh(one)), asin(sin(one)),
                         expm1(log(2 * one)), atanh(tanh(one)), acosh(cosh(one)), asinh(sinh(one))})
    digest.add(y);
}

double hidden(double x) {
  const volatile double copy = x;
  return copy;
}

/// Several of these are not the nearest doubles, which a compiler's own evaluation would give.
template <int... n> bool constants_agree(std::integer_sequence<int, n...>) {
  Digest known, unknown;
  (known.add(std::sin(n)), ...);
  (known.add(std::cos(n * 0.1)), ...);
  (known.add(std::cosh(n * 0.01)), ...);
  (known.add(std::exp(std::complex(0.01 * n, 1.))), ...);
  for (const int i : {n...}) unknown.add(std::sin(hidden(i)));
  for (const int i : {n...}) unknown.add(std::cos(hidden(i * 0.1)));
  for (const int i : {n...}) unknown.add(std::cosh(hidden(i * 0.01)));
  for (const int i : {n...}) unknown.add(std::exp(std::complex(hidden(0.01 * i), 1.)));
  add_round_results(known, 1), add_round_results(unknown, hidden(1));
  add_each_function(known, 0.3), add_each_function(unknown, hidden(0.3));
  add_each_function(known, 0.3F), add_each_function(unknown, float(hidden(0.3F)));

  for (int i = 0; i < 5000; ++i) {
    const double x = i == 1 ? INFINITY : 0.37 * i;
    for (const double y : {std::pow(x, 2), std::pow(x, 0.5), std::pow(x, -1), std::pow(x, 3)})
      known.add(y);
    for (const double y : {2., 0.5, -1., 3.}) unknown.add(std::pow(x, hidden(y)));
  }
  return known.bits == unknown.bits;
}

template <class Real> void run_kernel(const char* name) {
  const Grid<2> grid({67, 30}, {.block = {23, 10}});
  Field<Real, 2> u(grid, name);
  u.fill([](Cell c) { return Real(0.01 + 0.001 * double(c.i + 67 * c.j)); });
  u.update(3, [](auto u) {
    const Real x = u(0, 0);
    return std::exp(std::sin(40 * x)) + std::pow(std::cos(x) + 2, x / 8) + std::log(x + 1);
  });
  Digest digest;
  for (int j = 0; j < 30; ++j)
    for (int i = 0; i < 67; ++i) digest.add(u.at(i, j));
  digest.print(name);
}
// VECTORISED-DAG: _ZGV{{.*}}v_hpcweave_exp{{$}}
// VECTORISED-DAG: _ZGV{{.*}}v_hpcweave_log{{$}}
// VECTORISED-DAG: _ZGV{{.*}}v_hpcweave_sin{{$}}
// VECTORISED-DAG: _ZGV{{.*}}v_hpcweave_cos{{$}}
// VECTORISED-DAG: _ZGV{{.*}}vv_hpcweave_pow{{$}}
// VECTORISED-DAG: _ZGV{{.*}}v_hpcweave_expf

} // namespace

int main() {
  std::printf("constants agree %d\n", constants_agree(std::make_integer_sequence<int, 60>()));
  run_kernel<double>("doubles");
  run_kernel<float>("floats");

  Digest reals, complexes, draws;
  double (*const volatile pointer)(double) = std::sin;
  hpcweave::Random random(1, 2);
  for (int i = 0; i < 5000; ++i) {
    const double x = random.uniform();
    add_each_function(reals, x);
    add_each_function(reals, float(x));
    reals.add(pointer(100 * x));
    reals.add(j0(30 * x) + yn(3, 30 * x));
    const std::complex z(3 * x, random.uniform(-2, 2));
    for (const auto w : {exp(z), log(z), sqrt(z), pow(z, z), sin(z), tanh(z), acos(z), atan(z),
                         std::polar(abs(z), arg(z))})
      complexes.add(w);
    draws.add(random.normal());
    draws.add(std::lognormal_distribution()(random));
    draws.add(std::gamma_distribution(0.7)(random));
    draws.add(std::poisson_distribution(40.)(random));
  }
  reals.print("reals");
  complexes.print("complexes");
  draws.print("draws");
}
// The unit tests show that these values are right; this shows that every machine has the same.
// CHECK: constants agree 1
// CHECK-NEXT: doubles 63388799b751dce8
// CHECK-NEXT: floats 6ba11e55f03fa628
// CHECK-NEXT: reals c0c8bfeec76e6a4e
// CHECK-NEXT: complexes d11035884ce8e19a
// CHECK-NEXT: draws 731433a6f7ce2c67
