/// A kernel as a value: which elements it computes, what it reads, writes and reduces, and the
/// sweep that computes a piece of them. `launch` runs it.
#pragma once

#include <hpcweave/dsl/piece.hpp>
#include <hpcweave/store.hpp>

#include <optional>

namespace hpcweave::dsl {

class Lattice;
class LatticeField;
class Pattern;

/// Elements of one Env.
struct Range {
  Range(Env& env) : Range(env, env.box()) {}
  Range(Env& env, const Box& box) : env(&env), box(box), size(box.volume()) {}
  /// Cells around which a kernel may read the fields of a Lattice.
  Range(Lattice& lattice, const Box& box);
  /// `size` elements that have no addresses, of which a block has `count(block)`. That must follow
  /// from the Stores alone, and not throw.
  template <class Count>
  Range(Env& env, Index size, const Count& count)
      : env(&env), box(env.box()), size(size),
        count([count](const Block& block) HPCWEAVE_RUNS_IN_KERNELS { return count(block); }) {}

  Env* env;
  Lattice* lattice = nullptr;
  Box box;
  Index size;
  std::function<Index(const Block&)> count;
};

enum class Use {
  read,
  read_first, ///< each element is read before it is written, so both may share their memory
  modify,     ///< `out` starts with the old values
  overwrite,  ///< the sweep sets every element of its piece
  scratch,    ///< it sets all of the block's, and nothing reads them after an exception
};

/// How a kernel uses one Store. Without a pattern or a field, each element uses its own value.
struct Access {
  Store* store;
  Use use;
  Pattern* pattern = nullptr;
  /// The Store's field, of which a cell reads at offsets: around itself, or around its image.
  LatticeField* field = nullptr;
  std::optional<IndexMap> map{};
  /// Unless zero, an offset along one axis at which a cell reads what this same kernel has written
  /// there, or outside the range what the field held before. That orders the cells of each line.
  Address behind{};

  bool looks_behind() const { return behind != Address{}; }
  bool is_written() const { return use != Use::read && use != Use::read_first; }
  bool operator==(const Access&) const = default;
};

inline Access reads(Store& store) { return {&store, Use::read}; }
/// `store` may be on any Env.
inline Access reads(Store& store, Pattern& pattern) { return {&store, Use::read, &pattern}; }
inline Access modifies(Store& store) { return {&store, Use::modify}; }
inline Access overwrites(Store& store) { return {&store, Use::overwrite}; }

/// What is known of a sweep, for every input.
struct Survey {
  bool may_throw = true;
  /// For each access of a kernel on a Lattice: all that it may read.
  std::vector<Reach> possible{};
  /// Whether the sweep checks its reads in a piece that is not covered. The launch can then start
  /// with less than is possible, and learn the rest.
  bool can_check = false;
  bool is_uniform = false; ///< all cells of one launch read at the same offsets
};

/// All of a kernel but its sweep.
struct Declaration {
  Range range;
  std::vector<Access> accesses{};
  std::vector<Reduction*> reductions{};
  std::source_location site{};
  bool is_sequel = false; ///< it completes the kernel before it, so a profile counts no call
  bool may_throw = false; ///< from a Pattern, whatever the sweep does

  /// Whether the sweep must go through each line of a piece in order, after the pieces before it.
  bool is_ordered() const { return std::ranges::any_of(accesses, &Access::looks_behind); }

  // Compiled once, which spares each kernel a copy.
  void add(const Access& access);
  void add(Reduction* reduction);
};

/// `sweep(piece)` computes a Piece, on any thread, and perhaps more than once. A Sweep may also
/// have
///
///   static Survey survey();                    which it needs for reading a LatticeField
///   std::uint64_t digest() const;              of what the program has given it
///   static constexpr bool is_detached = true;  if it refers to nothing that its launch has made
template <class Sweep> struct Kernel : Declaration {
  Kernel(Range range, std::vector<Access> accesses, std::vector<Reduction*> reductions, Sweep sweep,
         std::source_location site = std::source_location::current())
      : Declaration{std::move(range), std::move(accesses), std::move(reductions), site},
        sweep(std::move(sweep)) {}
  Kernel(Declaration&& declaration, Sweep sweep)
      : Declaration(std::move(declaration)), sweep(std::move(sweep)) {}

  Sweep sweep;
};

} // namespace hpcweave::dsl
