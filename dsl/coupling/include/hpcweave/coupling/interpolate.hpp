/// Lets a kernel over particles read a field at their positions.
#pragma once

#include <hpcweave/coupling/detail/interpolated.hpp>
#include <hpcweave/sgrid/field.hpp>

namespace hpcweave::coupling {
namespace detail {

template <Shape S, class T, int D> struct Interpolation : particle::detail::Foreign {
  Interpolated<S, T, D> bind(Engine& engine, std::source_location site, int /*number*/) const {
    dsl::observe(field.grid());
    Reading& reading = engine.attached<Workshop>().reading(engine, field, S, site);
    engine.regroup(site);
    return {engine.storage.position.store, reading};
  }

  FieldState& field;
};

} // namespace detail

/// The kernel gets a `T`: the field's value at the position that the particle has before the
/// kernel. Near a side, that takes in what the field's condition says beyond it.
template <Shape S = Shape::linear, class T, int D>
detail::Interpolation<S, T, D> interpolate(const sgrid::Field<T, D>& field) {
  static_assert(S == Shape::nearest || detail::Weighable<T>,
                "interpolate needs elements that hold only doubles, or only floats; for others, "
                "use interpolate<Shape::nearest>");
  return {{}, field.state()};
}

} // namespace hpcweave::coupling
