/// A user's function bound to its arguments, and the loop that sweeps it over a tile.
#pragma once

#include <hpcweave/sgrid/detail/survey.hpp>

#include <tuple>

// Cells of one sweep are independent: what is read around is never written in place.
#ifdef __clang__
#define HPCWEAVE_INDEPENDENT_CELLS _Pragma("clang loop vectorize(assume_safety)")
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"
#else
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
    std::uint64_t digest = digest_of(function_);
    std::apply([&](const auto&... each) { ((digest = digest_of(digest, each.digest())), ...); },
               arguments_);
    for (const Operand& each : operands)
      digest = digest_of(digest, each.field->digest(!each.written));
    receive(site, digest, range);
    hpcweave::detail::announce_steps(steps, site.file_name(), site.line());
    const auto sweep = [](const void* self, Tile& tile) {
      static_cast<const Kernel*>(self)->sweep(tile);
    };
    launch(Call{&grid, range, site, operands, reductions, &identity_, this, sweep,
                Surveyor<Function, Arguments...>::survey},
           *this, steps);
  }

  HPCWEAVE_PARALLEL_SAFE HPCWEAVE_WHOLE_SWEEP void sweep(Tile& tile) const {
    sweep(tile, std::index_sequence_for<Arguments...>());
  }

private:
  static constexpr std::size_t port_of(std::size_t argument) {
    constexpr std::array<std::size_t, sizeof...(Arguments)> counts{Arguments::operand_count...};
    std::size_t port = 0;
    for (std::size_t before = 0; before < argument; ++before) port += counts[before];
    return port;
  }

  template <std::size_t... I>
  HPCWEAVE_PART_OF_SWEEP void sweep(Tile& tile, std::index_sequence<I...> arguments) const {
    sweep_with(
        tile, arguments,
        std::get<I>(arguments_).cursor(tile, std::integral_constant<std::size_t, port_of(I)>())...);
  }

  template <std::size_t... I, class... Cursors>
  HPCWEAVE_PART_OF_SWEEP void sweep_with(Tile& tile, std::index_sequence<I...> /*arguments*/,
                                         Cursors&&... cursors) const {
    if (!(is_read<Arguments> || ...) || tile.is_covered) {
      sweep_rows(tile, cursors...);
    } else {
      std::array<Reach, sizeof...(I)> touched{};
      const auto report = [&] {
        ((is_read<Arguments> ? tile.ports[port_of(I)].touched |= touched[I] : 0), ...);
      };
      (cursors.record_in(touched[I]), ...);
      try {
        sweep_rows(tile, cursors...);
      } catch (...) {
        report();
        throw;
      }
      report();
    }
    (cursors.finish(), ...);
  }

  template <class... Cursors>
  HPCWEAVE_PART_OF_SWEEP void sweep_rows(const Tile& tile, Cursors&... cursors) const {
    Local<Function> function = function_;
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
    HPCWEAVE_INLINE_CALLS function(slots.value...);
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
