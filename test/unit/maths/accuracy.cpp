// Values are checked against MPFR. Flags, errno and complex numbers are checked against glibc.
#include "arguments.hpp"

#include <hpcweave/maths/functions.hpp>

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <mpfr.h>

#include <complex>
#include <map>

namespace {

using arguments::serious_flags;

template <class Function> Function* of_glibc(const std::string& name) {
  static void* const library = dlopen("libm.so.6", RTLD_NOW);
  return reinterpret_cast<Function*>(dlsym(library, name.c_str()));
}

template <class Real> std::string twin(const char* name) {
  return name + std::string(sizeof(Real) == 4 ? "f" : "");
}

class Exact {
public:
  explicit Exact(double value = 0) {
    mpfr_init2(value_, 80);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  Exact(const Exact&) = delete;
  ~Exact() { mpfr_clear(value_); }
  operator mpfr_ptr() { return value_; }

private:
  mpfr_t value_;
};

template <class... Arguments> long double exactly(auto reference, Arguments... x) {
  Exact result;
  reference(result, Exact(x)..., MPFR_RNDN);
  return mpfr_get_ld(result, MPFR_RNDN);
}

int mpfr_lgamma_alone(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, x, rounding);
}

/// In units of the last place. A wrong NaN, infinity or sign of zero is infinitely wrong.
template <class Real> double error_of(Real value, long double exact) {
  using Limits = std::numeric_limits<Real>;
  const Real nearest = Real(exact);
  if (std::isnan(value) || std::isnan(exact))
    return std::isnan(value) && std::isnan(exact) ? 0 : INFINITY;
  if (std::signbit(value) != std::signbit(exact)) return INFINITY;
  if (std::isinf(value) || std::isinf(nearest) || exact == 0)
    return value == nearest ? 0 : INFINITY;
  const int exponent = std::max(std::ilogb(exact) + 1, Limits::min_exponent);
  return double(std::ldexp(std::abs(value - exact), Limits::digits - exponent));
}

/// The serious flags that a call raises, and its errno unless that tells of an underflow.
template <class Real, class... Arguments>
std::pair<int, int> side_effects(Real (*function)(Arguments...), Arguments... x) {
  std::feclearexcept(FE_ALL_EXCEPT);
  errno = 0;
  const Real result = function(x...);
  const int flags = std::fetestexcept(serious_flags);
  return {flags, std::abs(result) < 1 ? 0 : errno};
}

#define ENTRY(name, ulps) {#name, ulps},
const std::map<std::string, double> bounds_for_constants = {HPCWEAVE_MATHS_FOLDED(
    ENTRY) HPCWEAVE_MATHS_FOLDED_BINARY(ENTRY) ENTRY(pow, HPCWEAVE_MATHS_ULPS)};

/// Checks one function at many arguments, and reports the worst.
template <class Reference, class Real, class... Arguments> class Checker {
public:
  Checker(const char* name, Real (*ours)(Arguments...) noexcept, Reference reference)
      : name_(twin<Real>(name)), ours_(ours), reference_(reference) {}

  void operator()(Arguments... x) {
    const auto place = [&] { return ((testing::Message() << std::hexfloat) << ... << Shown{x}); };
    const long double exact = exactly(reference_, x...);
    if (const double error = error_of(ours_(x...), exact); error > worst_)
      worst_ = error, worst_place_ = place().GetString();
    if (faults_ < 3 && side_effects(ours_, x...) != side_effects(glibc_, x...))
      ++faults_, ADD_FAILURE() << "flags or errno of " << name_ << place();

    if (std::isnormal(Real(exact)))
      worst_normal_ = std::max(worst_normal_, error_of(ours_(x...), exact));
    if (!std::isnormal(Real(exact * 0x1p-8)) || !std::isnormal(Real(exact * 2))) return;
    for (const int mode : arguments::rounding_modes) {
      std::fesetround(mode);
      const Real value = ours_(x...);
      std::fesetround(FE_TONEAREST);
      if (const double error = error_of(value, exact); error > worst_directed_)
        worst_directed_ = error, directed_place_ = place().GetString();
    }
  }

  void expect_within(double ulps) const {
    EXPECT_LE(worst_, ulps) << name_ << worst_place_;
    if (const auto bound = bounds_for_constants.find(name_); bound != bounds_for_constants.end()) {
      EXPECT_LE(worst_normal_, bound->second - 0.03) << name_;
    }
    EXPECT_LE(worst_directed_, 4) << "in another rounding mode, " << name_ << directed_place_;
    std::printf("%-8s %.3f ulp, %.3f in any mode\n", name_.c_str(), worst_normal_, worst_directed_);
  }

private:
  struct Shown {
    double value;
    friend std::ostream& operator<<(std::ostream& out, Shown it) { return out << ' ' << it.value; }
  };

  std::string name_, worst_place_, directed_place_;
  Real (*ours_)(Arguments...);
  Real (*glibc_)(Arguments...) = of_glibc<Real(Arguments...)>(name_);
  Reference reference_;
  double worst_ = 0, worst_normal_ = 0, worst_directed_ = 0;
  int faults_ = 0;
};

template <class Real> constexpr double tolerance = sizeof(Real) == 8 ? 1 : 0.51;

template <class Real> void check(const char* name, Real (*ours)(Real) noexcept, auto reference) {
  Checker checker(name, ours, reference);
  for (const Real x : arguments::all<Real>()) checker(x);
  checker.expect_within(tolerance<Real>);
}

template <class Real>
void check(const char* name, Real (*ours)(Real, Real) noexcept, auto reference) {
  Checker checker(name, ours, reference);
  for (const Real x : arguments::special<Real>())
    for (const Real y : arguments::special<Real>()) checker(x, y);
  const std::vector<Real> first = arguments::all<Real>(1), second = arguments::all<Real>(2);
  const Real range = std::log(std::numeric_limits<Real>::max()) * Real(1.06);
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    const Real x = first[i];
    checker(x, second[i]);
    checker(x, std::round(second[i * 7919 % second.size()]));
    // Powers over the whole range of results, which need all bits of the logarithm.
    checker(std::abs(x), range * Real(int(i % 201) - 100) / 100 / std::log(std::abs(x)));
  }
  checker.expect_within(tolerance<Real>);
}

