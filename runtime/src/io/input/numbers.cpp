#include "numbers.hpp"

#include <bit>
#include <cmath>
#include <utility>

namespace hpcweave::input {
namespace {

using output::Format;

template <class... Numbers> void visit_among(const Format& format, auto visit) {
  ((have_same_type(format, Format::of<Numbers>()) ? visit(Numbers{}) : void()), ...);
}

/// Calls `visit` with a number of that type.
void visit_type(const Format& format, auto visit) {
  visit_among<float, double, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
              std::uint16_t, std::uint32_t, std::uint64_t>(format, visit);
}

template <class To, class From> bool fits(From number) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<To>)
    return !std::isfinite(double(number)) || std::abs(double(number)) <= Limits::max();
  else if constexpr (std::is_floating_point_v<From>)
    return number == std::trunc(number) && number >= From(Limits::min()) &&
           number < std::ldexp(From(1), Limits::digits);
  else
    return std::in_range<To>(number);
}

} // namespace

std::string type_name(const Format& format) {
  constexpr std::array kinds{"int", "uint", "float"};
  return kinds.at(int(format.kind)) + std::to_string(8 * format.number_size);
}

bool is_supported(const Format& format) {
  bool is_known = false;
  visit_type(format, [&](auto) { is_known = true; });
  return is_known;
}

bool convert(Bytes& numbers, const Format& from, const Format& to) {
  if (have_same_type(from, to)) return true;
  const std::size_t count = numbers.size() / from.number_size;
  Bytes converted(count * to.number_size);
  bool all_fit = true;
  visit_type(from, [&]<class From>(From number) {
    visit_type(to, [&]<class To>(To) {
      for (std::size_t i = 0; i < count; ++i) {
        std::memcpy(&number, &numbers[i * sizeof number], sizeof number);
        const bool does_fit = fits<To>(number);
        const To result = does_fit ? static_cast<To>(number) : To{};
        std::memcpy(&converted[i * sizeof result], &result, sizeof result);
        all_fit = all_fit && does_fit;
      }
    });
  });
  numbers = std::move(converted);
  return all_fit;
}

} // namespace hpcweave::input
