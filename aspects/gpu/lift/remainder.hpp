/// For the device's library: `fmod`, which LLVM would compute there with a rounded quotient.
#pragma once

/// Each difference is of two numbers within a factor of two, and so exact.
extern "C" [[gnu::weak]] double hpcweave_gpu_fmod(double x, double y) {
  const double divisor = __builtin_fabs(y);
  double rest = __builtin_fabs(x), multiple = divisor;
  if (!(divisor > 0) || !__builtin_isfinite(x)) return __builtin_nan("");
  while (2 * multiple <= rest) multiple *= 2;
  for (; rest >= divisor; multiple /= 2)
    if (rest >= multiple) rest -= multiple;
  return __builtin_copysign(rest, x);
}
