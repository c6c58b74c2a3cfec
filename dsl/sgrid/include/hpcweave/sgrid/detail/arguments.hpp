/// How each kind of `for_each` argument reaches a kernel.
///
/// An *argument* lives as long as the call. For each tile it makes a *cursor*, and for each cell
/// the cursor makes a *slot*, which holds what the kernel is passed. Cursors and slots are locals
/// of the sweep, so the compiler keeps them in registers.
#pragma once

#include <hpcweave/detail/cache.hpp>
#include <hpcweave/lanes.hpp>
#include <hpcweave/sgrid/stencil.hpp>

namespace hpcweave::sgrid::detail {

using hpcweave::detail::Cache, hpcweave::detail::prefetch;

/// A small function is copied, so that what it captured stays in registers.
template <class Function>
using Local = std::conditional_t<std::is_trivially_copyable_v<Function> && sizeof(Function) <= 512,
                                 const Function, const Function&>;

/// The defaults for arguments and their cursors.
struct Argument {
  static constexpr std::size_t operand_count = 0, reduction_count = 0;
  void list(Operand*& /*operands*/, Reduction**& /*reductions*/) const {}
  std::uint64_t digest() const { return 0; }
};
struct Cursor {
  /// From now on, reads are checked, and those beyond the ring add their reach to `touched`.
  void record_in(Reach& /*touched*/) {}
  /// Asks for those of the rows around `first` that are least likely to be in cache.
  void prefetch(Address /*first*/, Index /*cells*/) const {}
  /// After a complete sweep.
  void finish() {}
};

[[gnu::always_inline]] inline void prefetch_row(const Window& window, Address first, Index cells) {
  prefetch<Cache::second>(window.at(first), cells * window.stride.x);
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
  using Parameter = std::invoke_result_t<const Function&, Address>;

  explicit Computed(Function function) : function(function) {}
  std::uint64_t digest() const { return digest_of(function); }
  Walker cursor(Tile& tile, std::size_t /*port*/) const { return {{}, function, tile.box.lo}; }

  Function function;
};
template <class Value> ValueSlot(Value) -> ValueSlot<Value>;

template <class T, int D> struct Read : Argument {
  static constexpr std::size_t operand_count = 1;
  using Parameter = Stencil<T, D>;

  struct Walker : Cursor {
    Walker(Tile& tile, std::size_t port)
        : in(tile.ports[port].in), valid(tile.ports[port].valid), first(tile.box.lo) {
      stencil.row_ = in.stride.y;
      stencil.plane_ = in.stride.z;
      stencil.tile_ = &tile;
      stencil.port_ = port;
      leading[D - 1] = distance_on(2 * D - 1, valid);
    }
    ValueSlot<Parameter> slot(Address at) const {
      Parameter here = stencil;
      here.centre_ = in.at({0, at.y, at.z}) + at.x * sizeof(T);
      here.address_ = first + at;
      return {here};
    }
    void record_in(Reach& touched) {
      stencil.touched_ = &touched;
      stencil.watched_ = (ring_bits & ~valid) | far_reach;
    }
    [[gnu::always_inline]] void prefetch(Address row, Index cells) const {
      prefetch_row(in, row + leading, cells);
    }

    Window in;
    Reach valid;
    Parameter stencil; ///< what is the same for all cells
    Address first;
    Address leading; ///< from a cell to the last row that it reads
  };

  explicit Read(FieldState& field) : field(&field) {}
  void list(Operand*& operands, Reduction**& /*reductions*/) const { *operands++ = {field, false}; }
  Walker cursor(Tile& tile, std::size_t port) const { return {tile, port}; }
  /// `stencil` for a survey: its reads are never missing, and add to `touched` and to a `digest` of
  /// their offsets and `port`.
  static Parameter surveyed(Parameter stencil, std::size_t port, Reach& touched,
                            std::uint64_t& digest) {
    stencil.port_ = port;
    stencil.digest_ = &digest;
    stencil.touched_ = &touched;
    stencil.watched_ = ~Reach{0};
    return stencil;
  }

  FieldState* field;
};

template <class A> inline constexpr bool is_read = false;
template <class T, int D> inline constexpr bool is_read<Read<T, D>> = true;

template <class T> struct Write : Argument {
  static constexpr std::size_t operand_count = 1;
  using Parameter = T;

  struct Slot {
    T value;
    T* out;
    void finish() { *out = value; }
  };
  struct Walker : Cursor {
    Window in, out;
    Slot slot(Address at) const {
      const Address row{0, at.y, at.z};
      Slot slot{in.as<T>(row)[at.x], out.as<T>(row) + at.x};
      if (is_unwritten(slot.value)) slot.value = std::bit_cast<T>(std::array<char, sizeof(T)>{});
      return slot;
    }
    [[gnu::always_inline]] void prefetch(Address row, Index cells) const {
      prefetch_row(out, row, cells);
    }
  };

  explicit Write(FieldState& field) : field(&field) {}
  void list(Operand*& operands, Reduction**& /*reductions*/) const { *operands++ = {field, true}; }
  Walker cursor(Tile& tile, std::size_t port) const {
    return {{}, tile.ports[port].in, tile.ports[port].out};
  }

  FieldState* field;
};

/// Each column of a block is a lane.
template <class R> struct Reduce : Argument {
  static constexpr std::size_t reduction_count = 1;
  using Parameter = typename Lanes<R>::Lane;

  struct Walker : Cursor {
    Walker(R& reduction, const Tile& tile)
        : tile(tile), rows(tile.box.shape().y), lanes(reduction, tile.box.shape().x),
          view(lanes.view()) {}
    auto slot(Address at) const { return ValueSlot{view.at(at.x, at.y + rows * at.z)}; }
    void finish() {
      if (tile.is_trial) return;
      lanes.flush([first = tile.box.lo, rows = rows](Index lane, Index row) {
        return first + Address{lane, row % rows, row / rows};
      });
    }

    const Tile& tile;
    Index rows;
    Lanes<R> lanes;
    typename Lanes<R>::View view;
  };

  explicit Reduce(R& reduction) : reduction(&reduction) {}
  void list(Operand*& /*operands*/, Reduction**& reductions) const { *reductions++ = reduction; }
  Walker cursor(Tile& tile, std::size_t /*port*/) const { return {*reduction, tile}; }

  R* reduction;
};

} // namespace hpcweave::sgrid::detail
