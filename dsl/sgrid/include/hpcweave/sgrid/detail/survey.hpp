/// Asks the optimiser how far a kernel can read, and whether it can throw.
///
/// The kernel is compiled for two cells of which nothing is known, in a loop that is never entered.
/// What the optimiser knows after that loop holds for every input. What it does not know costs
/// speed, and never changes a result.
#pragma once

#include <hpcweave/dsl/may_throw.hpp>
#include <hpcweave/dsl/remark.hpp>
#include <hpcweave/sgrid/detail/arguments.hpp>

#include <utility>

namespace hpcweave::sgrid::detail {

/// A Reach with a variable for each bit, so that the optimiser can know some and not others.
class ReachBits {
public:
  ReachBits() = default;
  [[gnu::always_inline]] explicit ReachBits(const Sighting& seen) : ReachBits(seen, Bits()) {}

  /// Those that it cannot prove to be zero.
  [[gnu::always_inline]] Reach possible() const { return possible(Bits()); }
  /// Whether an offset is larger than `distance`, towards any side.
  [[gnu::always_inline]] static bool passes_any(const Sighting& seen, Index distance) {
    return passes_any(seen, distance, std::make_integer_sequence<int, 6>());
  }

private:
  using Bits = std::make_index_sequence<std::bit_width(dsl::far_reach)>;

  template <std::size_t... I>
  [[gnu::always_inline]] ReachBits(const Sighting& seen, std::index_sequence<I...> /*bits*/)
      : bits_{bit<I>(seen)...} {}
  template <std::size_t I> [[gnu::always_inline]] static bool bit(const Sighting& seen) {
    constexpr Index side = I / dsl::widest_ring, distance = I % dsl::widest_ring;
    if constexpr (Reach{1} << I == dsl::diagonal_reach)
      return seen.is_diagonal;
    else if constexpr (Reach{1} << I == dsl::far_reach)
      return passes_any(seen, dsl::widest_ring);
    else
      return passes<side>(seen, distance);
  }
  template <int... Side>
  [[gnu::always_inline]] static bool passes_any(const Sighting& seen, Index distance,
                                                std::integer_sequence<int, Side...> /*sides*/) {
    return (int(passes<Side>(seen, distance)) | ...) != 0;
  }
  template <int Side>
  [[gnu::always_inline]] static bool passes(const Sighting& seen, Index distance) {
    if constexpr (Side % 2 == 0)
      return (Side == 0 ? seen.left : Side == 2 ? seen.bottom : seen.back) < -distance;
    else
      return (Side == 1 ? seen.right : Side == 3 ? seen.top : seen.front) > distance;
  }
  template <std::size_t... I>
  [[gnu::always_inline]] Reach possible(std::index_sequence<I...> /*bits*/) const {
    return ((Reach{is_possible(bits_[I])} << I) | ...);
  }
  [[gnu::always_inline]] static bool is_possible(bool bit) {
    return !__builtin_constant_p(bit) || bit;
  }

  bool bits_[Bits::size()] = {};
};

template <class Function, class... Arguments> class Surveyor {
public:
  static dsl::Survey survey() { return survey_of(std::index_sequence_for<Arguments...>()); }

private:
  template <class> using SightingOf = Sighting;
  template <class> using BitsOf = ReachBits;

  template <std::size_t... I>
  HPCWEAVE_WHOLE_SWEEP static dsl::Survey survey_of(std::index_sequence<I...> /*arguments*/) {
    return survey_with<I...>(SightingOf<Arguments>{}..., SightingOf<Arguments>{}...);
  }

  /// GCC answers early. So each reach is a variable of its own and not part of an array, and this
  /// is optimised twice: by itself, and in its caller.
  template <std::size_t... I>
  [[gnu::flatten]] HPCWEAVE_PART_OF_SWEEP static dsl::Survey
  survey_with(SightingOf<Arguments>... one, SightingOf<Arguments>... other) {
    dsl::Bundle<BitsOf<Arguments>...> bits;
    std::uint64_t difference = 0;
    bool threw = false, reads_widest = true, reads_far = true;
    // Only within a loop does GCC unroll the kernel's own in time.
    while (hpcweave::detail::unknown(false)) {
      dsl::Local<Function> function = hpcweave::detail::unknown_object<Function>();
      ((one = other = {}), ...);
      try {
        compute(function, parameter<Arguments>(one)...);
        compute(function, parameter<Arguments>(other)...);
        difference = ((one.digest ^ other.digest) | ...);
      } catch (...) {
        threw = true;
      }
      reads_widest = (int(ReachBits::passes_any(one, dsl::widest_ring - 1)) | ...) != 0;
      reads_far = (int(ReachBits::passes_any(one, dsl::widest_ring)) | ...) != 0;
      ((is_read<Arguments> ? void(dsl::item<I>(bits) = ReachBits(one)) : void()), ...);
    }
    dsl::Survey found;
    found.can_check = true;
    found.may_throw = !__builtin_constant_p(threw);
    found.is_uniform = !found.may_throw && __builtin_constant_p(difference);
    const std::array possible{(is_read<Arguments> ? dsl::item<I>(bits).possible() : 0)...};
    remark_on_checks(found.is_uniform, (possible[I] | ...), is_surely(reads_widest),
                     is_surely(reads_far));
    ((Arguments::access_count ? found.possible.push_back(possible[I]) : void()), ...);
    return found;
  }

  [[gnu::always_inline]] static bool is_surely(bool fact) {
    return __builtin_constant_p(fact) && fact;
  }

  /// For `--report`. A sweep checks each read if one goes beyond any ring. It also does if cells
  /// differ in their reads, and a launch finds no bound below the widest ring, until that is
  /// needed.
  [[gnu::always_inline]] static void remark_on_checks(bool is_uniform, Reach possible,
                                                      bool reads_widest, bool reads_far) {
    constexpr Reach widest = 0x8080'8080'8080; // the last bit of each side
    constexpr dsl::RemarkText too_far(dsl::Topic::scalar,
                                      "each read is checked, as an offset is beyond 8");
    constexpr dsl::RemarkText unbounded(
        dsl::Topic::scalar,
        "each read is checked, as the compiler sees no bound on the offsets; give its loops "
        "constant counts and along() a constant axis, or pass offsets through std::clamp with "
        "limits of up to 7");
    if (reads_far)
      dsl::remark<Function, too_far>();
    else if (!is_uniform && (possible & (reads_widest ? dsl::far_reach : widest)) != 0)
      dsl::remark<Function, unbounded>();
  }

  /// What the kernel gets for an argument at some cell.
  template <class Argument>
  HPCWEAVE_PART_OF_SWEEP static decltype(auto) parameter(Sighting& sighting) {
    auto& value = hpcweave::detail::unknown_object<typename Argument::Parameter>();
    if constexpr (is_read<Argument>)
      return Argument::surveyed(value, sighting);
    else
      return (value);
  }

  template <class... Parameters>
  HPCWEAVE_PART_OF_SWEEP static void compute(const Function& function, Parameters&&... parameters) {
    HPCWEAVE_INLINE_CALLS function(parameters...);
  }
};

} // namespace hpcweave::sgrid::detail
