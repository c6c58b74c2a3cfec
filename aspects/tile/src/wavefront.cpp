#include "wavefront.hpp"

#include "circular_buffer.hpp"
#include "ghosts.hpp"
#include "lookahead.hpp"

#include <ctime>
#include <utility>

namespace hpcweave::tile {
namespace {

using dsl::Port;
using hpcweave::detail::cache_line;

/// Rows of two buffers that share their place in a page would make loads wait for unrelated stores.
constexpr Index half_page = 2048;

/// The buffers of a chain's tracks. They hold a slab and what trails it, and slide along the last
/// axis.
class Scratch {
public:
  /// `first` is the lowest address that is read or written.
  Scratch(const Chain& chain, Address shape, Address first)
      : axis_(chain.grid.dimensions - 1),
        trail_(round_up(chain.trail[axis_], axis_ == 0 ? row_unit : 1)), first_(first),
        windows_(2 * chain.tracks.size()) {
    buffers_.resize(std::max(buffers_.size(), windows_.size()));
    if (axis_ == 0) shape.x += row_unit;
    for (std::size_t i = 0; i < windows_.size(); ++i) {
      const Track& track = chain.tracks[i / 2];
      if (i % 2 == 1 && !track.alternates) continue;
      const ElementFormat format = track.source->store().format();
      const Index pitch = round_up(shape.x * Index(format.word), cache_line) | cache_line;
      windows_[i] = format.window(nullptr, pitch, shape.y);
      buffers_[i].resize(windows_[i].stride.z * shape.z);
    }
  }

  /// Its origin is address zero.
  const Window& operator[](std::size_t buffer) const { return windows_[buffer]; }

  /// Makes room for `slab`, and keeps what trails it.
  void advance(const Box& slab) {
    Address oldest = first_;
    oldest[axis_] = slab.lo[axis_] - trail_;
    for (std::size_t i = 0; i < windows_.size(); ++i)
      if (Window& window = windows_[i]; window.stride.x != 0)
        window.origin =
            buffers_[i].at((slab.lo - first_)[axis_] * window.stride[axis_] + i * half_page) -
            dot(oldest, window.stride);
  }

private:
  static inline thread_local std::vector<CircularBuffer> buffers_;
  int axis_;
  Index trail_;
  Address first_;
  std::vector<Window> windows_;
};

class Stopwatch {
public:
  /// This thread's processor seconds since the last call.
  double lap() {
    const double before = std::exchange(last_, now());
    return last_ - before;
  }

private:
  static double now() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
  }

  double last_ = now();
};

class Wavefront {
public:
  Wavefront(const Chain& chain, const Cutting& cutting, const Box& column,
            std::span<const Ends> ends)
      : chain_(chain), ends_(ends), axis_(chain.grid.dimensions - 1), tile_(cutting.tile),
        column_(column), box_(span_of(chain, column)), places_{box_.lo, box_.hi + chain.trail},
        scratch_(chain, cutting.scratch, box_.lo) {
    for (const Stage& stage : chain.stages) sweeps_.push_back(prepare(stage, column));
  }

  bool run() {
    for (Box slab = first_slab(); !(slab & places_).empty(); slab = next(slab)) {
      load(slab);
      look_ahead(slab);
      if (!compute(slab, tile_)) return false;
      save(slab);
    }
    return true;
  }

