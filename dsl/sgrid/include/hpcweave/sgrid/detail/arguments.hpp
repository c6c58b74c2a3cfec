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

/// The defaults for arguments and their cursors.
struct Argument {
  static constexpr std::size_t operand_count = 0, reduction_count = 0;
  void list(Operand*& /*operands*/, Reduction**& /*reductions*/) const {}
};
struct Cursor {
  static constexpr bool proved = true, checks_reads = false;
  /// From now on, every read is known to find a true value.
  void stop_checking() {}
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
  Walker cursor(Tile& tile, std::size_t /*port*/) const { return {{}, function, tile.box.lo}; }

  Function function;
};
template <class Value> ValueSlot(Value) -> ValueSlot<Value>;

template <class T, int D> struct Read : Argument {
  static constexpr std::size_t operand_count = 1;
  using Parameter = Stencil<T, D>;

  struct Walker : Cursor {
    static constexpr bool checks_reads = true;

    Walker(Tile& tile, std::size_t port)
        : tile(tile), port(port), in(tile.ports[port].in), valid(tile.ports[port].valid),
          first(tile.box.lo) {
      leading[D - 1] = distance_on(2 * D - 1, valid);
    }
    Walker(const Walker&) = delete;
    ~Walker() { tile.ports[port].touched |= touched; }
    StencilSlot<T, D> slot(Address at) { return {*this, at}; }
    void stop_checking() { valid = ~Reach{0}; }
    [[gnu::always_inline]] void prefetch(Address row, Index cells) const {
      prefetch_row(in, row + leading, cells);
    }

    Tile& tile;
    std::size_t port;
    Window in;
    Reach valid, touched = 0;
    Address first;
    Address leading; ///< from a cell to the last row that it reads
    bool proved = true;
  };

  explicit Read(FieldState& field) : field(&field) {}
  void list(Operand*& operands, Reduction**& /*reductions*/) const { *operands++ = {field, false}; }
  Walker cursor(Tile& tile, std::size_t port) const { return {tile, port}; }

  FieldState* field;
};

template <class T, int D> class StencilSlot {
public:
  StencilSlot(typename Read<T, D>::Walker& walker, Address at) : walker_(walker) {
    value.centre_ = walker.in.at({0, at.y, at.z}) + at.x * sizeof(T);
    value.row_ = walker.in.stride.y;
    value.plane_ = walker.in.stride.z;
    value.valid_ = walker.valid;
    value.touched_ = &touched_;
    value.tile_ = &walker.tile;
    value.port_ = walker.port;
    value.address_ = walker.first + at;
  }
  StencilSlot(const StencilSlot&) = delete;
  ~StencilSlot() { walker_.touched |= touched_; }

  // If the optimiser knows the reach as a constant, no input can change it.
  void finish() { walker_.proved &= __builtin_constant_p(touched_); }

  Stencil<T, D> value;

private:
  typename Read<T, D>::Walker& walker_;
  Reach touched_ = 0;
};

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
