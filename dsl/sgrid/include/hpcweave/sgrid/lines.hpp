/// Kernels that sweep along lines, for recurrences. This is a prefix sum along y:
///
///   for_each(forwards(grid.cells(), 1), previous(u), write(u),
///            [](double before, double& u) { u += before; });
///
/// The cells of each line are computed in order, and different lines in no particular one. Besides
/// the arguments of for_each.hpp, but for reductions, such a kernel takes these:
///
/// | argument         | the kernel gets                                                |
/// | `previous(u)`    | the `T` that it has written to the cell before, in `write(u)`  |
/// | `previous<2>(u)` | likewise for the cell before that                              |
/// | `line_index()`   | the cell's Index along the axis                                |
///
/// Before the range starts, `previous` gives what the field or its boundary condition held there.
#pragma once

#include <hpcweave/sgrid/detail/line_loop.hpp>
#include <hpcweave/sgrid/for_each.hpp>

namespace hpcweave::sgrid {

/// The cells of a range, as lines along one axis.
template <int D> struct Lines {
  Range<D> range;
  detail::Course course;
};

/// From the lowest index on `axis` to the highest. Throws if the grid has no such axis.
template <int D> Lines<D> forwards(const Range<D>& range, int axis) {
  range.begin(axis);
  return {range, {axis, false}};
}
template <int D> Lines<D> backwards(const Range<D>& range, int axis) {
  return {range, {forwards(range, axis).course.axis, true}};
}

namespace detail {

// The arguments, before they know their course.
template <class T> struct PreviousOf {
  FieldState* field;
  Index distance;
};
struct IndexOnLine {};

/// Lines, and the line of the call that they were passed to.
struct Along : Where {
  template <int D>
  Along(const Lines<D>& lines, std::source_location site = std::source_location::current())
      : Where(lines.range, site), course(lines.course) {}

  using Where::bind;
  template <class T> auto bind(const PreviousOf<T>& previous, int /*number*/) const {
    return Previous<T>(*previous.field, course.behind(previous.distance));
  }
  LineIndex bind(IndexOnLine /*index*/, int /*number*/) const { return LineIndex(course.axis); }

  template <class Function, class... Arguments>
  void run(const Function& function, const Arguments&... arguments) const {
    constexpr bool reduces = ((is_result<Arguments> && !Arguments::is_written) || ...);
    static_assert(!reduces, "a sweep along lines takes no Sum, Min or Max: write a field, and "
                            "reduce that in the next kernel");
    static_assert((is_previous<Arguments> || ...),
                  "a sweep along lines needs previous(field), through which a cell reads what the "
                  "one before has written; without that, give for_each the range itself");
    constexpr bool fits = dsl::takes<Function, Arguments...>();
    static_assert(fits, "the kernel must not be mutable, and takes one parameter for each argument "
                        "between the lines and itself: auto or T for a field, T for "
                        "previous(field), T& for write(field)");
    if constexpr (fits && !reduces) {
      static_assert(
          std::is_void_v<std::invoke_result_t<const Function&, typename Arguments::Parameter...>>,
          "what this kernel returns would be lost: assign it to the parameter for write(field)");
      dsl::launch(dsl::bound({.range = {grid, box}, .site = site}, LineLoop(course), function,
                             arguments...));
    }
  }

  Course course;
};

} // namespace detail

template <Index Distance = 1, class T, int D> auto previous(const Field<T, D>& field) {
  static_assert(1 <= Distance && Distance <= dsl::widest_ring, "previous looks back 1 to 8 cells");
  return detail::PreviousOf<T>{&field.state(), Distance};
}

inline detail::IndexOnLine line_index() { return {}; }

/// `for_each(lines, arguments..., kernel)` calls `kernel` for each cell of each line in turn.
template <class... Parts> void for_each(const detail::Along& lines, Parts&&... parts) {
  constexpr bool fits = dsl::are_arguments_and_function<detail::Along, Parts...>();
  static_assert(fits, "for_each takes lines; then fields, previous(field), write(field), "
                      "line_index(), cell() or random(); and last the kernel, which captures any "
                      "other value");
  if constexpr (fits) dsl::bind_parts(lines, parts...);
}

} // namespace hpcweave::sgrid
