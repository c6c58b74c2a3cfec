/// Arithmetic on each number of a struct or an array that has no operators of its own.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <utility>

namespace hpcweave::sgrid::detail {

/// Initialises a `Number`, and nothing else.
template <class Number, std::size_t> struct Exactly {
  template <std::same_as<Number> Same> operator Same() const;
};

// Without inner braces, initialisers go to the numbers in nested structs and arrays one by one.
template <class T, class Number, std::size_t... I>
consteval bool takes_numbers(std::index_sequence<I...> /*numbers*/) {
  return requires { T{Exactly<Number, I>()...}; };
}

template <class T, class Number>
concept AggregateOf =
    std::is_aggregate_v<T> && !std::is_union_v<T> && sizeof(T) % sizeof(Number) == 0 &&
    takes_numbers<T, Number>(std::make_index_sequence<sizeof(T) / sizeof(Number)>());

/// As is a `std::complex`, which has no operators with an int or with another precision.
template <class T, class Number>
concept ComplexOf = sizeof(T) == 2 * sizeof(Number) && requires(const T& value) {
  { value.real() } -> std::same_as<Number>;
  { value.imag() } -> std::same_as<Number>;
};

template <class T, class Number>
concept MadeOf = AggregateOf<T, Number> || ComplexOf<T, Number>;

template <class T>
concept MadeOfReals = MadeOf<T, double> || MadeOf<T, float>;

/// The `T` that has `operation(a, b)` for each number of `a` and `b`.
template <MadeOfReals T> T on_members(const auto& operation, const T& a, const T& b) {
  using Number = std::conditional_t<MadeOf<T, double>, double, float>;
  using Numbers = std::array<Number, sizeof(T) / sizeof(Number)>;
  auto result = std::bit_cast<Numbers>(a);
  const auto others = std::bit_cast<Numbers>(b);
  for (std::size_t i = 0; i < result.size(); ++i)
    result[i] = Number(operation(result[i], others[i]));
  return std::bit_cast<T>(result);
}

/// Whether `apply` can work out a `T` from a `T` and a `Given`.
template <class Operation, class T, class Given = T>
concept Applies = requires(const Operation& operation, const T& a, const Given& b) {
  T(operation(a, b));
} || MadeOfReals<T>;

/// With the type's own operators if it has them. `operation` must not be invocable otherwise.
template <class Operation, class T, class Given>
  requires Applies<Operation, T, Given>
T apply(const Operation& operation, const T& a, const Given& b) {
  if constexpr (requires { T(operation(a, b)); })
    return T(operation(a, b));
  else
    return on_members(operation, a, b);
}

} // namespace hpcweave::sgrid::detail
