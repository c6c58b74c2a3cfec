#include <hpcweave/random.hpp>

#include <hpcweave/maths.hpp>
#include <hpcweave/maths/functions.hpp>

#include <Random123/philox.h>

#include <cmath>
#include <numbers>

namespace hpcweave::detail {

std::array<std::uint64_t, 4> philox(std::uint64_t seed, std::uint64_t c0, std::uint64_t c1,
                                    std::uint64_t c2) {
  const auto bits = r123::Philox4x64()({{c0, c1, c2, 0}}, {{seed, 0}});
  return {bits[0], bits[1], bits[2], bits[3]};
}

double to_normal(double first, double second) {
  return std::sqrt(-2 * hpcweave_log(1 - first)) * hpcweave_cos(2 * std::numbers::pi * second);
}

} // namespace hpcweave::detail
