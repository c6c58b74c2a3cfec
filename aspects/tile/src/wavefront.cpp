#include "wavefront.hpp"

#include "conveyor.hpp"
#include "ghosts.hpp"
#include "paces.hpp"
#include "scratch.hpp"

namespace hpcweave::tile {
namespace {

using dsl::Port;
using Direction = Conveyor::Direction;

/// The pieces that a column has of one track, in the order in which slabs meet them.
class Pieces {
public:
  /// They are wanted `lag` behind each slab.
  Pieces(std::vector<Piece> pieces, int axis, Index lag)
      : ahead_(std::move(pieces)), axis_(axis), lag_(lag) {
    std::ranges::sort(ahead_, std::greater(), [&](const Piece& it) { return it.box.lo[axis]; });
  }

  /// Calls `visit(piece)` for the parts that `slab` wants. Slabs must come in order.
  template <class Visit> void for_each(const Box& slab, const Visit& visit) {
    Box layer = Box::everything();
    layer.lo[axis_] = slab.lo[axis_] - lag_;
    layer.hi[axis_] = slab.hi[axis_] - lag_;
    std::erase_if(near_, [&](const Piece& it) { return it.box.hi[axis_] <= layer.lo[axis_]; });
    for (; !ahead_.empty() && ahead_.back().box.lo[axis_] < layer.hi[axis_]; ahead_.pop_back())
      near_.push_back(ahead_.back());
    for (const Piece& piece : near_)
      if (const Piece part = piece.part(layer); !part.box.empty()) visit(part);
  }

private:
  std::vector<Piece> ahead_, near_;
  int axis_;
  Index lag_;
};

class Wavefront {
public:
  Wavefront(const Chain& chain, const Cutting& cutting, const Box& column, std::vector<Ends> ends)
      : chain_(chain), axis_(chain.last_axis()), tile_(cutting.tile), box_(span_of(chain, column)),
        places_{box_.lo, box_.hi + chain.trail}, scratch_(chain, cutting, box_) {
    for (const Stage& stage : chain.stages) {
      const Box cells = sweeps_.emplace_back(prepare(stage, column)).cells;
      paces_.add_stage(cells.volume() / cells.shape()[axis_] * tile_[axis_]);
    }
    paces_.update();
    for (std::size_t i = 0; i < ends.size(); ++i) {
      const Track& track = chain.tracks[i];
      const Buffer& first = chain.buffers[2 * i];
      if (!first.is_used()) continue;
      flows_.push_back({2 * i,
                        std::size_t(track.last_buffer),
                        track.store().element_size(),
                        {std::move(ends[i].from), axis_, first.lead},
                        {{ends[i].kept}, axis_, first.lead},
                        {std::move(ends[i].to), axis_, track.last_lag}});
    }
  }

  bool run() {
    constexpr Index slabs_between_timings = 64;
    Box slab = places_;
    slab.hi[axis_] = slab.lo[axis_] + tile_[axis_];
    scratch_.advance(slab);
    load(slab);
    // Now and then a slab is computed without copies, to be timed.
    Index until_timing = chain_.trail[axis_] / tile_[axis_] + 1;
    for (; !(slab & places_).empty(); slab = moved(slab, 1), --until_timing) {
      conveyor_.finish();
      scratch_.advance(slab);
      save(moved(slab, -1));
      load(moved(slab, 1));
      is_timing_ = until_timing % slabs_between_timings == 0;
      if (!compute(slab)) return false;
      if (is_timing_) paces_.update();
    }
    save(moved(slab, -1));
    conveyor_.finish();
    return true;
  }

private:
  /// A stage on this column.
  struct Sweep {
    const Stage& stage;
    Box cells;
    Box easy; ///< the cells that are in the kernel's range, on the grid, and read no ghost
    bool is_covered;
    std::vector<Port> ports;
  };
  /// A track on this column.
  struct Flow {
    std::size_t first_buffer, last_buffer, element_size;
    Pieces from, kept, to;
  };

  /// All cells and ghosts, from a whole number of row units before the column.
  static Box span_of(const Chain& chain, const Box& column) {
    constexpr Index ghosts = dsl::widest_ring;
    constexpr Address ring{ghosts, ghosts, ghosts};
    Box box = chain.margin.around(column) &
              Margin{ring, ring}.around(chain.widened(column, chain.margin));
    box.lo.x = column.lo.x - round_up(column.lo.x - box.lo.x, row_unit);
    return box;
  }

  Sweep prepare(const Stage& stage, const Box& column) const {
    Sweep sweep{stage,
                chain_.widened(column, stage.margin),
                stage.job->range(),
                stage.job->footprint.proved,
                {}};
    for (const Access& access : stage.accesses) {
      Store& store = access.field->store();
      const Box limits = chain_.unwrapped(store.domain());
      sweep.easy = sweep.easy & Box{limits.lo + access.reads.lo, limits.hi - access.reads.hi};
      sweep.ports.push_back(
          {scratch_[access.in], scratch_[access.out], &store, nullptr, access.reach});
    }
    return sweep;
  }

  Box moved(const Box& slab, Index slabs) const {
    Address by;
    by[axis_] = slabs * tile_[axis_];
    return slab.shifted(by);
  }

