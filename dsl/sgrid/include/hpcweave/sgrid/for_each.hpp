/// Kernels of several fields.
///
///   for_each(grid.cells(), u, v, write(p), total, [=](auto u, auto v, double& p, auto total) {
///     p += u(1, 0) - u(0, 0) + v(0, 1) - v(0, 0);
///     total += p;
///   });
///
/// | argument           | the kernel gets                                         |
/// | a field            | a Stencil on its old values, or just the cell's `T`     |
/// | `field.mapped(...)`| likewise around the cell's image, on any grid           |
/// | `write(field)`     | a `T&` that holds the cell's old value                  |
/// | `Sum`              | something to `+=` to                                    |
/// | `Min`, `Max`       | something to `.offer()` to                              |
/// | a vector of those  | something to index: `bins[i] += term`                   |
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

  template <class T, int D> static auto bind(const Field<T, D>& field, int /*number*/) {
    return Read<T, D>(field.state());
  }
  template <LaneReduction R> static auto bind(R& reduction, int /*number*/) {
    return Reduce<R>(reduction);
  }
  template <class T, int D> static auto bind(const MappedRead<T, D>& read, int /*number*/) {
    return MappedRead<T, D>(*read.field, read.field->shortened(read.map));
  }
  template <std::floating_point T> auto bind(Sum<T>& total, int /*number*/) const {
    return Add<T>(total, grid, box);
  }
  template <dsl::ArrayOfReductions A> auto bind(A& array, int /*number*/) const {
    return ReduceArray<dsl::ElementOf<A>>({array, site});
  }
  template <std::derived_from<Argument> A> static A bind(const A& argument, int /*number*/) {
    return argument;
  }

  template <class Function, class... Arguments>
  void run(const Function& function, const Arguments&... arguments) const {
    constexpr bool fits = dsl::takes<Function, Arguments...>();
    static_assert(fits, "the kernel must not be mutable, and takes one parameter for each argument "
                        "between the range and itself: auto or T for a field, T& for write(field), "
                        "auto for a Sum, Min or Max");
    if constexpr (fits) {
      static_assert((is_result<Arguments> || ...),
                    "this kernel has no result: give it write(field), or a Sum, Min or Max; it "
                    "must not change a variable that it captures");
      static_assert(
          std::is_void_v<std::invoke_result_t<const Function&, typename Arguments::Parameter...>>,
          "what this kernel returns would be lost: assign it to the parameter for write(field)");
      detail::run(grid, box, site, 1, function, arguments...);
    }
  }

  GridState& grid;
  Box box;
  std::source_location site;
};

} // namespace detail

/// `for_each(range, arguments..., kernel)` calls `kernel` for each cell of `range`.
template <class... Parts>
HPCWEAVE_KEEPS_CALLABLES void for_each(const detail::Where& range, Parts&&... parts) {
  constexpr bool fits = dsl::are_arguments_and_function<detail::Where, Parts...>();
  static_assert(fits, "for_each takes a range; then fields, write(field), reductions, cell() or "
                      "random(); and last the kernel, which captures any other value");
  if constexpr (fits) dsl::bind_parts(range, parts...);
}

} // namespace hpcweave::sgrid
