/// Loops over the elements of a set or a subset.
///
///   for_each(faces, q[face_cells], normal, add(change, face_cells), fastest, kernel);
///
/// The kernel gets one parameter for each argument:
///
///   argument          parameter
///   u                 T, the element's value
///   write(u)          T&
///   u[map]            Around<T>, the values in the element's row
///   u[map][second]    TwoHops<T>
///   add(u, map)       std::span<T> of zeros, which are then added to the elements of the row
///   a, write(a)       std::span<const T>, std::span<T>, for a MapField
///   a Sum, Min, Max   an accumulator: `total += x`, `least.offer(x)`
///
/// A Field is read as it was before the loop. Increments arrive after it, in the order in which a
/// plain loop over the user's numbers would make them.
#pragma once

#include <hpcweave/usgrid/field.hpp>

namespace hpcweave::usgrid {
namespace detail {

template <class F> struct Written {
  F& field;
};

template <class T> struct Added {
  Field<T>& field;
  const Map& map;
};

// Each checks one of a loop's arguments, the `n`-th, and gives the form that `run` takes.

template <class T> auto bind_argument(const Loop& loop, const ConstField<T>& field, int /*n*/) {
  loop.check_direct(field.name(), *field.set().elements());
  return Direct<T, Access::read>(field.store());
}

template <class T> auto bind_argument(const Loop& loop, Written<Field<T>> written, int /*n*/) {
  loop.check_direct(written.field.name(), *written.field.set().elements());
  return Direct<T, Access::modify>(written.field.store());
}

template <class T> auto bind_argument(const Loop& loop, const MapField<T>& field, int /*n*/) {
  return field.template bind<Access::read>(loop);
}

template <class T> auto bind_argument(const Loop& loop, Written<MapField<T>> written, int /*n*/) {
  return written.field.template bind<Access::modify>(loop);
}

template <class T> auto bind_argument(const Loop& loop, Through<T> through, int n) {
  Relation& map = *through.map.relation();
  loop.check_path(through.field.name(), *through.field.set().elements(), {&map});
  loop.check_outside(through.field.store(), map);
  return OneHop<T>(through.field.store(), map.forward(), n);
}

template <class T> auto bind_argument(const Loop& loop, ThroughTwo<T> through, int n) {
  Relation &first = *through.first.relation(), &second = *through.second.relation();
  loop.check_path(through.field.name(), *through.field.set().elements(), {&first, &second});
  for (const Relation* map : {&first, &second}) loop.check_outside(through.field.store(), *map);
  return TwoHop<T>(through.field.store(), first.forward(), first.then(second), n);
}

template <class T> auto bind_argument(const Loop& loop, Added<T> added, int n) {
  Relation& map = *added.map.relation();
  loop.check_path(added.field.name(), *added.field.set().elements(), {&map});
  return Increments<T>(added.field.set(), added.field.store(), map, n);
}

template <std::derived_from<Reduction> R>
auto bind_argument(const Loop& loop, R& reduction, int /*n*/) {
  return Reduced<R>(reduction, *loop.set().placed());
}

} // namespace detail

template <class T> detail::Written<Field<T>> write(Field<T>& field) { return {field}; }
template <class T> detail::Written<MapField<T>> write(MapField<T>& field) { return {field}; }

/// `T` needs `+=`, and `T{}` must be its zero. What is added to an outside entry is dropped.
template <class T> detail::Added<T> add(Field<T>& field, const Map& map) { return {field, map}; }

/// Collective. `loop` is a Set or a Subset, and the last of the `arguments` is the kernel.
template <class... Arguments> void for_each(const detail::Loop& loop, Arguments&&... arguments) {
  static_assert(sizeof...(Arguments) > 1, "for_each takes a set, what to touch, and a kernel");
  const auto all = std::tie(arguments...);
  [&]<std::size_t... N>(std::index_sequence<N...>) {
    detail::run(loop, std::get<sizeof...(N)>(all),
                detail::bind_argument(loop, std::get<N>(all), int{N})...);
  }(std::make_index_sequence<sizeof...(Arguments) - 1>());
}

} // namespace hpcweave::usgrid
