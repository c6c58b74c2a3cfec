/// How each kind of `for_each` argument reaches a kernel.
///
/// An *argument* lives as long as the call. For each piece it makes a *cursor*, and for each cell
/// the cursor makes a *slot*, which holds what the kernel is passed. Cursors and slots are locals
/// of the sweep, so the compiler keeps them in registers.
#pragma once

#include <hpcweave/detail/cache.hpp>
#include <hpcweave/dsl/bind.hpp>
#include <hpcweave/dsl/bins.hpp>
#include <hpcweave/lanes.hpp>
#include <hpcweave/sgrid/detail/field_state.hpp>
#include <hpcweave/sgrid/stencil.hpp>

#include <utility>

namespace hpcweave::sgrid::detail {

using dsl::Argument, dsl::Declaration;
using hpcweave::detail::Cache, hpcweave::detail::prefetch;

/// The defaults for cursors.
struct Cursor {
  static constexpr bool reads_around = false;
  /// The most cells that `begin_run` may announce.
  static constexpr Index longest_run = std::numeric_limits<Index>::max();

  /// From now on, reads are checked, and those beyond the ring add their reach to `touched`.
  void record_in(Reach& /*touched*/) {}
  void report(Piece& /*piece*/, Reach /*touched*/) const {}
  /// Asks for those of the rows around `first` that are least likely to be in cache.
  void prefetch(Address /*first*/, Index /*cells*/) const {}
  /// Before the cells of one row from `x` up to `end`.
  void begin_run(Index /*x*/, Index /*end*/) {}
  /// After the row of that number in the piece.
  void end_row(Index /*row*/) {}
  /// After a complete sweep.
  void finish() {}
};

template <class T>
[[gnu::always_inline]] inline void prefetch_row(const Window& window, Address first, Index cells) {
  constexpr Index step = dsl::Components<T>::step;
  for (Index word = 0; word < Index(sizeof(T)) / step; ++word)
    prefetch<Cache::second>(window.at(first) + word * window.word_stride, cells * step);
}

template <class Value> struct ValueSlot {
  Value value;
  void finish() {}
};

/// An argument that is computed from the cell's address alone.
template <class Function> struct Computed : Argument {
  struct Walker : Cursor {
    Function function;
    Address first;
    auto slot(Address at) const { return ValueSlot{function(first + at)}; }
  };
  using Parameter = std::invoke_result_t<const Function&, Address>&;

  explicit Computed(Function function) : function(function) {}
  std::uint64_t digest() const { return digest_of(function); }
  Walker open(Piece& piece, std::size_t /*port*/) const { return {{}, function, piece.box.lo}; }

  Function function;
};
template <class Value> ValueSlot(Value) -> ValueSlot<Value>;

template <class T, int D> struct Read : Argument {
  static constexpr std::size_t access_count = 1;
  using Parameter = Stencil<T, D>&;

  struct Walker : Cursor {
    static constexpr bool reads_around = true;

    Walker(Piece& piece, std::size_t port) : in(piece.ports[port].in), first(piece.box.lo) {
      stencil.row_ = in.stride.y;
      stencil.plane_ = in.stride.z;
      stencil.word_stride_ = in.word_stride;
      stencil.piece_ = &piece;
      stencil.port_ = port;
      const Reach valid = piece.ports[port].valid;
      stencil.missing_ = (dsl::ring_bits & ~valid) | dsl::far_reach;
      leading[D - 1] = dsl::distance_on(2 * D - 1, valid);
    }
    ValueSlot<Stencil<T, D>> slot(Address at) const {
      Stencil<T, D> here = stencil;
      here.centre_ = in.at({0, at.y, at.z}) + at.x * dsl::Components<T>::step;
      here.address_ = first + at;
      return {here};
    }
    void record_in(Reach& touched) {
      stencil.touched_ = &touched;
      stencil.is_watched_ = true;
    }
    void report(Piece& piece, Reach touched) const {
      piece.ports[stencil.port_].touched |= touched;
    }
    [[gnu::always_inline]] void prefetch(Address row, Index cells) const {
      prefetch_row<T>(in, row + leading, cells);
    }

    Window in;
    Stencil<T, D> stencil; ///< what is the same for all cells
    Address first;
    Address leading; ///< from a cell to the last row that it reads
  };

  explicit Read(FieldState& field) : field(&field) {}
  void declare(Declaration& kernel) const { kernel.add(dsl::reads(*field)); }
  Walker open(Piece& piece, std::size_t port) const { return {piece, port}; }
  /// `stencil` for a survey: its reads are never missing, and add to `sighting`.
  static Stencil<T, D> surveyed(Stencil<T, D> stencil, Sighting& sighting) {
    stencil.is_watched_ = true;
    stencil.sighting_ = &sighting;
    return stencil;
  }

  FieldState* field;
};

/// Reads a field of any grid around the image of each cell.
template <class T, int D> struct MappedRead : Read<T, D> {
  static constexpr bool is_mapped = true;

  struct Walker : Read<T, D>::Walker {
    Walker(Piece& piece, std::size_t port, const IndexMap& map)
        : Read<T, D>::Walker(piece, port), times(map.times), over(map.over) {
      this->first = map(piece.box.lo);
      remainder = piece.box.lo * times + map.plus - this->first * over;
    }
    auto slot(Address at) const {
      const Address n = at * times + remainder;
      return Read<T, D>::Walker::slot(
          {divided(n.x, over.x), divided(n.y, over.y), divided(n.z, over.z)});
    }
    /// The values have just been gathered.
    void prefetch(Address /*row*/, Index /*cells*/) const {}
    /// The usual factors need no slow division.
    static Index divided(Index n, Index by) { return by <= 2 ? n >> (by - 1) : n / by; }

    Address times, over, remainder;
  };

  MappedRead(FieldState& field, const IndexMap& map) : Read<T, D>(field), map(map) {}
  void declare(Declaration& kernel) const { kernel.add(dsl::reads(*this->field, map)); }
  std::uint64_t digest() const { return digest_of(map); }
  Walker open(Piece& piece, std::size_t port) const { return {piece, port, map}; }

  IndexMap map;
};

template <class A> inline constexpr bool is_read = requires { &A::surveyed; };

template <class T> struct Write : Argument {
  static constexpr std::size_t access_count = 1;
  static constexpr bool is_written = true;
  using Parameter = T&;

  struct Slot {
    T value;
    std::byte* out;
    Index word_stride;
    void finish() { dsl::Components<T>::store(out, word_stride, value); }
  };
  struct Walker : Cursor {
    Window in, out;
    Slot slot(Address at) const {
      const Address row{0, at.y, at.z};
      const Index along = at.x * dsl::Components<T>::step;
      // Loaded straight into the Slot, a struct would stay in memory, and g++ would not vectorise.
      T value = dsl::Components<T>::load(in.at(row) + along, in.word_stride);
      if (is_unwritten(value)) value = std::bit_cast<T>(std::array<char, sizeof(T)>{});
      return {value, out.at(row) + along, out.word_stride};
    }
    [[gnu::always_inline]] void prefetch(Address row, Index cells) const {
      prefetch_row<T>(out, row, cells);
    }
  };

  explicit Write(FieldState& field) : field(&field) {}
  void declare(Declaration& kernel) const { kernel.add(dsl::overwrites(*field)); }
  Walker open(Piece& piece, std::size_t port) const {
    return {{}, piece.ports[port].in, piece.ports[port].out};
  }

  FieldState* field;
};

/// A reduction to which order does not matter. Each column of a piece is a lane.
template <class R> struct Reduce : Argument {
  using Parameter = typename Lanes<R>::Lane&;

  struct Walker : Cursor {
    Walker(R& reduction, const Piece& piece)
        : piece(piece), rows(piece.box.shape().y), lanes(reduction, piece.box.shape().x),
          view(lanes.view()) {}
    auto slot(Address at) const { return ValueSlot{view.at(at.x, at.y + rows * at.z)}; }
    void finish() {
      if (piece.is_trial) return;
      lanes.flush([first = piece.box.lo, rows = rows](Index lane, Index row) {
        return first + Address{lane, row % rows, row / rows};
      });
    }

    const Piece& piece;
    Index rows;
    Lanes<R> lanes;
    typename Lanes<R>::View view;
  };

  explicit Reduce(R& reduction) : reduction(&reduction) {}
  void declare(Declaration& kernel) const { kernel.add(reduction); }
  Walker open(Piece& piece, std::size_t /*port*/) const { return {*reduction, piece}; }

  R* reduction;
};

/// A Sum of floating-point numbers.
template <class T> struct Add : Argument {
  using Lane = typename Lanes<Sum<T>>::Lane;
  using Parameter = Lane&;

  struct Slot {
    explicit Slot(double* out) : out(out) {}
    Slot(const Slot&) = delete;
    void finish() { *out = term; }

    double* out;
    double term = -0.0; // which the compiler need not add to
    Lane value{&term};
  };
  struct Walker : Cursor {
    std::unique_ptr<dsl::RowSums> sums;
    bool is_trial;
    double* terms = sums->terms();

    Slot slot(Address at) const { return Slot(terms + at.x); }
    void end_row(Index row) { sums->add_row(row); }
    void finish() {
      if (!is_trial) sums->flush();
    }
  };

  [[gnu::noinline]] Add(Sum<T>& total, const GridState& grid, const Box& range)
      : total(&total), segments(grid.segments),
        seams(grid.blocks_cut_segments ? std::make_shared<dsl::Seams>(total, range) : nullptr) {}
  void declare(Declaration& kernel) const {
    kernel.add(seams ? static_cast<Reduction*>(seams.get()) : total);
  }
  HPCWEAVE_PARALLEL_SAFE Walker open(Piece& piece, std::size_t /*port*/) const {
    dsl::Seams* shared = piece.is_trial ? nullptr : seams.get();
    return {
        {}, std::make_unique<dsl::RowSums>(*total, piece.box, segments, shared), piece.is_trial};
  }

  dsl::FloatingSum* total;
  dsl::Segments segments;
  std::shared_ptr<dsl::Seams> seams;
};

/// An array of reductions.
template <class R> struct ReduceArray : Argument {
  using Parameter = dsl::Bins<R>&;

  struct Slot {
    Slot(dsl::Tally<R> tally, Index place, Address cell)
        : tally(tally), place(place), entry(tally.entry(cell)) {}
    Slot(const Slot&) = delete;
    void finish() { tally.put(place, entry); }

    dsl::Tally<R> tally;
    Index place;
    dsl::Entry<R> entry;
    dsl::Bins<R> value{entry};
  };
  struct Walker : Cursor {
    static constexpr Index longest_run = dsl::Table::batch_size;
    dsl::Tally<R> tally;
    Address first;
    Index batch_begin = 0, batch_end = 0; ///< along x

    Slot slot(Address at) const { return {tally, at.x - batch_begin, first + at}; }
    void begin_run(Index x, Index end) {
      if (end - batch_begin > longest_run) tally.add_batch(x - std::exchange(batch_begin, x));
      batch_end = end;
    }
    void end_row(Index /*row*/) { tally.add_batch(batch_end - std::exchange(batch_begin, 0)); }
    void finish() { tally.close(); }
  };

  explicit ReduceArray(dsl::BoundArray<R> array) : array(std::move(array)) {}
  void declare(Declaration& kernel) const { array.declare(kernel); }
  std::uint64_t digest() const { return array.digest(); }
  Walker open(Piece& piece, std::size_t /*port*/) const {
    return {{}, array.tally(piece.is_trial), piece.box.lo};
  }

  dsl::BoundArray<R> array;
};

template <class A> inline constexpr bool is_result = A::is_written;
template <class T> inline constexpr bool is_result<Add<T>> = true;
template <class R> inline constexpr bool is_result<ReduceArray<R>> = true;
template <class R> inline constexpr bool is_result<Reduce<R>> = true;

} // namespace hpcweave::sgrid::detail
