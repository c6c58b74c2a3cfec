/// The loop that sweeps a user's function along the lines of a piece. Its innermost loop goes
/// across the lines, where cells are independent.
#pragma once

#include <hpcweave/sgrid/detail/line_arguments.hpp>

#ifdef __clang__
#define HPCWEAVE_INDEPENDENT_LINES HPCWEAVE_CLANG_VECTORISE
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define HPCWEAVE_INDEPENDENT_LINES _Pragma("GCC ivdep")
#endif

namespace hpcweave::sgrid::detail {

class LineLoop {
public:
  explicit LineLoop(Course course) : course_(course) {}

  template <class Function, class... Arguments> static dsl::Survey survey() {
    return Rows::survey<Function, Arguments...>();
  }

  template <class Function, class... Cursors>
  HPCWEAVE_PART_OF_SWEEP void operator()(Piece& piece, const Function& given,
                                         Cursors&&... cursors) const {
    dsl::Local<Function> function = given;
    const Address shape = piece.box.shape();
    const Course course = course_;
    if ((Cursors::reads_around || ...) && !piece.is_covered)
      sweep_checked(piece, course, function, std::index_sequence_for<Cursors...>(), cursors...);
    else if (course.axis == 0)
      sweep_bundles(shape, course, bundle, function, cursors...);
    else
      sweep_rows(shape, course, piece.traversal.run != 0, function, cursors...);
  }

private:
  /// So many lines along x are swept together. It is a power of two.
  static constexpr Index bundle = 8;

  /// The `n`-th of `count` places. A sweep backwards starts where one forwards has left off.
  static Index nth(Index n, Index count, Course course) {
    return course.is_backwards ? count - 1 - n : n;
  }

  /// For lines along y or z.
  template <class Function, class... Cursors>
  HPCWEAVE_PART_OF_SWEEP static void sweep_rows(Address shape, Course course, bool is_large,
                                                const Function& function, Cursors&... cursors) {
    // On long rows the processor's own prefetcher does better.
    const bool prefetches = is_large && shape.x <= 512 && shape.z > 1;
    for (Index plane = 0; plane < shape.z; ++plane)
      for (Index row = 0; row < shape.y; ++row) {
        const Index y = nth(row, shape.y, course), z = nth(plane, shape.z, course);
        const Index place = course.axis == 1 ? y : z;
        if (prefetches && row + 2 < shape.y)
          (cursors.prefetch({0, nth(row + 2, shape.y, course), z}, shape.x), ...);
        // kernel loop
        HPCWEAVE_INDEPENDENT_LINES
        for (Index x = 0; x < shape.x; ++x) compute(function, slot(cursors, {x, y, z}, place)...);
      }
  }

  /// For lines along x. With a `width` of 1, it serves the other axes too, in the order of
  /// `sweep_rows`.
  template <class Function, class... Cursors>
  HPCWEAVE_PART_OF_SWEEP static void sweep_bundles(Address shape, Course course, Index width,
                                                   const Function& function, Cursors&... cursors) {
    const Index per_plane = (shape.y + width - 1) / width, bundles = per_plane * shape.z;
    const auto start_of = [&](Index number) {
      const Index n = nth(std::min(number, bundles - 1), bundles, course);
      return Address{0, n % per_plane * width, n / per_plane};
    };
    for (Index number = 0; number < bundles; ++number) {
      const Address first = start_of(number), next = start_of(number + 1);
      const Index end = std::min(first.y + width, shape.y);
      for (Index column = 0; column < shape.x; ++column) {
        const Index x = course.axis == 0 ? nth(column, shape.x, course) : column;
        const Index place = course.axis == 0 ? x : first[course.axis];
        // Each column asks for one cache line of the next bundle.
        (cursors.prefetch(next + Address{x, column & (width - 1), 0}, 1), ...);
        // kernel loop
        HPCWEAVE_INDEPENDENT_LINES
        for (Index y = first.y; y < end; ++y)
          compute(function, slot(cursors, {x, y, first.z}, place)...);
      }
    }
  }

  /// It keeps the order of the cells, which decides between exceptions.
  template <class Function, std::size_t... I, class... Cursors>
  HPCWEAVE_PART_OF_SWEEP static void
  sweep_checked(Piece& piece, Course course, const Function& function,
                std::index_sequence<I...> /*cursors*/, Cursors&... cursors) {
    std::array<Reach, sizeof...(I)> touched{};
    (cursors.record_in(touched[I]), ...);
    try {
      sweep_bundles(piece.box.shape(), course, course.axis == 0 ? bundle : 1, function, cursors...);
    } catch (...) {
      (cursors.report(piece, touched[I]), ...);
      throw;
    }
    (cursors.report(piece, touched[I]), ...);
  }

  /// `place` is that of `at` along the line.
  HPCWEAVE_PART_OF_SWEEP static auto slot(const auto& cursor, Address at,
                                          [[maybe_unused]] Index place) {
    if constexpr (requires { cursor.slot_on_line(place); })
      return cursor.slot_on_line(place);
    else
      return cursor.slot(at);
  }

  template <class Function, class... Slots>
  HPCWEAVE_PART_OF_SWEEP static void compute(const Function& function, Slots&&... slots) {
    HPCWEAVE_INLINE_CALLS function(slots.value...);
    (slots.finish(), ...);
  }

  Course course_;
};

} // namespace hpcweave::sgrid::detail

/// For one cell it is like any other kernel. The aspect keeps the order.
template <>
struct hpcweave::dsl::Single<hpcweave::sgrid::detail::LineLoop> : Single<sgrid::detail::Rows> {
  static constexpr bool is_ordered = true;

  Single(const sgrid::detail::LineLoop& /*loop*/, const Spot& spot, NoTerm& term)
      : Single<sgrid::detail::Rows>({}, spot, term) {}
};

#ifdef __clang__
#pragma clang diagnostic pop
#endif
#undef HPCWEAVE_INDEPENDENT_LINES
