/// A sweep as a function of one element, for aspects that give each element a thread of its own.
///
/// A BoundSweep has this form if its DSL specialises `Single` for its loop and for each of its
/// arguments. A Single is made for one element, perhaps in another memory. There it has the
/// piece's `box`, `ports` and `is_covered`, and the tables that it has asked for. Anything else
/// that it reads has to be fetched from the host, as the user's captures are, which is slower.
///
///   template <class T> struct dsl::Single<Own<T>> : dsl::PlainSingle {
///     Single(const Own<T>&, const Spot& spot, NoTerm&) : value(spot.in<T>()[spot.at.x]) {}
///     T parameter() const { return value; }
///     T value;
///   };
///
/// An argument's Single has `parameter()` for the function, and `finish()` for afterwards. If it
/// writes, it sets the element's `out` even for `Use::modify`, taking the old value from `in`. A
/// loop's Single is called with the function and the arguments' Singles.
#pragma once

#include <hpcweave/dsl/bind.hpp>
#include <hpcweave/dsl/bins.hpp>
#include <hpcweave/dsl/segments.hpp>
#include <hpcweave/lanes.hpp>

namespace hpcweave::dsl {

/// An element, as one Single sees it.
struct Spot {
  Piece& piece;
  Address at;                ///< counted from the piece's first element
  std::size_t port;          ///< the argument's first
  const void* const* tables; ///< the argument's, for the piece's block

  template <class T> const T* in() const { return piece.in<T>(port); }
  template <class T> T* out() const { return piece.out<T>(port); }
  template <class T> const T* table(std::size_t number) const {
    return static_cast<const T*>(tables[number]);
  }
};

/// Only the aspect defines this.
extern "C" [[gnu::const]] void* hpcweave_fenced(const void* first, std::size_t bytes) noexcept;

/// The same `values`. An access that strays from them has the launch done piece by piece instead.
template <class T> std::span<T> fenced(std::span<T> values) {
  return {static_cast<T*>(hpcweave_fenced(values.data(), values.size_bytes())), values.size()};
}

// A Single gives a reduction its terms through its `Term`. That is one of these, or the `Partial`
// of a BasicReduction, which holds the terms of other elements too.

struct NoTerm {};
/// The element's place in a segment; see dsl/segments.hpp.
struct SegmentTerm {
  double sum = -0.0; // which the compiler need not add to
};
/// The lane `x % width` of a one-dimensional piece, with the terms of its earlier elements; see
/// lanes.hpp.
struct LaneTerm {
  static constexpr Index width = 128;
  double sum = 0;
};

/// The bins of an array of `R`, which all elements share.
template <class R> struct BinTerms {
  std::uint64_t address = 0;

  /// Only the aspect defines this.
  void add(Index size, Index bin, TableOf<R>::Term term, Address location) const;
};

/// Plain data for each block, which Singles only read.
struct BlockTable {
  /// One that is not read.
  BlockTable() = default;
  /// Its current values.
  explicit BlockTable(const Store& store) : store(&store) {}
  /// What `make` returns. It is called again only for another `edition`, which comes from
  /// `Routes::edition` or `new_edition`.
  BlockTable(std::uint64_t edition, std::function<Bytes(const Block&)> make)
      : edition(edition), make(std::move(make)) {}
  /// What a DSL has left at these `addresses` of a Device, one for each owned block.
  BlockTable(std::uint64_t edition, std::span<const std::uint64_t> addresses)
      : edition(edition), addresses(addresses) {}

