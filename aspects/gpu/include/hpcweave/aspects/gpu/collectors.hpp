/// Device code that gathers the Terms of dsl/elementwise.hpp, in the order that the host would.
#pragma once

#include <hpcweave/aspects/gpu/bins.hpp>
#include <hpcweave/aspects/gpu/form.hpp>
#include <hpcweave/detail/digits.hpp>

namespace hpcweave::gpu {

/// All lanes of a warp make these calls together, but for `after_element`.
struct IdleCollector {
  void start(auto& /*term*/, Pointer /*results*/) {}
  /// `seam_place` counts among the terms that go to the host, and is negative for any other.
  void after_element(auto& /*term*/, Index /*seam_place*/, Pointer /*results*/) {}
  void after_row(Pointer /*results*/) {}
  void after_strip(auto& /*term*/, const Strip& /*strip*/, Pointer /*results*/) {}
  void finish(const auto& /*term*/, Pointer /*results*/) {}
};

/// No order matters to a Partial. Each block of threads leaves one.
template <class Partial> struct Collector : IdleCollector {
  static constexpr TermType type{TermType::Kind::partial, sizeof(Partial)};

  void finish(Partial term, Pointer results) {
#pragma nounroll
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
      term.add(from_partner(term, distance));
    Partial& of_block = on_device<Partial>(results)[ptx::block()];
#pragma nounroll
    for (int turn = 0; turn < warps_per_block; ++turn) {
      if (ptx::thread() == unsigned(turn * warp_size)) {
        if (turn > 0) term.add(Partial(of_block));
        of_block = term;
      }
      ptx::barrier();
    }
  }
};

template <> struct Collector<dsl::NoTerm> : IdleCollector {
  static constexpr TermType type{TermType::Kind::none, 0};
};

/// A row of a strip is one segment, and a lane has its places `i` and `i + 32`. Digit `d` of the
/// exact sum then waits in lane `d % 32`, so that few additions reach memory.
template <> class Collector<dsl::SegmentTerm> : public IdleCollector {
  using Digits = hpcweave::detail::Digits;
  static_assert(dsl::Segments::length == 2 * warp_size);

public:
  static constexpr TermType type{TermType::Kind::segment, 0};

  void after_element(dsl::SegmentTerm& term, Index seam_place, Pointer results) {
    const double sum = std::exchange(term, {}).sum;
    if (seam_place < 0)
      places_ += sum;
    else
      on_device<double>(results + sizeof(DigitSums))[seam_place] = sum;
  }
  void after_row(Pointer results) {
    double sum = std::exchange(places_, -0.0);
#pragma unroll
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
      sum += from_partner(sum, distance);
    if (!__builtin_isfinite(sum)) return note_special(sum, results);
    const Digits digits(sum);
    const int mine = (lane() - digits.first) & (warp_size - 1);
    if (mine >= Digits::count) return;
    if (index_ != digits.first + mine) flush(results);
    index_ = digits.first + mine;
    digit_ += mine == 0 ? digits.values[0] : mine == 1 ? digits.values[1] : digits.values[2];
  }
  void finish(const dsl::SegmentTerm& /*term*/, Pointer results) { flush(results); }

private:
  static void note_special(double sum, Pointer results) {
    const std::uint64_t special = sum > 0   ? DigitSums::plus_infinity
                                  : sum < 0 ? DigitSums::minus_infinity
                                            : DigitSums::not_a_number;
    if (lane() == 0)
      __atomic_fetch_or(&on_device<DigitSums>(results)->special, special, __ATOMIC_RELAXED);
  }
  void flush(Pointer results) {
    if (digit_ == 0) return;
    __atomic_fetch_add(on_device<DigitSums>(results)->digits.data() + index_,
                       std::exchange(digit_, 0), __ATOMIC_RELAXED);
  }

  double places_ = -0.0;
  int index_ = 0;
  std::int64_t digit_ = 0;
};

/// A strip is then 32 lanes of a whole piece. The host folds them.
template <> struct Collector<dsl::LaneTerm> : IdleCollector {
  static constexpr TermType type{TermType::Kind::lane, 0};

  void after_strip(dsl::LaneTerm& term, const Strip& strip, Pointer results) {
    on_device<double>(results)[strip.piece * dsl::LaneTerm::width + strip.x + lane()] =
        std::exchange(term, {}).sum;
  }
};

template <class R> struct Collector<dsl::BinTerms<R>> : IdleCollector {
  static constexpr TermType type{TermType::Kind::bins, sizeof(BinOf<R>), add_bin<dsl::TableOf<R>>};

  void start(dsl::BinTerms<R>& bins, Pointer results) { bins.address = results; }
};

} // namespace hpcweave::gpu
