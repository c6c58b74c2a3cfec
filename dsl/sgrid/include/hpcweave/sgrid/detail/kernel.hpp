/// A user's function bound to its arguments, and the loop that sweeps it over a tile.
#pragma once

#include <hpcweave/sgrid/detail/arguments.hpp>

#include <tuple>

// Cells of one sweep are independent: what is read around is never written in place.
// Clang's `flatten` inlines one level of calls. GCC's inlines all, the user's helpers included, but
// stops at a function that is `always_inline`.
#ifdef __clang__
#define HPCWEAVE_PART_OF_SWEEP [[gnu::always_inline]]
#define HPCWEAVE_INDEPENDENT_CELLS _Pragma("clang loop vectorize(assume_safety)")
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define HPCWEAVE_PART_OF_SWEEP
#define HPCWEAVE_INDEPENDENT_CELLS _Pragma("GCC ivdep")
#endif

namespace hpcweave::sgrid::detail {

template <class Function, class... Arguments> class Kernel {
public:
  static constexpr std::size_t operand_count = (Arguments::operand_count + ... + 0);
  static constexpr std::size_t reduction_count = (Arguments::reduction_count + ... + 0);

  explicit Kernel(const Function& function, const Arguments&... arguments)
      : function_(function), arguments_(arguments...) {}

  void run(GridState& grid, const Box& range, std::source_location site, Index steps) const {
    std::array<Operand, operand_count> operands;
    std::array<Reduction*, reduction_count> reductions{};
    [[maybe_unused]] Operand* operand = operands.data();
    [[maybe_unused]] Reduction** reduction = reductions.data();
    std::apply([&](const auto&... each) { (each.list(operand, reduction), ...); }, arguments_);
    const auto sweep = [](const void* self, Tile& tile) {
      static_cast<const Kernel*>(self)->sweep(tile);
    };
    launch(Call{&grid, range, site, operands, reductions, &identity_, this, sweep}, *this, steps);
  }

  // One copy serves all calls, so what it proves cannot depend on a caller's constants.
  HPCWEAVE_PARALLEL_SAFE
#ifdef __clang__
  __attribute__((noinline, flatten))
#else
  __attribute__((noipa, flatten))
#endif
  void
  sweep(Tile& tile) const {
    sweep(tile, std::index_sequence_for<Arguments...>());
  }

private:
  /// A small function is copied, so that what it captured stays in registers.
  using Local =
      std::conditional_t<std::is_trivially_copyable_v<Function> && sizeof(Function) <= 512,
                         const Function, const Function&>;

  static constexpr std::size_t port_of(std::size_t argument) {
    constexpr std::array<std::size_t, sizeof...(Arguments)> counts{Arguments::operand_count...};
    std::size_t port = 0;
    for (std::size_t before = 0; before < argument; ++before) port += counts[before];
    return port;
  }

  template <std::size_t... I>
  HPCWEAVE_PART_OF_SWEEP void sweep(Tile& tile, std::index_sequence<I...> /*arguments*/) const {
    sweep_with(
        tile,
        std::get<I>(arguments_).cursor(tile, std::integral_constant<std::size_t, port_of(I)>())...);
  }

  template <class... Cursors>
  HPCWEAVE_PART_OF_SWEEP void sweep_with(Tile& tile, Cursors&&... cursors) const {
    // Without checks, offsets along a row are constants, which frees a register for each.
    if ((Cursors::checks_reads || ...) && tile.is_covered) {
      (cursors.stop_checking(), ...);
      sweep_rows(tile, cursors...);
    } else {
      sweep_rows(tile, cursors...);
      tile.proved = (cursors.proved && ...);
    }
    (cursors.finish(), ...);
  }

  template <class... Cursors>
  HPCWEAVE_PART_OF_SWEEP void sweep_rows(const Tile& tile, Cursors&... cursors) const {
    Local function = function_;
    const Address shape = tile.box.shape();
    const bool prefetches = tile.run != 0;
    const Index strip = tile.strip != 0 ? tile.strip : shape.y,
                run = prefetches ? tile.run : shape.x;
    const std::byte* upcoming = tile.upcoming.data();
    const Index row_share = std::ssize(tile.upcoming) / std::max<Index>(shape.y * shape.z, 1);
    for (Index first = 0; first < shape.y; first += strip)
      for (Index z = 0; z < shape.z; ++z)
        for (Index y = first, end = std::min(first + strip, shape.y); y < end; ++y) {
          prefetch<Cache::second>(upcoming, row_share);
          upcoming += row_share;
          Address next = y + 1 < end ? Address{0, y + 1, z} : Address{0, first, z + 1};
          for (; next.x < shape.x; next.x += run) {
            const Index stop = std::min(next.x + run, shape.x);
            if (prefetches && next.z < shape.z) (cursors.prefetch(next, stop - next.x), ...);
            HPCWEAVE_INDEPENDENT_CELLS
            for (Index x = next.x; x < stop; ++x) compute(function, cursors.slot({x, y, z})...);
          }
        }
  }

  template <class... Slots>
  HPCWEAVE_PART_OF_SWEEP static void compute(const Function& function, Slots&&... slots) {
#ifdef __clang__
    [[clang::always_inline]]
#endif
    function(slots.value...);
    (slots.finish(), ...);
  }

  static inline char identity_ = 0;
  Function function_;
  std::tuple<Arguments...> arguments_;
};

} // namespace hpcweave::sgrid::detail

#ifdef __clang__
#pragma clang diagnostic pop
#endif
#undef HPCWEAVE_INDEPENDENT_CELLS
#undef HPCWEAVE_PART_OF_SWEEP
