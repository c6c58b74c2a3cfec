/// A field's element as the doubles that are weighted and added, one for each of its numbers.
#pragma once

#include <hpcweave/sgrid/detail/members.hpp>
#include <hpcweave/vec.hpp>

namespace hpcweave::coupling::detail {

template <class T>
concept Weighable =
    std::same_as<T, double> || std::same_as<T, float> || sgrid::detail::MadeOfReals<T>;

template <Weighable T> class Numbers {
  using Number = std::conditional_t<std::same_as<T, double> || sgrid::detail::MadeOf<T, double>,
                                    double, float>;

public:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T is made of those.
  static constexpr int count = sizeof(T) / sizeof(Number);
  using Doubles = Vec<count>;

  static Doubles of(const T& value) {
    const auto numbers = std::bit_cast<Array>(value);
    return Doubles::from([&](int k) { return double(numbers[k]); });
  }
  static T element(const Doubles& doubles) {
    return [&]<int... K>(std::integer_sequence<int, K...>) {
      return std::bit_cast<T>(Array{Number(doubles[K])...});
    }(std::make_integer_sequence<int, count>());
  }

private:
  using Array = std::array<Number, count>;
};

} // namespace hpcweave::coupling::detail
