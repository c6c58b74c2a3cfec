/// Device code that sweeps all pieces of a launch. The lanes of a warp take neighbours along x.
#pragma once

#include <hpcweave/aspects/gpu/collectors.hpp>

namespace hpcweave::gpu {

/// Stands in for the form of a sweep that knows only pieces: one thread computes each.
template <class Callable> struct Piecewise {
  using Sweep = Callable;
  using Terms = dsl::Bundle<>;

  static constexpr std::size_t port_count = 8, table_count = 0;
  static constexpr bool can_check = false, writes_at_finish = false, is_ordered = false;

  static dsl::Needs needs(const Sweep& /*sweep*/) { return {}; }
  static void compute(const Sweep& sweep, dsl::Piece& piece, const void* const* /*tables*/,
                      Address /*at*/, Terms& /*terms*/) {
    sweep(piece);
  }
};

template <class Form, class Terms = typename Form::Terms> class Sweeper;

template <class Form, std::size_t... T, class... Term>
class Sweeper<Form, hpcweave::detail::Items<std::index_sequence<T...>, Term...>> {
  using Sweep = Form::Sweep;
  using Job = SweepJob<Form::port_count>;

public:
  static constexpr std::array<TermType, sizeof...(Term)> term_types{Collector<Term>::type...};

  // The entries; see `Piece::is_covered`.
  static void covered_sweep(const Job& job, const typename Closure<Sweep>::Type& closure) {
    sweep_strips<true>(job, closure);
  }
  static void checked_sweep(const Job& job, const typename Closure<Sweep>::Type& closure) {
    sweep_strips<false>(job, closure);
  }

private:
  template <bool IsCovered>
  static void sweep_strips(const Job& job, const typename Closure<Sweep>::Type& closure) {
    Sweeper sweeper;
    (item<T>(sweeper.collectors_).start(item<T>(sweeper.terms_), results<T>(job)), ...);
    for (Index strip = warp(); strip < job.strip_count; strip += warps())
      sweeper.template sweep<IsCovered>(job, Closure<Sweep>::open(closure),
                                        steady_on_device<Strip>(job.strips)[strip],
                                        std::make_index_sequence<Form::port_count>(),
                                        std::make_index_sequence<Form::table_count>());
    (item<T>(sweeper.collectors_).finish(item<T>(sweeper.terms_), results<T>(job)), ...);
  }

  static constexpr bool has_terms = (!std::is_same_v<Term, dsl::NoTerm> || ...);
  static constexpr bool has_lanes = (std::is_same_v<Term, dsl::LaneTerm> || ...);
  static constexpr std::size_t record_size = sizeof(PieceRecord) +
                                             Form::port_count * sizeof(PortRecord) +
                                             Form::table_count * sizeof(Pointer);

  template <std::size_t Number> static Pointer results(const Job& job) {
    constexpr std::size_t before = ((T < Number && !std::is_same_v<Term, dsl::NoTerm>)+...);
    return std::get<std::min(before, most_terms - 1)>(job.results);
  }

  /// How far around `cell` the port may be read.
  static dsl::Reach valid_at(const PortShape& shape, Address cell) {
    const Address below = cell - shape.held.lo, above = shape.held.hi - ones - cell;
    const auto room = [](int side, Index cells) {
      return dsl::side_reach(side, cells < dsl::widest_ring ? cells : dsl::widest_ring);
    };
    return shape.valid &
           (room(0, below.x) | room(1, above.x) | room(2, below.y) | room(3, above.y) |
            room(4, below.z) | room(5, above.z) | dsl::diagonal_reach);
  }

  static Index seam_place(const Strip& strip, const Box& piece, Address at) {
    if (strip.seam < 0) return -1;
    return (strip.seam + at.y + at.z * piece.shape().y) * dsl::Segments::length + at.x - strip.x;
  }

  /// The first cell of the line of that `number`, among those that cross `shape` by `step`.
  static Address start_of_line(Index number, Address shape, Address step) {
    const auto width = unsigned(step.x != 0 ? shape.y : shape.x);
    const Index inner = unsigned(number) % width, outer = unsigned(number) / width;
    const Index first = std::max<Index>(0, -dot(step, shape) - 1);
    return step.x != 0   ? Address{first, inner, outer}
           : step.y != 0 ? Address{inner, first, outer}
                         : Address{inner, outer, first};
  }

  template <bool IsCovered, std::size_t... P, std::size_t... B>
  void sweep(const Job& job, const Sweep& sweep, const Strip strip,
             std::index_sequence<P...> /*ports*/, std::index_sequence<B...> /*tables*/) {
    const auto* head = steady_on_device<PieceRecord>(job.pieces + strip.piece * record_size);
    [[maybe_unused]] const auto* records = reinterpret_cast<const PortRecord*>(head + 1);
    [[maybe_unused]] const auto* pointers =
        reinterpret_cast<const Pointer*>(records + sizeof...(P));
    std::array<dsl::Port, sizeof...(P)> ports{
        dsl::Port{.in = {on_device<std::byte>(records[P].in), std::get<P>(job.ports).stride,
                         std::get<P>(job.ports).word_stride},
                  .out = {on_device<std::byte>(records[P].out), std::get<P>(job.ports).stride,
                          std::get<P>(job.ports).word_stride},
                  .store = std::get<P>(job.ports).store,
                  .valid = std::get<P>(job.ports).valid}...};
    const std::array<const void*, sizeof...(B)> tables{steady_on_device<std::byte>(pointers[B])...};
    dsl::Piece piece{head->box, ports, head->block, job.host_step, false, IsCovered};

    Address first{strip.x + lane(), strip.y, strip.z};
    if constexpr (Form::is_ordered) {
      if (first.x >= strip.end) return;
      const Box cells{{}, piece.box.shape()};
#pragma nounroll
      for (Address at = start_of_line(first.x, cells.hi, job.step); cells.contains(at);
           at = at + job.step) {
        if (!IsCovered && job.has_edges)
          ((std::get<P>(ports).valid = valid_at(std::get<P>(job.ports), piece.box.lo + at)), ...);
        Form::compute(sweep, piece, tables.data(), at, terms_);
      }
      return;
    }
#pragma nounroll
    for (int row = 0; row < strip.rows; ++row, first = first + job.step) {
      const auto is_inside = [&](Address at) { return unsigned(at.x) < unsigned(strip.end); };
      if constexpr (IsCovered && Form::writes_at_finish && !has_terms) {
        // One element at a time would keep too few reads in flight to fill the memory's bandwidth.
        Address second = first;
        if (is_inside(first + Address{warp_size, 0, 0})) second.x += warp_size;
        if (is_inside(first))
          Form::compute_both(sweep, piece, tables.data(), first, second, terms_);
        continue;
      }
#pragma nounroll
      for (int half = 0; half < (has_lanes ? 1 : 2); ++half) {
        const Address at = first + Address{half * warp_size, 0, 0};
        if (!is_inside(at)) continue;
        if (!IsCovered && job.has_edges)
          ((std::get<P>(ports).valid = valid_at(std::get<P>(job.ports), piece.box.lo + at)), ...);
        Form::compute(sweep, piece, tables.data(), at, terms_);
        (item<T>(collectors_)
             .after_element(item<T>(terms_), seam_place(strip, piece.box, at), results<T>(job)),
         ...);
      }
      (item<T>(collectors_).after_row(results<T>(job)), ...);
    }
    (item<T>(collectors_).after_strip(item<T>(terms_), strip, results<T>(job)), ...);
  }

  Form::Terms terms_{};
  dsl::Bundle<Collector<Term>...> collectors_{};
};

} // namespace hpcweave::gpu
