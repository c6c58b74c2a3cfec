// Defines the variants that vectorised loops call, under their names in x86's vector function ABI.
// It is compiled once for each instruction set.
#include <hpcweave/maths/algorithms/single.hpp>
#include <hpcweave/maths/functions.hpp>

// The ABI's letter for the instruction set, and its counts of doubles and of floats.
#if defined(__AVX512F__)
#define FOR_THIS_ISA(apply, name) apply(name, e, 8, 16)
#elif defined(__AVX2__)
#define FOR_THIS_ISA(apply, name) apply(name, d, 4, 8)
#elif defined(__AVX__)
#define FOR_THIS_ISA(apply, name) apply(name, c, 4, 8)
#else
#define FOR_THIS_ISA(apply, name) apply(name, b, 2, 4)
#endif

namespace hpcweave::maths {
namespace {

template <auto scalar, class Lanes, class... More>
[[gnu::noinline]] Lanes lane_by_lane(Lanes x, More... more) {
  for (std::size_t i = 0; i < sizeof(x) / sizeof(x[0]); ++i) x[i] = scalar(x[i], more[i]...);
  return x;
}

template <auto attempt, auto scalar, class Doubles, class... More>
HPCWEAVE_INLINE Doubles of_doubles(Doubles x, More... more) {
  if (Doubles result; !hpcweave_maths_substitute && attempt(result, x, more...)) return result;
  return lane_by_lane<scalar>(x, more...);
}

template <std::size_t which, class Floats> HPCWEAVE_INLINE auto widened_half(Floats x) {
  return half<which>(__builtin_convertvector(x, Vector<double, sizeof(x) / sizeof(float)>));
}

template <auto attempt, auto scalar, class Floats, class... More>
HPCWEAVE_INLINE Floats of_floats(Floats x, More... more) {
  if (decltype(widened_half<0>(x)) lower, upper;
      !hpcweave_maths_substitute && attempt(lower, widened_half<0>(x), widened_half<0>(more)...) &&
      attempt(upper, widened_half<1>(x), widened_half<1>(more)...))
    return __builtin_convertvector(join(lower, upper), Floats);
  return lane_by_lane<scalar>(x, more...);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_UNARY(name, isa, doubles, floats)                                                   \
  Vector<double, doubles> _ZGV##isa##N##doubles##v_hpcweave_##name(Vector<double, doubles> x) {    \
    return of_doubles<try_##name<decltype(x)>, hpcweave_##name>(x);                                \
  }                                                                                                \
  Vector<float, floats> _ZGV##isa##N##floats##v_hpcweave_##name##f(Vector<float, floats> x) {      \
    return of_floats<single::try_##name<Vector<double, doubles>>, hpcweave_##name##f>(x);          \
  }
#define DEFINE_BINARY(name, isa, doubles, floats)                                                  \
  Vector<double, doubles> _ZGV##isa##N##doubles##vv_hpcweave_##name(Vector<double, doubles> x,     \
                                                                    Vector<double, doubles> y) {   \
    return of_doubles<try_##name<decltype(x)>, hpcweave_##name>(x, y);                             \
  }                                                                                                \
  Vector<float, floats> _ZGV##isa##N##floats##vv_hpcweave_##name##f(Vector<float, floats> x,       \
                                                                    Vector<float, floats> y) {     \
    return of_floats<single::try_##name<Vector<double, doubles>>, hpcweave_##name##f>(x, y);       \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define UNARY(name) FOR_THIS_ISA(DEFINE_UNARY, name)

#pragma GCC visibility push(default)
extern "C" {
HPCWEAVE_MATHS_VECTORISED(UNARY)
FOR_THIS_ISA(DEFINE_BINARY, pow)
}
#pragma GCC visibility pop

} // namespace hpcweave::maths
