/// Kernels of several fields.
///
///   for_each(grid.cells(), u, v, write(p), total, [=](auto u, auto v, double& p, auto total) {
///     p += u(1, 0) - u(0, 0) + v(0, 1) - v(0, 0);
///     total += p;
///   });
///
/// | argument           | the kernel gets                                         |
/// | a field            | a Stencil on its old values, or just the cell's `T`     |
/// | `write(field)`     | a `T&` that holds the cell's old value                  |
/// | `Sum`              | something to `+=` to                                    |
/// | `Min`, `Max`       | something to `.offer()` to                              |
/// | `field.cell()`     | the Cell                                                |
/// | `grid.random(seed)`| the cell's own Random                                   |
///
/// A field may be given both ways. Cells are computed in no particular order, some more than once,
/// so a kernel changes nothing but these arguments.
#pragma once

#include <hpcweave/sgrid/field.hpp>

namespace hpcweave::sgrid {

template <class T, int D> auto write(Field<T, D>& field) { return detail::Write<T>(field.state()); }

namespace detail {

/// A range, and the line of the call that it was passed to.
struct Where {
  template <int D>
  Where(const Range<D>& range, std::source_location site = std::source_location::current())
      : grid(range.state()), box(range.box()), site(site) {}

  GridState& grid;
  Box box;
  std::source_location site;
};

template <class T, int D> auto as_argument(const Field<T, D>& field) {
  return Read<T, D>(field.state());
}
template <LaneReduction R> auto as_argument(R& reduction) { return Reduce<R>(reduction); }
template <std::derived_from<Argument> A> A as_argument(const A& argument) { return argument; }

template <class Part>
concept IsArgument = requires(Part& part) { detail::as_argument(part); };

template <class A> inline constexpr bool is_write = false;
template <class T> inline constexpr bool is_write<Write<T>> = true;

/// Whether `Function` would take a temporary as its argument number `Tried`.
template <class Function, std::size_t Tried, class... Arguments, std::size_t... I>
constexpr bool takes_copy(std::index_sequence<I...> /*arguments*/) {
  if constexpr (is_write<std::tuple_element_t<Tried, std::tuple<Arguments...>>>)
    return std::is_invocable_v<const Function&,
                               std::conditional_t<I == Tried, typename Arguments::Parameter,
                                                  typename Arguments::Parameter&>...>;
  return false;
}

template <std::size_t... I, class Function, class... Arguments>
void run_once(const Where& where, std::index_sequence<I...> indices, Function function,
              const Arguments&... arguments) {
  constexpr bool fits = std::is_invocable_v<const Function&, typename Arguments::Parameter&...>;
  static_assert(fits, "the kernel must not be mutable, and takes one parameter for each argument "
                      "between the range and itself: auto or T for a field, T& for write(field), "
                      "auto for a Sum, Min or Max");
  if constexpr (fits) {
    static_assert(!(takes_copy<Function, I, Arguments...>(decltype(indices)()) || ...),
                  "declare the parameter for write(field) as T& or auto&: a copy would be lost");
    static_assert(((is_write<Arguments> || Arguments::reduction_count > 0) || ...),
                  "this kernel has no result: give it write(field), or a Sum, Min or Max; it "
                  "must not change a variable that it captures");
    static_assert(
        std::is_void_v<std::invoke_result_t<const Function&, typename Arguments::Parameter&...>>,
        "what this kernel returns would be lost: assign it to the parameter for write(field)");
    Kernel(function, arguments...).run(where.grid, where.box, where.site, 1);
  }
}

} // namespace detail

/// `for_each(range, arguments..., kernel)` calls `kernel` for each cell of `range`.
template <class... Parts> void for_each(const detail::Where& range, Parts&&... parts) {
  constexpr std::size_t count = (detail::IsArgument<Parts> + ... + 0);
  constexpr bool fits = count > 0 && count + 1 == sizeof...(parts);
  static_assert(fits, "for_each takes a range; then fields, write(field), reductions, cell() or "
                      "random(); and last the kernel, which captures any other value");
  if constexpr (fits) {
    const auto all = std::tie(parts...);
    [&]<std::size_t... I>(std::index_sequence<I...> arguments) {
      detail::run_once(range, arguments, std::get<count>(all),
                       detail::as_argument(std::get<I>(all))...);
    }(std::make_index_sequence<count>());
  }
}

} // namespace hpcweave::sgrid
