/// Operations on a `Real`, which is a double or a vector of them. An algorithm that is written with
/// these rounds in the same places at every width. All algorithms are C++17, and are constexpr so
/// that a program's constant expressions have the bits of its calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

/// Units for different instruction sets share this code, so none may emit a copy of it.
#define HPCWEAVE_INLINE [[gnu::always_inline]] constexpr

namespace hpcweave::maths {

template <class Element, std::size_t count> struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from an alias.
  typedef Element Type __attribute__((vector_size(count * sizeof(Element))));
};
template <class Element> struct VectorOf<Element, 1> {
  using Type = Element;
};
template <class Element, std::size_t count> using Vector = typename VectorOf<Element, count>::Type;

template <class Real> constexpr std::size_t lanes = sizeof(Real) / 8;
template <class Real> using Bits = Vector<std::uint64_t, lanes<Real>>;

inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
inline constexpr double infinity = __builtin_inf();

template <class Real> HPCWEAVE_INLINE Bits<Real> bits_of(Real x) {
  return __builtin_bit_cast(Bits<Real>, x);
}
template <class Words> HPCWEAVE_INLINE auto from_bits(Words bits) {
  return __builtin_bit_cast(Vector<double, lanes<Words>>, bits);
}

template <class Real> HPCWEAVE_INLINE Real abs(Real x) {
  if constexpr (lanes<Real> == 1)
    return __builtin_fabs(x);
  else
    return from_bits(bits_of(x) & ~sign_bit);
}

/// As a template, it may be constexpr also to Clang, which cannot evaluate it.
template <class Real> HPCWEAVE_INLINE Real sqrt(Real x) { return __builtin_sqrt(x); }

/// Clears the last `count` bits.
template <int count, class Real> HPCWEAVE_INLINE Real truncated(Real x) {
  return from_bits(bits_of(x) & (~std::uint64_t{0} << count));
}

/// The first 26 bits, so that the product of two heads is exact.
template <class Real> HPCWEAVE_INLINE Real head(Real x) { return truncated<27>(x); }

/// Negates the lanes in which `flags` has its sign bit.
template <class Real> HPCWEAVE_INLINE Real negate_if(Bits<Real> flags, Real x) {
  return from_bits(bits_of(x) ^ (flags & sign_bit));
}

// Tests give their answer in the sign bit. Unlike comparisons, they raise no flag for a NaN.

template <class Real> HPCWEAVE_INLINE Bits<Real> is_not_within(double limit, Real x) {
  return (bits_of(limit) - 1) - (bits_of(x) & ~sign_bit);
}
template <class Real> HPCWEAVE_INLINE Bits<Real> is_not_positive_normal(Real x) {
  return (bits_of(x) - bits_of(0x1p-1022)) | ((bits_of(infinity) - 1) - bits_of(x));
}

template <std::size_t first, class Lanes, std::size_t... i>
HPCWEAVE_INLINE auto slice(Lanes x, std::index_sequence<i...>) {
  return __builtin_shufflevector(x, x, (first + i)...);
}
/// The lower half of a vector for 0, and the upper for 1.
template <std::size_t which, class Lanes> HPCWEAVE_INLINE auto half(Lanes x) {
  constexpr std::size_t count = sizeof(x) / sizeof(x[0]) / 2;
  return slice<which * count>(x, std::make_index_sequence<count>());
}

template <class Lanes, std::size_t... i>
HPCWEAVE_INLINE auto join(Lanes lower, Lanes upper, std::index_sequence<i...>) {
  return __builtin_shufflevector(lower, upper, i...);
}
template <class Lanes> HPCWEAVE_INLINE auto join(Lanes lower, Lanes upper) {
  return join(lower, upper, std::make_index_sequence<2 * sizeof(lower) / sizeof(lower[0])>());
}

/// Whether a test holds in any lane.
template <class Words> HPCWEAVE_INLINE bool any(Words flags) {
  if constexpr (lanes<Words> == 1)
    return flags >> 63;
  else if constexpr (lanes<Words> == 2)
    return __builtin_ia32_movmskpd(from_bits(flags));
  else if constexpr (lanes<Words> == 4)
    return __builtin_ia32_movmskpd256(from_bits(flags));
  else
    return any(half<0>(flags) | half<1>(flags));
}

/// Of each two lanes, the first (0) or second (1) of `a`, and then that of `b`.
template <std::size_t which, class Lanes, std::size_t... i>
HPCWEAVE_INLINE Lanes interleave(Lanes a, Lanes b, std::index_sequence<i...>) {
  return __builtin_shufflevector(a, b, (i / 2 * 2 + which + i % 2 * sizeof...(i))...);
}

/// Joins what `two_lanes` gives for `first`, `first` + 2, and so on.
template <std::size_t count, class F>
HPCWEAVE_INLINE auto assemble(F two_lanes, std::size_t first) {
  if constexpr (count == 2)
    return two_lanes(first);
  else
    return join(assemble<count / 2>(two_lanes, first),
                assemble<count / 2>(two_lanes, first + count / 2));
}

/// Lanes that are to be read one by one. Wide vectors go through memory, which spares the one unit
/// that shuffles. Intel's processors cannot forward the upper half of a store of 64 bytes.
template <class Words> [[gnu::always_inline]] inline void spill(std::uint64_t* to, Words words) {
  if constexpr (lanes<Words> == 8) {
    spill(to, half<0>(words));
    spill(to + 4, half<1>(words));
  } else {
    __builtin_memcpy(to, &words, sizeof words);
    if constexpr (lanes<Words> == 4) asm("" : "+m"(*reinterpret_cast<std::uint64_t(*)[4]>(to)));
  }
}

/// Loads lane by lane, which most processors do faster than they gather.
template <class Words> HPCWEAVE_INLINE auto look_up(const double* table, Words index) {
  if constexpr (lanes<Words> == 1) {
    return table[index];
  } else {
    alignas(32) std::uint64_t rows[lanes<Words>]{};
    spill(rows, index);
    const auto entries = [&](std::size_t i) __attribute__((always_inline)) {
      return Vector<double, 2>{table[rows[i]], table[rows[i + 1]]};
    };
    return assemble<lanes<Words>>(entries, 0);
  }
}

template <std::size_t exponent, class Real> HPCWEAVE_INLINE Real raised(Real x) {
  if constexpr (exponent == 1)
    return x;
  else
    return raised<exponent / 2>(x * x);
}

/// Estrin's scheme, whose chains of dependent operations are short.
template <std::size_t count, class Real>
HPCWEAVE_INLINE auto estrin(Real x, const double* coefficients) {
  if constexpr (count == 1) {
    return coefficients[0];
  } else {
    constexpr std::size_t lower = std::size_t{1} << (63 - __builtin_clzll(count - 1));
    return estrin<lower>(x, coefficients) +
           raised<lower>(x) * estrin<count - lower>(x, coefficients + lower);
  }
}
template <class Real, std::size_t count>
HPCWEAVE_INLINE Real polynomial(Real x, const double (&coefficients)[count]) {
  return estrin<count>(x, coefficients);
}

/// x^3 p(x^2): what an odd function adds to its linear term.
template <class Real, std::size_t count>
HPCWEAVE_INLINE Real cubic_terms(Real x, const double (&coefficients)[count]) {
  return x * (x * x) * polynomial(x * x, coefficients);
}

} // namespace hpcweave::maths
