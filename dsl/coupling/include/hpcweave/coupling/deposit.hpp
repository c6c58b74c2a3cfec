/// Lets a kernel over particles add to a field at their positions.
#pragma once

#include <hpcweave/coupling/detail/deposited.hpp>
#include <hpcweave/sgrid/field.hpp>

namespace hpcweave::coupling {
namespace detail {

template <Shape S, class T, int D> struct Deposition : particle::detail::Foreign {
  Deposited<S, T, D> bind(Engine& engine, std::source_location site, int number) const {
    dsl::observe(field.grid());
    return {engine, field, site, number};
  }

  FieldState& field;
};

} // namespace detail

/// The kernel gets a `T&` that starts from zero. What it leaves there is added to the field, shared
/// among the values around the position that the particle has after the kernel. Shares that fall
/// beyond a side are wrapped or mirrored back, so the field gains the whole amount.
template <Shape S = Shape::linear, class T, int D>
detail::Deposition<S, T, D> deposit(sgrid::Field<T, D>& field) {
  static_assert(detail::Weighable<T>,
                "deposit needs elements that hold only doubles, or only floats");
  return {{}, field.state()};
}

} // namespace hpcweave::coupling
