/// The structured-grid DSL in the spelling of the paper's Listing 1, where the user writes the loops
/// over blocks and cells. samples/sgrid/listing1.cpp shows all of it.
///
/// Reads up to one cell outside the block come from its ghost ring, whatever the "inside" flag says;
/// others search the Env. So a wrong flag cannot give a wrong value, and with HPCWEAVE_CHECKED
/// defined it is reported. Cells that a kernel does not set keep their values.
#pragma once

#include <hpcweave/sgrid/detail/paper_engine.hpp>
#include <hpcweave/target.hpp>

using AddrE = hpcweave::Index;

/// An address counted from the first cell of the block.
struct LA_t {
  std::array<AddrE, 2> at;
  AddrE operator[](int axis) const { return at[axis]; }
};
/// An address counted from the first cell of the grid.
struct GA_t {
  std::array<AddrE, 2> at;
  AddrE operator[](int axis) const { return at[axis]; }
};

namespace hpcweave::sgrid::detail {

struct BlockSize {
  AddrE X, Y;
};

/// What the macros work on: a local, so that it lives in registers while the user's loops run.
template <class T, Index Side> class PaperBlock {
public:
  HPCWEAVE_PARALLEL_SAFE PaperBlock(PaperEngine& engine, const Block& block)
      : PaperBlock(engine, block, engine.open(block)) {}
  PaperBlock(const PaperBlock&) = delete;
  HPCWEAVE_PARALLEL_SAFE ~PaperBlock() {
    engine_.close(block_, disorder_ == 0 && written_ == size_.X * size_.Y);
  }

  BlockSize size() const { return size_; }
  GA_t global(LA_t a) const { return {{block_.box.lo.x + a[0], block_.box.lo.y + a[1]}}; }
  LA_t local(LA_t a) const { return a; }
  LA_t local(GA_t a) const { return {{a[0] - block_.box.lo.x, a[1] - block_.box.lo.y}}; }

  // The bounds are constants, so the test folds away in loops up to BLK::X and BLK::Y.
  template <class A> HPCWEAVE_PARALLEL_SAFE T get(A address, [[maybe_unused]] bool inside) const {
    const auto [x, y] = local(address).at;
#ifdef HPCWEAVE_CHECKED
    if (inside && !holds(x, y)) engine_.refuse(block_, {x, y, 0}, "claims that it holds");
#endif
    if (x >= -1 && x <= Side && y >= -1 && y <= Side) return in_[y * pitch_ + x];
    T value = *in_;
    engine_.read(block_, {x, y, 0}, &value);
    return value;
  }

  template <class A> HPCWEAVE_PARALLEL_SAFE void set(A address, const T& value) {
    const auto [x, y] = local(address).at;
    if (!holds(x, y)) engine_.refuse(block_, {x, y, 0}, "sets");
    out_[y * pitch_ + x] = value;
    disorder_ |= y * size_.X + x - written_++;
  }

private:
  PaperBlock(PaperEngine& engine, const Block& block, const PaperEngine::Memory& memory)
      : engine_(engine), block_(block), in_(memory.in.as<T>()), out_(memory.out.as<T>()),
        pitch_(memory.in.stride.y / Index(sizeof(T))),
        size_{std::min(memory.shape.x, Side), std::min(memory.shape.y, Side)} {}

  bool holds(Index x, Index y) const { return x >= 0 && x < size_.X && y >= 0 && y < size_.Y; }

  PaperEngine& engine_;
  const Block& block_;
  const T* in_;
  T* out_;
  Index pitch_;
  BlockSize size_;
  Index written_ = 0, disorder_ = 0; ///< zero as long as cells are set one after another
};

} // namespace hpcweave::sgrid::detail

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
  template <class Outside> void CreateGrid(AddrE nx, AddrE ny, const Outside& outside) {
    const auto compute = [outside](T& value, [[maybe_unused]] hpcweave::Address at) {
      if constexpr (std::invocable<Outside, GA_t>) value = outside(GA_t{{at.x, at.y}});
      else value = outside;
    };
    env.create({nx, ny, 1}, AddrE{1} << BlockBits, AddrE{1} << PageBits, sizeof(T),
               hpcweave::sgrid::detail::on_each<T>(compute));
  }

  /// One cell, outside any kernel.
  T Get(GA_t address) {
    alignas(T) std::array<std::byte, sizeof(T)> value{};
    env.settled_store().get({address[0], address[1], 0}, &value);
    return std::bit_cast<T>(value);
  }
  void Set(GA_t address, const T& value) {
    env.settled_store().set({address[0], address[1], 0}, &value);
  }
};

/// Clears MMAT, and runs `kernel<true>` until it has recorded what it reads. Changes no cell.
#define WarmUp(kernel) this->env.repeat([&] { return this->template kernel<true>(); })
/// Runs `kernel<false>` until its `refresh` succeeds.
#define Run(kernel) this->env.repeat([&] { return this->template kernel<false>(); })

/// Enables the macros below for the rest of the scope, on the block `el`.
#define InitKernelMacros(el) typename std::remove_reference_t<decltype(*this)>::BlockView hpcweave_block(this->env, el)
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
