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
///   add(u, map)       RowOf<T> of zeros, which are then added to the elements of the row
///   add(a, map)       MatrixOf<T> of zeros, which are then added to the MapField
///   a, write(a)       RowOf<const T>, RowOf<T>, for a MapField
///   ids(set)          Id, the element's number
///   a Sum, Min, Max   an accumulator: `total += x`, `least.offer(x)`
///   a vector of those something to index: `bins[i] += x`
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

template <class T> struct Assembled {
  MapField<T>& matrix;
  const Map &rows, &columns;
};

/// Checks each of a loop's arguments, the `number`-th, and gives it the form that `run` takes.
struct Binder {
  const Loop& loop;

  template <class T> auto bind(const ConstField<T>& field, int /*number*/) const {
    loop.check_direct(field.name(), *field.set().elements());
    return Direct<T, Use::read_first>(field.store());
  }
  template <class T> auto bind(Written<Field<T>> written, int /*number*/) const {
    loop.check_direct(written.field.name(), *written.field.set().elements());
    return Direct<T, Use::modify>(written.field.store());
  }
  template <class T> auto bind(const MapField<T>& field, int /*number*/) const {
    return field.template bind<Use::read>(loop);
  }
  template <class T> auto bind(Written<MapField<T>> written, int /*number*/) const {
    return written.field.template bind<Use::modify>(loop);
  }
  template <class T> auto bind(Through<T> through, int /*number*/) const {
    Relation& map = *through.map.relation();
    loop.check_path(through.field.name(), *through.field.set().elements(), {&map});
    loop.check_outside(through.field.store(), map);
    return OneHop<T>(through.field.store(), map);
  }
  template <class T> auto bind(ThroughTwo<T> through, int /*number*/) const {
    Relation &first = *through.first.relation(), &second = *through.second.relation();
    loop.check_path(through.field.name(), *through.field.set().elements(), {&first, &second});
    for (const Relation* map : {&first, &second}) loop.check_outside(through.field.store(), *map);
    return TwoHop<T>(through.field.store(), first, second);
  }
  template <class T> auto bind(Added<T> added, int number) const {
    Relation& map = *added.map.relation();
    loop.check_path(added.field.name(), *added.field.set().elements(), {&map});
    return Increments<T>(loop, added.field.store(), map.scatter(), number);
  }
  template <class T> auto bind(Assembled<T> assembled, int number) const {
    return assembled.matrix.bind(loop, assembled.rows, assembled.columns, number);
  }
  template <LaneReduction R> auto bind(R& reduction, int /*number*/) const {
    return Reduced<R>(reduction, *loop.set().placed());
  }
  template <dsl::ArrayOfReductions A> auto bind(A& array, int /*number*/) const {
    return ReducedArray<dsl::ElementOf<A>>({array, loop.site()}, *loop.set().placed());
  }

  template <class Kernel, class... Arguments>
  void run(const Kernel& kernel, const Arguments&... arguments) const {
    constexpr bool fits = dsl::takes<Kernel, Arguments...>();
    static_assert(fits, "the kernel comes last, must not be mutable, and takes one parameter for "
                        "each argument: T for u, T& for write(u), Around<T> for u[map], RowOf<T> "
                        "for add(u, map), MatrixOf<T> for add(matrix, map), and auto for a Sum, "
                        "Min or Max");
    if constexpr (fits) detail::run(loop, 1, kernel, arguments...);
  }
};

} // namespace detail

template <class T> detail::Written<Field<T>> write(Field<T>& field) { return {field}; }
template <class T> detail::Written<MapField<T>> write(MapField<T>& field) { return {field}; }

/// `T` needs `+=`, and `T{}` must be its zero. What is added to an outside entry is dropped.
template <class T> detail::Added<T> add(Field<T>& field, const Map& map) { return {field, map}; }

/// Entry (i, j) of an element's matrix is added to the row of `matrix` that entry i of `rows`
/// names, where its own map names what entry j of `columns` does. See `couplings`.
template <class T>
detail::Assembled<T> add(MapField<T>& matrix, const Map& rows, const Map& columns) {
  return {matrix, rows, columns};
}
template <class T> detail::Assembled<T> add(MapField<T>& matrix, const Map& nodes) {
  return {matrix, nodes, nodes};
}

// Compilers quote these lines, comments and all.
template <class T> detail::Added<T> write(const ConstField<T>&) = delete; // the field is const
template <class T> detail::Added<T> write(detail::Through<T>) = delete;   // use add(field, map)
template <class T> detail::Added<T> add(detail::Through<T>) = delete;     // use add(field, map)

/// Collective. `elements` is a Set or a Subset, and the last of the `parts` is the kernel.
template <class... Parts> void for_each(const detail::Loop& elements, Parts&&... parts) {
  constexpr bool fits = dsl::are_arguments_and_function<detail::Binder, Parts...>();
  static_assert(fits, "for_each takes a set; then u, write(u), u[map], u[map][map] or add(u, map) "
                      "of a field, or a Sum, Min or Max that is not const; and last the kernel, "
                      "which captures all else");
  if constexpr (fits) dsl::bind_parts(detail::Binder{elements}, parts...);
}

} // namespace hpcweave::usgrid