#define mpfr_tgamma mpfr_gamma
#define CHECK_TWINS(name)                                                                          \
  TEST(Accuracy, name) {                                                                           \
    check(#name, hpcweave_##name, mpfr_##name);                                                    \
    check(#name, hpcweave_##name##f, mpfr_##name);                                                 \
  }

HPCWEAVE_MATHS_VECTORISED(CHECK_TWINS)
HPCWEAVE_MATHS_UNARY(CHECK_TWINS)
HPCWEAVE_MATHS_BINARY(CHECK_TWINS)
CHECK_TWINS(pow)

TEST(Accuracy, lgamma) {
  check("lgamma", hpcweave_lgammaf, mpfr_lgamma_alone);
  Checker checker("lgamma", hpcweave_lgamma, mpfr_lgamma_alone);
  for (const double x : arguments::all<double>()) checker(x);
  // Bisection leads to each zero, by way of ever smaller values.
  for (int half = 4; half < 40; ++half) {
    double pole = -std::ceil(half / 2.), middle = -std::floor(half / 2.) - 0.5;
    for (int i = 0; i < 54; ++i) {
      const double x = (pole + middle) / 2;
      checker(x);
      (exactly(mpfr_lgamma_alone, x) > 0 ? pole : middle) = x;
    }
  }
  checker.expect_within(1.5);

  for (const auto& [x, sign] : {std::pair{-0.0, -1}, {-0.5, -1}, {-1.5, 1}, {-2.5, -1}, {3, 1}}) {
    hpcweave_lgamma(x);
    EXPECT_EQ(signgam, sign) << x;
  }
}

/// Where a function is a wave, its error counts in units of the last place of the wave's height.
void check_bessel(const char* name, int n, auto ours, double tolerance) {
  const auto reference = of_glibc<long double(int, long double)>(name + std::string("l"));
  double worst = 0, worst_place = 0;
  for (const double x : arguments::all<double>()) {
    const long double exact = reference(n, x);
    std::feclearexcept(FE_ALL_EXCEPT);
    const double value = ours(x);
    EXPECT_EQ(std::fetestexcept(serious_flags) != 0, !std::isfinite(value) && !std::isnan(x)) << x;
    const bool is_wave =
        std::isfinite(exact) && std::isfinite(x) && std::abs(x) > std::abs(n) + 0.5;
    const double error = is_wave ? double(std::abs(value - exact) * std::sqrt(std::abs(x)) * 0x1p53)
                         : exact == 0 ? std::abs(value) * 0x1p1000
                                      : error_of(value, exact);
    if (!(error <= worst)) worst = error, worst_place = x;
  }
  EXPECT_LE(worst, tolerance) << name << '(' << n << ", " << worst_place << ')';
  std::printf("%s %-5d %.3f ulp\n", name, n, worst);
}

TEST(Accuracy, Bessel) {
  check_bessel("jn", 0, hpcweave_j0, 5);
  check_bessel("jn", 1, hpcweave_j1, 5);
  check_bessel("yn", 0, hpcweave_y0, 5);
  check_bessel("yn", 1, hpcweave_y1, 5);
  for (const int n : {0, -1, 2, -3, 7, 60}) {
    const double tolerance = 5 + 3 * std::abs(n);
    check_bessel("jn", n, [=](double x) { return hpcweave_jn(n, x); }, tolerance);
    check_bessel("yn", n, [=](double x) { return hpcweave_yn(n, x); }, tolerance);
  }
}

TEST(Accuracy, ExactResultsAreExact) {
  double factorial = 1, power_of_ten = 1;
  for (int n = 0; n <= 22; ++n, factorial *= n, power_of_ten *= 10) {
    EXPECT_EQ(hpcweave_tgamma(n + 1), factorial);
    EXPECT_EQ(hpcweave_exp10(n), power_of_ten);
    EXPECT_EQ(hpcweave_pow(10, n), power_of_ten);
    EXPECT_EQ(hpcweave_log10(power_of_ten), n);
  }
  for (int n = -1074; n < 1024; ++n) {
    EXPECT_EQ(hpcweave_exp2(n), std::ldexp(1, n));
    EXPECT_EQ(hpcweave_pow(2, n), std::ldexp(1, n));
    EXPECT_EQ(hpcweave_log2(std::ldexp(1, n)), n);
    EXPECT_EQ(hpcweave_cbrt(n * n * n), n);
    EXPECT_EQ(hpcweave_pow(n, 3), n * n * n);
    EXPECT_EQ(hpcweave_hypot(3 * n, 4 * n), 5 * std::abs(n));
  }
  EXPECT_EQ(hpcweave_acos(-1), M_PI);
  EXPECT_EQ(4 * hpcweave_atan(1), M_PI);
  EXPECT_EQ(hpcweave_exp(1), M_E);
  EXPECT_EQ(hpcweave_log(2), M_LN2);
}

TEST(Accuracy, SinesStayWithinOneInEveryMode) {
  for (const int mode : arguments::rounding_modes)
    for (int i = 0; i < 4000; ++i) {
      const double x = (i % 8) * M_PI / 2 + i * 1e-7 * (i % 3);
      std::fesetround(mode);
      const double largest = std::max({std::abs(hpcweave_sin(x)), std::abs(hpcweave_cos(x)),
                                       std::abs(double(hpcweave_sinf(float(x)))),
                                       std::abs(double(hpcweave_cosf(float(x))))});
      std::fesetround(FE_TONEAREST);
      ASSERT_LE(largest, 1) << x << " in mode " << mode;
    }
}

using Complex = __complex__ double;
using LongComplex = __complex__ long double;

/// Of the worse part. Annex G leaves signs open where there is a NaN, or an infinite angle.
double complex_error(Complex z, Complex value, LongComplex exact) {
  const bool has_open_signs = std::isnan(std::abs(__real__ z) + std::abs(__imag__ z)) ||
                              std::isnan(std::abs(__real__ exact) + std::abs(__imag__ exact)) ||
                              (std::isinf(__real__ z) && std::isinf(__imag__ z));
  const auto error = [&](double part, long double exact_part) {
    return has_open_signs ? error_of(std::abs(part), std::abs(exact_part))
                          : error_of(part, exact_part);
  };
  return std::max(error(__real__ value, __real__ exact), error(__imag__ value, __imag__ exact));
}

void check_complex(const std::string& name, Complex (*ours)(Complex)) {
  const auto reference = of_glibc<LongComplex(LongComplex)>(name + "l");
  double worst = 0;
  int faults = 0;
  const auto check_at = [&](double x, double y) {
    const Complex z{x, y};
    const double error = complex_error(z, ours(z), reference(z));
    worst = std::max(worst, error);
    if (error > 8 && ++faults < 8)
      ADD_FAILURE() << name << std::hexfloat << '(' << x << ", " << y << ") is off by " << error;
  };
  for (const double x : arguments::special<double>())
    for (const double y : arguments::special<double>()) check_at(x, y);
  const std::vector<double> first = arguments::all<double>(1), second = arguments::all<double>(2);
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    check_at(first[i], second[i]);
    check_at(first[i], second[i * 7919 % second.size()]);
  }
  std::printf("%-8s %.3f ulp\n", name.c_str(), worst);
}

#define CHECK_COMPLEX(name)                                                                        \
  TEST(ComplexAccuracy, name) { check_complex(#name, hpcweave_##name); }
HPCWEAVE_MATHS_COMPLEX(CHECK_COMPLEX)

TEST(ComplexAccuracy, cpow) {
  const auto reference = of_glibc<LongComplex(LongComplex, LongComplex)>("cpowl");
  for (const Complex z : {Complex{0, 0}, Complex{-8, 0}, Complex{0.3, -1.7}})
    for (const Complex w : {Complex{2, 0}, Complex{1. / 3, 0}, Complex{0.5, 1.25}}) {
      const std::complex<long double> exact = reference(z, w);
      const std::complex<long double> value = LongComplex(hpcweave_cpow(z, w));
      EXPECT_LE(std::abs(value - exact), 1e-15 * std::abs(exact));
    }
}

} // namespace