  const Store* store = nullptr;
  std::uint64_t edition = 0;
  std::function<Bytes(const Block&)> make;
  std::span<const std::uint64_t> addresses;
};

/// Unlike any earlier edition.
inline std::uint64_t new_edition() {
  static constinit std::uint64_t last = 0;
  return --last;
}

template <class T> Bytes bytes_of(const std::vector<T>& values) {
  const ByteView bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

/// What the Singles of one attempt need, in their order.
struct Needs {
  std::vector<BlockTable> tables;
  /// One for each Term but a NoTerm. Null drops its terms.
  std::vector<Reduction*> reductions;
  Segments segments{Box::everything().hi.x};
  /// Whether pieces may end within segments. The reductions of SegmentTerms are then Seams.
  bool has_seams = false;
  /// Why this attempt must go piece by piece, as in "its set does not use MMAT".
  const char* obstacle = nullptr;
};

/// What a Single has unless it says otherwise.
struct PlainSingle {
  static constexpr std::size_t table_count = 0;
  using Term = NoTerm;

  template <class Part> static void declare(const Part& /*part*/, Needs& /*needs*/) {}
  void finish() {}
};

/// The base of a Single whose parameter is a lane of lanes.hpp. This one is for a Min or a Max.
template <class R> class SingleLane : public PlainSingle {
public:
  using Term = R::Result;

  /// `location` is what the result reports.
  SingleLane(Term& term, Address location) : term_(term), location_(location) {}
  SingleLane(const SingleLane&) = delete;
  Lanes<R>::Lane ordered() { return {&best_, &row_, 0}; }
  Lanes<R>::AnyLane unordered() { return {&best_, &row_, 0}; }
  void finish() {
    if (row_ == 0) term_.add({best_, location_});
  }

private:
  Term& term_;
  Address location_;
  decltype(Term::best) best_ = Term::worst();
  Index row_ = 1; ///< until there is an offer
};

template <class T> class SingleLane<Sum<T>> : public PlainSingle {
public:
  using Term =
      std::conditional_t<std::is_floating_point_v<T>, LaneTerm, hpcweave::detail::WrappingSum>;

  SingleLane(Term& term, Address /*location*/) : term_(term) {}
  auto ordered() { return typename Lanes<Sum<T>>::Lane(&term_.sum); }
  auto unordered() { return ordered(); }

private:
  Term& term_;
};

/// The base of a Single whose parameter is an array of reductions.
template <class R> class SingleBins : public PlainSingle {
public:
  using Term = BinTerms<R>;

  /// `location` is what a Min or a Max reports.
  SingleBins(const BoundArray<R>& array, Term& bins, Address location)
      : bins_(bins), size_(array.size()), location_(location) {}
  auto parameter() { return Bins<R, SingleBins>(*this); }

  void note(Index bin, TableOf<R>::Term term) const { bins_.add(size_, bin, term, location_); }
  Index size() const { return size_; }

private:
  Term bins_;
  Index size_;
  Address location_;
};

template <class Part>
concept HasSingle = requires { typename Single<Part>::Term; };

template <class Sweep> struct Elementwise {};

template <HasSingle Loop, class Function, HasSingle... Arguments>
struct Elementwise<BoundSweep<Loop, Function, Arguments...>> {
  using Sweep = BoundSweep<Loop, Function, Arguments...>;
  using Terms = Bundle<typename Single<Loop>::Term, typename Single<Arguments>::Term...>;

  static constexpr std::size_t port_count = Sweep::port_of(sizeof...(Arguments));
  static constexpr std::size_t table_count =
      (Single<Loop>::table_count + ... + Single<Arguments>::table_count);
  /// Whether it can check its reads in a piece that is not covered.
  static constexpr bool can_check = requires { requires Single<Loop>::can_check; };
  /// Whether nothing is written until the function has returned.
  static constexpr bool writes_at_finish = requires { requires Single<Loop>::writes_at_finish; };
  /// Whether its kernels are ordered, so that one thread must compute each line of a piece.
  static constexpr bool is_ordered = requires { requires Single<Loop>::is_ordered; };

  /// Once the launch has begun its step.
  static Needs needs(const Sweep& sweep) { return needs(sweep, Numbers()); }
  static void compute(const Sweep& sweep, Piece& piece, const void* const* tables, Address at,
                      Terms& terms) {
    compute(sweep, sweep.function_, piece, tables, at, terms, Numbers());
  }
  /// Reads for two elements before it writes either, so that their reads can overlap. They may be
  /// the same. It needs `writes_at_finish`, and no Terms.
  static void compute_both(const Sweep& sweep, Piece& piece, const void* const* tables, Address one,
                           Address other, Terms& terms) {
    const auto both = [&](auto&... parameters) {
      sweep.function_(parameters...);
      compute(sweep, piece, tables, other, terms);
    };
    compute(sweep, both, piece, tables, one, terms, Numbers());
  }

private:
  using Numbers = std::index_sequence_for<Arguments...>;

  static consteval std::size_t table_of(std::size_t argument) {
    std::size_t table = Single<Loop>::table_count, index = 0;
    ((table += index++ < argument ? Single<Arguments>::table_count : 0), ...);
    return table;
  }
  template <std::size_t... I>
  static Needs needs(const Sweep& sweep, std::index_sequence<I...> /*arguments*/) {
    Needs needs;
    Single<Loop>::declare(sweep.loop_, needs);
    (Single<Arguments>::declare(item<I>(sweep.arguments_), needs), ...);
    return needs;
  }
  template <std::size_t... I>
  static void compute(const Sweep& sweep, const auto& function, Piece& piece,
                      const void* const* tables, Address at, Terms& terms,
                      std::index_sequence<I...> /*arguments*/) {
    const Single<Loop> loop(sweep.loop_, {piece, at, 0, tables}, item<0>(terms));
    loop(function, Single<Arguments>(item<I>(sweep.arguments_),
                                     {piece, at, Sweep::port_of(I), tables + table_of(I)},
                                     item<I + 1>(terms))...);
  }
};

} // namespace hpcweave::dsl
