/// Seeded arguments for the maths functions.
#pragma once

#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <random>
#include <vector>

namespace arguments {

inline constexpr int serious_flags = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
inline constexpr int rounding_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

/// How many of each kind are drawn. MATHS_SAMPLES asks for a longer search.
inline int samples() {
  const char* setting = std::getenv("MATHS_SAMPLES");
  return setting ? std::atoi(setting) : 300;
}

template <class Real> std::vector<Real> with_negatives(std::vector<Real> values) {
  for (std::size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
  return values;
}

template <class Real> std::vector<Real> special() {
  using Limits = std::numeric_limits<Real>;
  return with_negatives<Real>({0, Limits::denorm_min(), Limits::min(), Limits::epsilon(), 0.5, 1, 2,
                               2.5, 3, 1000, Limits::max(), Limits::infinity(),
                               Limits::quiet_NaN()});
}

/// Numbers at and beside the places where an algorithm changes, or is hard put.
template <class Real> std::vector<Real> edges() {
  using Limits = std::numeric_limits<Real>;
  std::vector<double> places = {0.78,    22,      26,       27.2, 28,     50,     87,
                                88.7228, 103.972, 171.6243, 307,  308.25, 323.6,  708,
                                709.782, 710.475, 745.133,  1020, 1023.9, 1074.5, 0x1.6bp-1};
  places.push_back(0x1.6ac5b262ca1ffp849); // Of all doubles, the nearest to a multiple of pi / 2.
  for (int i = 1; i <= 40; ++i) places.insert(places.end(), {i * 0.5, i * M_PI / 4, i / 64.});
  for (int i = -66; i <= 66; ++i) places.push_back(std::ldexp(1, i));
  std::vector<Real> values;
  for (const double place : places)
    for (const Real towards : {Real(0), Real(place), Limits::infinity()})
      values.push_back(std::nextafter(Real(place), towards));
  return with_negatives(values);
}

/// Runs of any bits at all, of each of several scales, and of numbers near 1 and -1.
template <class Real> std::vector<Real> random(unsigned seed) {
  using Word = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
  std::mt19937_64 engine(seed);
  const auto uniform = [&] { return double(std::int64_t(engine())) * 0x1p-63; };
  const auto small = [&] { return std::ldexp(uniform(), -int(engine() % 56)); };
  std::vector<Real> values;
  const auto add = [&](auto draw) {
    for (int i = 0; i < samples(); ++i)
      if (const Real value = Real(draw()); !std::isnan(value)) values.push_back(value);
  };
  add([&] { return std::bit_cast<Real>(Word(engine())); });
  add([&] { return std::bit_cast<Real>(Word(engine()) >> 10); }); // Subnormal.
  add(small);
  add([&] { return std::copysign(1 + small(), uniform()); });
  add([&] { return 4 + 4 * uniform(); });
  for (const double scale : {0.3, 1., 4., 30., 200., 1100., 2e6})
    add([&] { return scale * uniform(); });
  return values;
}

template <class Real> std::vector<Real> all(unsigned seed = 1) {
  std::vector<Real> values = random<Real>(seed);
  for (const auto& more : {special<Real>(), edges<Real>()})
    values.insert(values.end(), more.begin(), more.end());
  return values;
}

} // namespace arguments
