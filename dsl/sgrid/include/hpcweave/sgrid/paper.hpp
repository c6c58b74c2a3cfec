/// The structured-grid DSL in the spelling of the paper's Listing 1, where the user writes the
/// loops over blocks and cells. samples/sgrid/listing1.cpp shows all of it.
///
/// Reads up to one cell outside the block come from its ghost ring, whatever the "inside" flag
/// says; others search the Env. So a wrong flag cannot give a wrong value, and with
/// HPCWEAVE_CHECKED defined it is reported, as is a read of a cell that was never set. Cells that a
/// kernel does not set keep their values.
#pragma once

#include <hpcweave/sgrid/detail/paper_engine.hpp>
#include <hpcweave/sgrid/detail/unwritten.hpp>
#include <hpcweave/target.hpp>

using AddrE = hpcweave::Index;

// Whether a kernel vectorises depends on the compiler seeing through these early, even at -O2.
#define HPCWEAVE_INLINE [[gnu::always_inline]] HPCWEAVE_PARALLEL_SAFE

/// An address counted from the first cell of the block.
struct LA_t {
  AddrE at[2];
  HPCWEAVE_INLINE AddrE operator[](int axis) const { return at[axis]; }
};
/// An address counted from the first cell of the grid.
struct GA_t {
  AddrE at[2];
  HPCWEAVE_INLINE AddrE operator[](int axis) const { return at[axis]; }
};

namespace hpcweave::sgrid::detail {

struct BlockSize {
  AddrE X, Y;
};

/// Whether all cells of a block were set, one after another. It repeats the counters of the usual
/// two loops, in the form that each compiler recognises as such and removes.
class Coverage {
public:
#ifdef __clang__
  HPCWEAVE_INLINE void add(Index x, Index y, Index width) { disorder_ |= y * width + x - count_++; }
  bool is_complete(Index width, Index height) const {
    return !disorder_ && count_ == width * height;
  }

private:
  Index count_ = 0;
#else
  HPCWEAVE_INLINE void add(Index x, Index y, Index width) {
    disorder_ |= (x ^ next_x_) | (y ^ next_y_);
    if (x + 1 < width) {
      next_x_ = x + 1;
    } else {
      next_x_ = 0;
      next_y_ = y + 1;
    }
  }
  HPCWEAVE_INLINE bool is_complete(Index, Index height) const {
    return !disorder_ && next_y_ == height;
  }

private:
  Index next_x_ = 0, next_y_ = 0;
#endif
  Index disorder_ = 0;
};

/// What the macros work on: a local, so that it lives in registers while the user's loops run.
template <class T, Index Side> class PaperBlock {
  static constexpr Index pitch = Store::row_pitch(PaperEngine::span(Side), sizeof(T)) / sizeof(T);
  /// New values go to a buffer that nothing reads until the block is closed. Storing them as
  /// another type tells the compiler so, which spares each row a test against the user's own
  /// variables.
  using Stored = std::conditional_t<std::is_same_v<T, double>, unsigned long long, T>;

public:
  HPCWEAVE_INLINE PaperBlock(PaperEngine& engine, const Block& block)
      : engine_(engine), block_(block), x0_(block.box.lo.x), y0_(block.box.lo.y) {
    const PaperEngine::Memory memory = engine.open(block);
    in_ = memory.in.as<T>();
    out_ = memory.out.as<Stored>();
    width_ = bounded(memory.shape.x);
    height_ = bounded(memory.shape.y);
  }
  PaperBlock(const PaperBlock&) = delete;
  HPCWEAVE_INLINE ~PaperBlock() { engine_.close(block_, coverage_.is_complete(width_, height_)); }

  HPCWEAVE_INLINE BlockSize size() const { return {width_, height_}; }
  HPCWEAVE_INLINE GA_t global(LA_t a) const { return {{x0_ + a[0], y0_ + a[1]}}; }

  // The bounds are constants, so the test folds away in loops up to BLK::X and BLK::Y.
  HPCWEAVE_INLINE T get(LA_t address, [[maybe_unused]] bool inside) const {
    const Index x = address[0], y = address[1];
#ifdef HPCWEAVE_CHECKED
    if (inside && !holds(x, y)) engine_.refuse(block_, x, y, "claims to hold");
#endif
    if (x >= -1 && x <= Side && y >= -1 && y <= Side) [[likely]]
      return checked(in_[y * pitch + x], x, y);
    T value = *in_;
    engine_.read(block_, x, y, &value);
    return checked(value, x, y);
  }
  HPCWEAVE_INLINE T get(GA_t address, bool inside) const { return get(local(address), inside); }

  HPCWEAVE_INLINE void set(LA_t address, T value) {
    const Index x = address[0], y = address[1];
    if (!holds(x, y)) [[unlikely]]
      engine_.refuse(block_, x, y, "sets");
    out_[y * pitch + x] = __builtin_bit_cast(Stored, value);
    coverage_.add(x, y, width_);
  }
  HPCWEAVE_INLINE void set(GA_t address, T value) { set(local(address), value); }

private:
  HPCWEAVE_INLINE static Index bounded(Index n) { return n < 1 ? 1 : n > Side ? Side : n; }
  HPCWEAVE_INLINE T checked(T value, Index x, Index y) const {
    if (is_unwritten(value)) engine_.refuse(block_, x, y, "reads, though it was never set,");
    return value;
  }
  HPCWEAVE_INLINE LA_t local(GA_t a) const { return {{a[0] - x0_, a[1] - y0_}}; }
  HPCWEAVE_INLINE bool holds(Index x, Index y) const {
    return x >= 0 && x < width_ && y >= 0 && y < height_;
  }

  PaperEngine& engine_;
  const Block& block_;
  Index x0_, y0_, width_, height_;
  const T* in_;
  Stored* out_;
  Coverage coverage_;
};

} // namespace hpcweave::sgrid::detail

