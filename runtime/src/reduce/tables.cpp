#include "halves.hpp"
#include "vectors.hpp"

#include <hpcweave/detail/digits.hpp>
#include <hpcweave/detail/tables.hpp>

#include <utility>

namespace hpcweave {

dsl::Table::~Table() = default;

namespace detail {
namespace {

/// Adds `count` words of 64 bits that need not be aligned.
void add_words(std::byte* into, const std::byte* from, std::size_t count) {
  for (std::size_t at = 0; at < count * sizeof(WrappingSum); at += sizeof(WrappingSum))
    merge_partials<WrappingSum>(into + at, from + at);
}

/// Whether each of the bins is `step` more than the one before.
HPCWEAVE_ANY_VECTORS bool are_spaced(const Index* bins, Index count, std::uint64_t step) {
  std::uint64_t differences = 0, expected = bins[0];
#pragma omp simd reduction(| : differences) linear(expected : step) simdlen(16)
  for (Index i = 0; i < count; ++i) {
    differences |= bins[i] ^ expected;
    expected += step;
  }
  return differences == 0;
}

/// Whether each is below `size`, or else `no_bin`.
HPCWEAVE_ANY_VECTORS bool are_in_range(const Index* bins, Index count, Index size) {
  std::uint64_t signs = 0;
#pragma omp simd reduction(| : signs)
  for (Index i = 0; i < count; ++i) {
    const std::uint64_t bin = bins[i];
    // Of all negative numbers, only `no_bin` loses its sign by a step down.
    signs |= (bin & (bin - 1)) | (~bin & (size - 1 - bin));
  }
  return signs >> 63 == 0;
}

/// Beyond its digits, a table counts the terms that are not finite.
constexpr std::array specials{std::numeric_limits<double>::infinity(),
                              -std::numeric_limits<double>::infinity(),
                              std::numeric_limits<double>::quiet_NaN()};

} // namespace

CountTable::CountTable(Index size) : Table(size), sums_(size + 1) {}

void CountTable::add_batch(Index count) noexcept {
  if (!are_in_range(bins.data(), count, size())) {
    for (Index i = 0; i < count; ++i) admits(bins[i]);
    return;
  }
  // Nothing predicts which pairs are beyond the cutoff, so entries without a bin add their zero to
  // the first. Indices are read well ahead of the writes, which a processor may not let loads pass.
  constexpr Index group = 8;
  const auto sum_of = [&, sums = sums_.data()](Index i) { return sums + (bins[i] & ~no_bin); };
  Index first = 0;
  for (; first + group <= count; first += group) {
    std::array<Term*, group> sums;
#pragma GCC unroll 8
    for (Index i = 0; i < group; ++i) sums[i] = sum_of(first + i);
#pragma GCC unroll 8
    for (Index i = 0; i < group; ++i) *sums[i] += terms[first + i];
  }
  for (; first < count; ++first) *sum_of(first) += terms[first];
}

void CountTable::absorb(Table& other) { merge(partial().data(), other.partial().data()); }

std::span<std::byte> CountTable::partial() {
  return std::as_writable_bytes(std::span(sums_).first(size()));
}

void CountTable::merge(std::byte* into, const std::byte* from) const {
  add_words(into, from, size());
}

Bytes CountTable::results() { return {partial().begin(), partial().end()}; }

void ExactTable::add(Index bin, Term term, Address /*location*/) noexcept {
  if (!admits(bin) || std::bit_cast<std::uint64_t>(term) << 1 == 0) return;
  if (!std::isfinite(term)) {
    const int special = ExactSum::digit_count + (std::isnan(term) ? 2 : int{term < 0});
    keep({special, special + 1});
    row(special)[bin] = 1;
    return;
  }
  const Digits digits(term);
  // One more takes the carries.
  const Interval needed{digits.first, digits.first + Digits::count + 1};
  if (needed.begin < kept_.begin || needed.end > kept_.end) keep(needed);
  std::int64_t* first = row(digits.first) + bin;
  const Index stride = size();
  for (int i = 0; i < Digits::count; ++i) first[i * stride] += digits.values[i];
  if (++pending_ >= Digits::between_carries) carry();
}

// In a profile, a batch goes to one bin or to a run of bins.
void ExactTable::add_batch(Index count) noexcept {
  const std::span<const double> batch(terms.data(), count);
  if (batch.size() >= fewest_to_halve && admits(bins[0]) && bins[count - 1] < size()) {
    const bool is_one_bin = bins[count - 1] == bins[0];
    if (are_spaced(bins.data(), count, is_one_bin ? 0 : 1)) {
      const Interval exponents = exponents_of(batch);
      if (!is_one_bin && halves_are_exact(exponents, fewest_to_halve))
        return add_across(batch, exponents);
      if (is_one_bin && halves_are_exact(exponents, batch.size())) {
        for (const double half : sums_of_halves(batch)) add(bins[0], half);
        return;
      }
    }
  }
  for (Index i = 0; i < count; ++i) add(bins[i], terms[i]);
}

void ExactTable::add_across(std::span<const double> batch, Interval exponents) {
  // Emptying them visits every bin from the first to the last, which their terms must outnumber.
  const Index span =
      std::max(halves_.end, bins[0] + std::ssize(batch)) - std::min(halves_.begin, bins[0]);
  if (span > Index(halves_.terms + 1) * batch_size ||
      !halves_are_exact(halves_.exponents | exponents, halves_.terms + 1))
    empty_halves();
  halves_.high.resize(size());
  halves_.low.resize(size());
  add_halves(batch, &halves_.high[bins[0]], &halves_.low[bins[0]]);
  halves_.exponents.add(exponents);
  halves_.begin = std::min(halves_.begin, bins[0]);
  halves_.end = std::max(halves_.end, bins[0] + std::ssize(batch));
  ++halves_.terms;
}

void ExactTable::empty_halves() {
  for (Index bin = halves_.begin; bin < halves_.end; ++bin) {
    add(bin, std::exchange(halves_.high[bin], 0));
    add(bin, std::exchange(halves_.low[bin], 0));
  }
  halves_ = {std::move(halves_.high), std::move(halves_.low)};
}

void ExactTable::keep(Interval digits) {
  const Interval all = kept_ | digits;
  if (all.begin >= all.end) return;
  if (!digits_.empty()) digits_.insert(digits_.begin(), (kept_.begin - all.begin) * size(), 0);
  digits_.resize((all.end - all.begin) * size());
  kept_ = all;
}

void ExactTable::carry() {
  for (int digit = kept_.begin; digit + 1 < std::min(kept_.end, ExactSum::digit_count); ++digit)
    for (Index bin = 0; bin < size(); ++bin) Digits::carry(row(digit)[bin], row(digit + 1)[bin]);
  pending_ = 0;
}

void ExactTable::absorb(Table& other) {
  auto& table = static_cast<ExactTable&>(other);
  table.empty_halves();
  keep(table.kept_);
  for (int digit = table.kept_.begin; digit < table.kept_.end; ++digit)
    for (Index bin = 0; bin < size(); ++bin) row(digit)[bin] += table.row(digit)[bin];
  carry();
}

std::span<std::byte> ExactTable::partial() {
  if (is_second_round_) return std::as_writable_bytes(std::span(digits_));
  empty_halves();
  agreed_.add(kept_);
  return std::as_writable_bytes(std::span(&agreed_, 1));
}

void ExactTable::merge(std::byte* into, const std::byte* from) const {
  if (is_second_round_) return add_words(into, from, digits_.size());
  merge_partials<Interval>(into, from);
}

bool ExactTable::next_round() {
  if (is_second_round_) return false;
  keep(agreed_);
  carry();
  is_second_round_ = !digits_.empty();
  return is_second_round_;
}

Bytes ExactTable::results() {
  is_second_round_ = false;
  empty_halves();
  carry();
  Bytes results;
  for (Index bin = 0; bin < size(); ++bin) {
    ExactSum sum;
    for (int digit = kept_.begin; digit < kept_.end; ++digit)
      if (digit < ExactSum::digit_count)
        sum.add_digit(digit, row(digit)[bin]);
      else if (row(digit)[bin] != 0)
        sum.add(specials[digit - ExactSum::digit_count]);
    ByteWriter(results).value(sum.value());
  }
  return results;
}

} // namespace detail
} // namespace hpcweave