  /// Saves nothing, and does not look ahead, which would hide the speed of memory.
  bool time(Timing& timing) {
    Stopwatch stopwatch;
    bool is_uncut = false;
    for (Box slab = first_slab(); !(slab & places_).empty(); slab = next(slab)) {
      load(slab);
      timing.loading += stopwatch.lap();
      if (!compute(slab, is_uncut ? slab.shape() : tile_)) return false;
      Timing::Work& work = is_uncut ? timing.uncut : timing.in_tiles;
      work.seconds += stopwatch.lap();
      work.cells += double(std::exchange(computed_, 0));
      is_uncut = !is_uncut;
    }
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

  Box first_slab() const {
    Box slab = places_;
    slab.hi[axis_] = slab.lo[axis_] + tile_[axis_];
    return slab;
  }
  Box next(const Box& slab) const {
    Address advance;
    advance[axis_] = tile_[axis_];
    return slab.shifted(advance);
  }

  Box to_load(const Track& track, const Box& slab) const {
    return track.margin.around(column_) & slab;
  }
  Box to_save(const Track& track, const Box& slab) const {
    return column_ & slab.shifted(Address{} - track.last_lag);
  }

  void look_ahead(const Box& slab) {
    lookahead_.restart(column_.volume() / column_.shape()[axis_] * tile_[axis_] *
                       std::ssize(sweeps_));
    for (std::size_t track = 0; track < ends_.size(); ++track) {
      lookahead_.add(ends_[track].to, to_save(chain_.tracks[track], slab));
      for (const Piece& piece : ends_[track].from)
        lookahead_.add(piece, to_load(chain_.tracks[track], next(slab)));
    }
  }

  void load(const Box& slab) {
    scratch_.advance(slab);
    for (std::size_t track = 0; track < ends_.size(); ++track) {
      const Box needed = to_load(chain_.tracks[track], slab);
      for (const Piece& piece : ends_[track].from)
        if (const Box part = piece.box & needed; !part.empty())
          copy(piece.values.from(part.lo - piece.box.lo), scratch_[2 * track].from(part.lo),
               part.shape(), chain_.tracks[track].source->store().element_size());
    }
  }

  void save(const Box& slab) const {
    for (std::size_t index = 0; index < ends_.size(); ++index) {
      const Track& track = chain_.tracks[index];
      const Piece& piece = ends_[index].to;
      if (const Box part = piece.box & to_save(track, slab); !part.empty())
        copy(scratch_[track.last_buffer].from(part.lo), piece.values.from(part.lo - piece.box.lo),
             part.shape(), track.source->store().element_size());
    }
  }

  bool compute(const Box& slab, Address tile) {
    const Address shape = slab.shape();
    const Box tiles{{}, {(shape.x - 1) / tile.x + 1, (shape.y - 1) / tile.y + 1, 1}};
    for (Index i = 0; i < tiles.volume(); ++i) {
      const Address first = slab.lo + tiles.address_at(i) * tile;
      for (Sweep& sweep : sweeps_) {
        const Box cells =
            Box{first, first + tile}.shifted(Address{} - sweep.stage.lag) & sweep.cells;
        if (cells.empty()) continue;
        computed_ += cells.volume();
        if (!(sweep.easy.contains(cells) ? call(sweep, cells, {}) : call_at_edge(sweep, cells)))
          return false;
      }
    }
    return true;
  }

  /// The kernel is told that it is at `cells.shifted(shift)`.
  bool call(Sweep& sweep, const Box& cells, Address shift) {
    for (std::size_t i = 0; i < sweep.ports.size(); ++i) {
      const Access& access = sweep.stage.accesses[i];
      sweep.ports[i].in.origin = scratch_[access.in].at(cells.lo);
      sweep.ports[i].out.origin = scratch_[access.out].at(cells.lo);
    }
    dsl::Piece piece{cells.shifted(shift), sweep.ports};
    piece.is_covered = sweep.is_covered;
    piece.traversal.upcoming = lookahead_.take(cells.volume());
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
  std::span<const Ends> ends_;
  int axis_;
  Address tile_;
  Box column_, box_;
  Box places_; ///< of tiles
  Scratch scratch_;
  Lookahead lookahead_;
  std::vector<Sweep> sweeps_;
  Index computed_ = 0; ///< cells, over all stages
};

} // namespace

bool run_wavefront(const Chain& chain, const Cutting& cutting, const Box& column,
                   std::span<const Ends> ends, Timing* timing) {
  Wavefront wavefront(chain, cutting, column, ends);
  return timing ? wavefront.time(*timing) : wavefront.run();
}

} // namespace hpcweave::tile