#undef HPCWEAVE_INLINE

/// A Target with one field of `T`, in blocks of 2^BlockBits cells a side and pages of 2^PageBits.
template <class T, int BlockBits, int PageBits> class SU_Target_SGrid2D : public hpcweave::Target {
  static_assert(std::is_trivially_copyable_v<T>, "cells travel as bytes");
  static_assert(BlockBits >= 0 && BlockBits <= 15 && PageBits >= 0 && PageBits <= 30);

protected:
  using BlockView = hpcweave::sgrid::detail::PaperBlock<T, AddrE{1} << BlockBits>;

  /// Has `get_blocks<isWarmUp>()`, `refresh<isWarmUp>()` and `reset_mmat()`.
  hpcweave::sgrid::detail::PaperEngine env;

  /// Call it first, in Initialize. An Arithmetic block holds `outside`, a constant or a function of
  /// a GA_t, at every address beyond the grid.
  template <class Outside>
  void CreateGrid(AddrE nx, AddrE ny, const Outside& outside,
                  std::source_location site = std::source_location::current()) {
    hpcweave::detail::receive(site, nx, ny);
    const auto compute = [outside](T& value, [[maybe_unused]] hpcweave::Address at,
                                   double /*time*/) {
      if constexpr (std::invocable<Outside, GA_t>)
        value = outside(GA_t{{at.x, at.y}});
      else
        value = outside;
    };
    env.create({nx, ny, 1}, AddrE{1} << BlockBits, AddrE{1} << PageBits, sizeof(T),
               hpcweave::sgrid::detail::on_each<T>(compute),
               hpcweave::may_throw<decltype(compute), T&, hpcweave::Address, double>());
    env.settled_store().template holds<T>();
    if (hpcweave::sgrid::detail::is_marked<T>)
      hpcweave::sgrid::detail::mark_unwritten(env.settled_store());
  }

  /// One cell, outside any kernel.
  T Get(GA_t address) {
    alignas(T) std::array<std::byte, sizeof(T)> value{};
    env.settled_store().get({address[0], address[1], 0}, &value);
    return std::bit_cast<T>(value);
  }
  void Set(GA_t address, const T& value,
           std::source_location site = std::source_location::current()) {
    hpcweave::detail::receive(site, address[0], address[1], value);
    env.settled_store().set({address[0], address[1], 0}, &value);
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a template.
/// Clears MMAT, and runs `kernel<true>` until it has recorded what it reads. Changes no cell.
#define WarmUp(kernel) this->env.repeat([&] { return this->template kernel<true>(); })
/// Runs `kernel<false>` until its `refresh` succeeds.
#define Run(kernel) this->env.repeat([&] { return this->template kernel<false>(); })
// NOLINTEND(bugprone-macro-parentheses)

/// Enables the macros below for the rest of the scope, on the block `el`.
#define InitKernelMacros(el)                                                                       \
  typename std::remove_reference_t<decltype(*this)>::BlockView hpcweave_block(this->env, el)
/// `BLK::X` and `BLK::Y` are the block's extents.
#define BLK hpcweave_block.size().hpcweave::sgrid::detail::BlockSize
/// `GetD(address, inside)` reads the old value at any LA_t or GA_t.
#define GetD(...) hpcweave_block.get(__VA_ARGS__)
/// `GetDD(address)` reads one that is inside the block.
#define GetDD(...) hpcweave_block.get(__VA_ARGS__, true)
/// `SetD(address, value)` sets a cell of the block.
#define SetD(...) hpcweave_block.set(__VA_ARGS__)
/// `ToGA(LA_t)` gives the same cell's GA_t.
#define ToGA(...) hpcweave_block.global(__VA_ARGS__)
