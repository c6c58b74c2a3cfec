/// A linear operator that is given as a kernel, with `operand` in the place of the field that it
/// acts on. Each DSL's `linear_operator` makes one:
///
///   linear_operator(grid.cells(), operand, [](auto u) { return 2 * u - u(1) - u(-1); })
///   linear_operator(nodes, weights, operand[neighbours], [](auto w, auto u) { return ...; })
#pragma once

#include <hpcweave/reduction.hpp>

#include <tuple>

namespace hpcweave::solvers {
namespace detail {

/// `operand[map]`, and so on.
template <class Inner, class Map> struct OperandThrough {
  Inner inner;
  const Map& map;

  template <class Next> OperandThrough<OperandThrough, Next> operator[](const Next& next) const {
    return {*this, next};
  }
  auto bound_to(const auto& x) const { return inner.bound_to(x)[map]; }
};

struct Operand {
  template <class Map> OperandThrough<Operand, Map> operator[](const Map& map) const {
    return {*this, map};
  }
  const auto& bound_to(const auto& x) const { return x; }
};

template <class Part> inline constexpr bool is_operand = std::is_same_v<Part, Operand>;
template <class Inner, class Map>
inline constexpr bool is_operand<OperandThrough<Inner, Map>> = true;

/// The argument of `for_each` that `part` stands for, when the operator acts on `x`.
template <class Part> decltype(auto) argument_for(const Part& part, const auto& x) {
  if constexpr (is_operand<Part>)
    return part.bound_to(x);
  else
    return part;
}

} // namespace detail

inline constexpr detail::Operand operand;

/// `Parts` are the arguments and the kernel, or else a lone function that sets y from x with
/// kernels of its own. Those that were not temporaries are held by reference.
template <class Rows, class... Parts> class Operator {
public:
  static constexpr bool is_kernel = (detail::is_operand<std::remove_cvref_t<Parts>> || ...);
  static_assert(is_kernel || sizeof...(Parts) == 1,
                "linear_operator takes a range; then operand and any fields; and last a kernel "
                "that returns the row's value. Or it takes a range and a function of (x, y).");

  explicit Operator(Rows rows, Parts&&... parts)
      : rows_(std::move(rows)), parts_(std::forward<Parts>(parts)...) {}

  const Rows& rows() const { return rows_; }

  /// Sets y = A x on the rows.
  template <class Vector> void operator()(const Vector& x, Vector& y) const {
    if constexpr (is_kernel)
      multiply(x, y, x);
    else
      std::get<0>(parts_)(x, y);
  }
  /// Likewise, and returns w . y over the rows from the same sweep.
  template <class Vector>
    requires is_kernel
  double multiply(const Vector& x, Vector& y, const Vector& w) const {
    return sweep(x, y, w, std::make_index_sequence<sizeof...(Parts) - 1>());
  }

private:
  template <class Vector, std::size_t... I>
  double sweep(const Vector& x, Vector& y, const Vector& w,
               std::index_sequence<I...> /*arguments*/) const {
    Sum<double> product;
    for_each(rows_, w, write(y), product, detail::argument_for(std::get<I>(parts_), x)...,
             [row = std::get<sizeof...(I)>(parts_)](double w, double& y, auto product,
                                                    auto&&... parameters) -> void {
               const double value = row(parameters...);
               y = value;
               product += w * value;
             });
    return product.value();
  }

  Rows rows_;
  std::tuple<Parts...> parts_;
};

namespace vocabulary {
using solvers::operand;
} // namespace vocabulary

} // namespace hpcweave::solvers
