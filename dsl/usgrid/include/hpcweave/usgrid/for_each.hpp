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
///   a, write(a)       RowOf<const T>, RowOf<T>, for a MapField
///   ids(set)          Id, the element's number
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

template <LaneReduction R> auto bind_argument(const Loop& loop, R& reduction, int /*n*/) {
  return Reduced<R>(reduction, *loop.set().placed());
}

template <class A>
concept Bindable = requires(const Loop& loop, A& argument) { bind_argument(loop, argument, 0); };

/// Whether `Kernel` would also take a temporary for some value that it is meant to write.
template <class Kernel, class... Parameters, std::size_t... N>
consteval bool drops_a_write(std::index_sequence<N...> /*arguments*/) {
  const auto drops = []<std::size_t Tried, class Parameter>() {
    if constexpr (std::is_reference_v<Parameter>)
      return std::is_invocable_v<
          const Kernel&,
          std::conditional_t<N == Tried, std::remove_reference_t<Parameter>, Parameters>...>;
    return false;
  };
  return (drops.template operator()<N, Parameters>() || ...);
}

template <class Kernel, class... Bound, std::size_t... N>
void run_if_fit(const Loop& loop, const Kernel& kernel, const std::tuple<Bound...>& bound,
                std::index_sequence<N...> arguments) {
  constexpr bool fits = std::is_invocable_v<const Kernel&, typename Bound::Parameter...>;
  static_assert(fits, "the kernel comes last, must not be mutable, and takes one parameter for "
                      "each argument: T for u, T& for write(u), Around<T> for u[map], RowOf<T> "
                      "for add(u, map), and auto for a Sum, Min or Max");
  if constexpr (fits) {
    static_assert(!drops_a_write<Kernel, typename Bound::Parameter...>(decltype(arguments)()),
                  "declare the parameter for write(field) as T& or auto&: a copy would be lost");
    run(loop, kernel, std::get<N>(bound)...);
  }
}

/// Of which field it names, if any.
template <class Part> std::uint64_t digest_of_argument(const Part& part) {
  if constexpr (requires { part.field.name(); })
    return digest_of(part.field.name());
  else if constexpr (requires { part.name(); })
    return digest_of(part.name());
  else
    return 0;
}

/// `parts` holds the arguments and then the kernel.
template <class Parts, std::size_t... N>
void bind_and_run(const Loop& loop, const Parts& parts, std::index_sequence<N...> arguments) {
  constexpr bool known = (Bindable<std::tuple_element_t<N, Parts>> && ...);
  static_assert(known, "for_each takes u, write(u), u[map], u[map][map] or add(u, map) of a field, "
                       "or a Sum, Min or Max that is not const; let the kernel capture all else");
  std::uint64_t digest = loop.members() ? loop.members()->size() : loop.set().size();
  ((digest = digest_of(digest, detail::digest_of_argument(std::get<N>(parts)))), ...);
  receive(loop.site(), digest, digest_of(std::get<sizeof...(N)>(parts)));
  // Binding makes Stores, whose order a checkpoint relies on, so braces fix it.
  if constexpr (known)
    run_if_fit(loop, std::get<sizeof...(N)>(parts),
               std::tuple{bind_argument(loop, std::get<N>(parts), int{N})...}, arguments);
}

} // namespace detail

template <class T> detail::Written<Field<T>> write(Field<T>& field) { return {field}; }
template <class T> detail::Written<MapField<T>> write(MapField<T>& field) { return {field}; }

/// `T` needs `+=`, and `T{}` must be its zero. What is added to an outside entry is dropped.
template <class T> detail::Added<T> add(Field<T>& field, const Map& map) { return {field, map}; }

// Compilers quote these lines, comments and all.
template <class T> detail::Added<T> write(const ConstField<T>&) = delete; // the field is const
template <class T> detail::Added<T> write(detail::Through<T>) = delete;   // use add(field, map)
template <class T> detail::Added<T> add(detail::Through<T>) = delete;     // use add(field, map)

/// Collective. `elements` is a Set or a Subset, and the last of the `parts` is the kernel.
template <class... Parts> void for_each(const detail::Loop& elements, Parts&&... parts) {
  static_assert(sizeof...(parts) >= 2, "for_each takes a set, some arguments, and a kernel");
  if constexpr (sizeof...(parts) >= 2)
    detail::bind_and_run(elements, std::tie(parts...),
                         std::make_index_sequence<sizeof...(parts) - 1>());
}

} // namespace hpcweave::usgrid
