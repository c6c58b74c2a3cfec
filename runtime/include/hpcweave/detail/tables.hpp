/// The partial results of an array of reductions, as one thread or task has them.
#pragma once

#include <hpcweave/reduction.hpp>

#include <memory>

namespace hpcweave::dsl {

/// Each kind also has a `Term`, a batch of `terms`, `add(bin, term, location)` and
/// `add_batch(count)`. Those never throw, since a kernel may be `noexcept`.
class Table {
public:
  static constexpr Index batch_size = 256;
  /// Of an element that has given no term.
  static constexpr Index no_bin = std::numeric_limits<Index>::min();

  explicit Table(Index size) : size_(size) {}
  virtual ~Table();

  Index size() const { return size_; }
  /// The first index that was out of range, or `no_bin`.
  Index stray() const { return stray_; }

  /// `other` is of the same kind and size.
  virtual void absorb(Table& other) = 0;
  /// As for a Reduction.
  virtual std::span<std::byte> partial() = 0;
  virtual void merge(std::byte* into, const std::byte* from) const = 0;
  virtual bool next_round() { return false; }
  /// What the reduction of each bin is to `load`, joined.
  virtual Bytes results() = 0;

  alignas(64) std::array<Index, batch_size> bins;

protected:
  /// Whether there is such a bin. Notes a stray.
  bool admits(Index bin) {
    if (std::uint64_t(bin) < std::uint64_t(size_)) return true;
    if (stray_ == no_bin) stray_ = bin;
    return false;
  }

private:
  Index size_, stray_ = no_bin;
};

} // namespace hpcweave::dsl

namespace hpcweave::detail {

/// For sums of integers.
class CountTable final : public dsl::Table {
public:
  using Term = std::uint64_t;
  static constexpr bool has_locations = false;

  explicit CountTable(Index size);

  [[gnu::noinline]] void add(Index bin, Term term, Address /*location*/) noexcept {
    if (admits(bin)) sums_[bin] += term;
  }
  void add_batch(Index count) noexcept;

  void absorb(Table& other) override;
  std::span<std::byte> partial() override;
  void merge(std::byte* into, const std::byte* from) const override;
  Bytes results() override;

  alignas(64) std::array<Term, batch_size> terms;

private:
  std::vector<Term> sums_; ///< and one more, so that there is a first
};

/// For sums of floating-point numbers. It keeps only those digits of an ExactSum that some bin
/// needs. Tasks agree on which these are in a first round, and add them in a second.
class ExactTable final : public dsl::Table {
public:
  using Term = double;
  static constexpr bool has_locations = false;

  explicit ExactTable(Index size) : Table(size) {}

  void add(Index bin, Term term, Address location = {}) noexcept;
  void add_batch(Index count) noexcept;

  void absorb(Table& other) override;
  std::span<std::byte> partial() override;
  void merge(std::byte* into, const std::byte* from) const override;
  bool next_round() override;
  Bytes results() override;

  alignas(64) std::array<Term, batch_size> terms;

private:
  /// Sums of the halves of terms, which plain additions keep exact for a while.
  struct Halves {
    std::vector<double> high, low;
    Interval exponents{};
    Index begin = std::numeric_limits<Index>::max(), end = 0; ///< of the bins that are in use
    std::size_t terms = 0;                                    ///< at most, in any bin
  };

  std::int64_t* row(int digit) { return digits_.data() + (digit - kept_.begin) * size(); }
  void keep(Interval digits);
  void carry();
  void add_across(std::span<const double> batch, Interval exponents);
  void empty_halves();

  Interval kept_;
  std::vector<std::int64_t> digits_; ///< a row for each that is kept
  Index pending_ = 0;                ///< additions since the last carry
  Halves halves_;
  Interval agreed_;
  bool is_second_round_ = false;
};

template <class T, int Sign> class ExtremeTable final : public dsl::Table {
  using Best = Extreme<T, Sign>;

public:
  using Term = T;
  static constexpr bool has_locations = true;

  explicit ExtremeTable(Index size) : Table(size), best_(size) {}

  [[gnu::noinline]] void add(Index bin, Term term, Address location) noexcept {
    if (admits(bin)) best_[bin].add({term, location});
  }
  [[gnu::noinline]] void add_batch(Index count) noexcept {
    for (Index i = 0; i < count; ++i)
      if (admits(bins[i]) && !Best::beats(best_[bins[i]].best, terms[i]))
        best_[bins[i]].add({terms[i], locations[i]});
  }

  void absorb(Table& other) override { merge(partial().data(), other.partial().data()); }
  std::span<std::byte> partial() override { return std::as_writable_bytes(std::span(best_)); }
  void merge(std::byte* into, const std::byte* from) const override {
    for (Index bin = 0; bin < size(); ++bin)
      merge_partials<Best>(into + bin * sizeof(Best), from + bin * sizeof(Best));
  }
  Bytes results() override { return {partial().begin(), partial().end()}; }

  alignas(64) std::array<Term, batch_size> terms;
  std::array<Address, batch_size> locations;

private:
  std::vector<Best> best_;
};

template <class R> struct TableFor {};
template <class T> struct TableFor<Sum<T>> {
  using Type = std::conditional_t<std::is_floating_point_v<T>, ExactTable, CountTable>;
};
template <class T> struct TableFor<Min<T>> {
  using Type = ExtremeTable<T, -1>;
};
template <class T> struct TableFor<Max<T>> {
  using Type = ExtremeTable<T, 1>;
};

} // namespace hpcweave::detail
