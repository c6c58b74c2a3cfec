/// The loop that sweeps a user's function over a piece of a grid, row by row.
#pragma once

#include <hpcweave/dsl/vectorise.hpp>
#include <hpcweave/sgrid/detail/survey.hpp>

// Cells of one sweep are independent: none reads another that is written in place.
#ifdef __clang__
#define HPCWEAVE_INDEPENDENT_CELLS HPCWEAVE_CLANG_VECTORISE
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define HPCWEAVE_INDEPENDENT_CELLS _Pragma("GCC ivdep")
#endif

namespace hpcweave::sgrid::detail {

class Rows {
public:
  static constexpr bool has_independent_cells = true;

  template <class Function, class... Arguments> static dsl::Survey survey() {
    return Surveyor<Function, Arguments...>::survey();
  }

  template <class Function, class... Cursors>
  HPCWEAVE_PART_OF_SWEEP void operator()(Piece& piece, const Function& function,
                                         Cursors&&... cursors) const {
    if (!(Cursors::reads_around || ...) || piece.is_covered)
      sweep(piece, function, cursors...);
    else
      sweep_checked(piece, function, std::index_sequence_for<Cursors...>(), cursors...);
    (cursors.finish(), ...);
  }

private:
  template <class Function, std::size_t... I, class... Cursors>
  HPCWEAVE_PART_OF_SWEEP static void sweep_checked(Piece& piece, const Function& function,
                                                   std::index_sequence<I...> /*cursors*/,
                                                   Cursors&... cursors) {
    std::array<Reach, sizeof...(I)> touched{};
    (cursors.record_in(touched[I]), ...);
    try {
      sweep_plainly(piece.box.shape(), function, cursors...);
    } catch (...) {
      (cursors.report(piece, touched[I]), ...);
      throw;
    }
    (cursors.report(piece, touched[I]), ...);
  }

  /// Checks keep a loop from vectorising, so this one is written to compile quickly.
  template <class Function, class... Cursors>
  HPCWEAVE_PART_OF_SWEEP static void sweep_plainly(Address shape, const Function& given,
                                                   Cursors&... cursors) {
    dsl::Local<Function> function = given;
    for (Index row = 0; row < shape.y * shape.z; ++row) {
      for (Address at{0, row % shape.y, row / shape.y}; at.x < shape.x; ++at.x) {
        (cursors.begin_run(at.x, at.x + 1), ...);
        compute(function, cursors.slot(at)...);
      }
      (cursors.end_row(row), ...);
    }
  }

  template <class Function, class... Cursors>
  HPCWEAVE_PART_OF_SWEEP static void sweep(const Piece& piece, const Function& given,
                                           Cursors&... cursors) {
    dsl::Local<Function> function = given;
    const Address shape = piece.box.shape();
    const dsl::Traversal& order = piece.traversal;
    dsl::Chore* const chore = order.chore;
    const bool prefetches = order.run != 0;
    const Index strip = order.strip != 0 ? order.strip : shape.y,
                run = std::min({prefetches ? order.run : shape.x, Cursors::longest_run...});
    for (Index first = 0; first < shape.y; first += strip)
      for (Index z = 0; z < shape.z; ++z)
        for (Index y = first, end = std::min(first + strip, shape.y); y < end; ++y) {
          Address next = y + 1 < end ? Address{0, y + 1, z} : Address{0, first, z + 1};
          for (; next.x < shape.x; next.x += run) {
            const Index stop = std::min(next.x + run, shape.x);
            if (chore) [[unlikely]]
              chore->do_some();
            else if (prefetches && next.z < shape.z)
              (cursors.prefetch(next, stop - next.x), ...);
            (cursors.begin_run(next.x, stop), ...);
            // kernel loop
            HPCWEAVE_INDEPENDENT_CELLS
            for (Index x = next.x; x < stop; ++x) compute(function, cursors.slot({x, y, z})...);
          }
          (cursors.end_row(y + shape.y * z), ...);
        }
  }

  template <class Function, class... Slots>
  HPCWEAVE_PART_OF_SWEEP static void compute(const Function& function, Slots&&... slots) {
    HPCWEAVE_INLINE_CALLS function(slots.value...);
    (slots.finish(), ...);
  }
};

/// Runs `function` on the cells of `box`, `steps` times.
template <class Function, class... Arguments>
void run(GridState& grid, const Box& box, std::source_location site, Index steps,
         const Function& function, const Arguments&... arguments) {
  dsl::launch(dsl::bound({.range = {grid, box}, .site = site}, Rows(), function, arguments...),
              steps);
}

} // namespace hpcweave::sgrid::detail

#ifdef __clang__
#pragma clang diagnostic pop
#endif
#undef HPCWEAVE_INDEPENDENT_CELLS