  void load(const Box& slab) {
    for (Flow& flow : flows_) {
      const Window& buffer = scratch_[flow.first_buffer];
      flow.from.for_each(slab, [&](const Piece& piece) {
        conveyor_.add(Direction::in, piece.values, buffer.from(piece.box.lo), piece.box.shape(),
                      flow.element_size);
      });
      copy_out(buffer, flow.kept, slab, flow.element_size);
    }
  }

  void save(const Box& slab) {
    for (Flow& flow : flows_)
      copy_out(scratch_[flow.last_buffer], flow.to, slab, flow.element_size);
  }

  void copy_out(const Window& buffer, Pieces& pieces, const Box& slab, std::size_t element_size) {
    pieces.for_each(slab, [&](const Piece& piece) {
      conveyor_.add(Direction::out, buffer.from(piece.box.lo), piece.values, piece.box.shape(),
                    element_size);
    });
  }

  // Tiles could end within the segments of a sum, so a last stage that reduces takes whole slabs.
  bool compute(const Box& slab) {
    const bool reduces = chain_.stages.back().job->reduces();
    const Address shape = slab.shape();
    const Box tiles{{}, {(shape.x - 1) / tile_.x + 1, (shape.y - 1) / tile_.y + 1, 1}};
    for (Index i = 0; i < tiles.volume(); ++i) {
      const Address first = slab.lo + tiles.address_at(i) * tile_;
      for (Sweep& sweep : std::span(sweeps_).first(sweeps_.size() - reduces))
        if (!compute(sweep, {first, first + tile_})) return false;
    }
    return !reduces || compute(sweeps_.back(), slab);
  }

  bool compute(Sweep& sweep, const Box& place) {
    const Box cells = place.shifted(Address{} - sweep.stage.lag) & sweep.cells;
    if (cells.empty()) return true;
    const auto start = is_timing_ ? Paces::Clock::now() : Paces::Clock::time_point();
    const bool is_within_reach =
        sweep.easy.contains(cells) ? call(sweep, cells, {}) : call_at_edge(sweep, cells);
    if (is_timing_) paces_.note(number_of(sweep), cells.volume(), Paces::Clock::now() - start);
    return is_within_reach;
  }

  std::size_t number_of(const Sweep& sweep) const { return &sweep - sweeps_.data(); }

  /// The kernel is told that it is at `cells.shifted(shift)`.
  bool call(Sweep& sweep, const Box& cells, Address shift) {
    for (std::size_t i = 0; i < sweep.ports.size(); ++i) {
      const Access& access = sweep.stage.accesses[i];
      sweep.ports[i].in.origin = scratch_[access.in].at(cells.lo);
      sweep.ports[i].out.origin = scratch_[access.out].at(cells.lo);
    }
    dsl::Piece piece{cells.shifted(shift), sweep.ports};
    piece.is_covered = sweep.is_covered;
    if (!is_timing_)
      piece.traversal =
          conveyor_.share(cells.shape(), paces_.share(number_of(sweep), cells.volume()));
    const Job& job = *sweep.stage.job;
    if (!sweep.is_covered) {
      sweep.is_covered = job.footprint.survey.is_uniform; // if this tile is
      return sweep_checked(job.kernel, piece);
    }
    job.kernel.compute(piece);
    return true;
  }

  /// False if the kernel reads beyond its reach. Such a value is not to be had in the middle of a
  /// chain, so the sweep ends there, even inside a function that no exception could leave.
  static bool sweep_checked(const dsl::AnyKernel& kernel, dsl::Piece piece) {
    std::jmp_buf way_out;
    piece.way_out = &way_out;
    if (setjmp(way_out) != 0) return false;
    kernel.compute(piece);
    return true;
  }

  bool call_at_edge(Sweep& sweep, const Box& cells) {
    bool is_within_reach = true;
    chain_.for_each_period(cells, [&](const Box& part, Address shift) {
      const Box range = part & sweep.stage.job->range().shifted(Address{} - shift);
      for (const Access& access : sweep.stage.accesses) {
        if (!access.written && !range.empty())
          fill_ghosts(chain_, access, range, scratch_[access.in], sweep.stage.job->time);
        if (access.in == access.out) continue;
        const Box held = part & access.field->store().domain().shifted(Address{} - shift);
        if (range == held) continue;
        for (const Box& kept : held.without(range))
          copy(scratch_[access.in].from(kept.lo), scratch_[access.out].from(kept.lo), kept.shape(),
               access.field->store().element_size());
      }
      if (!range.empty()) is_within_reach = is_within_reach && call(sweep, range, shift);
    });
    return is_within_reach;
  }

  const Chain& chain_;
  int axis_;
  Address tile_;
  Box box_;
  Box places_; ///< of tiles
  Scratch scratch_;
  Conveyor conveyor_;
  Paces paces_;
  std::vector<Sweep> sweeps_;
  std::vector<Flow> flows_;
  bool is_timing_ = false;
};

} // namespace

bool run_wavefront(const Chain& chain, const Cutting& cutting, const Box& column,
                   std::vector<Ends> ends) {
  return Wavefront(chain, cutting, column, std::move(ends)).run();
}

} // namespace hpcweave::tile
