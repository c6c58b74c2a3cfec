/// Proves that a function is *self-contained*: it reads nothing but constants, its arguments and
/// what it holds by value, and it cannot throw. A copy of it then does the same whenever it runs.
///
/// Types cannot show that, since they say nothing of globals, but the optimiser can. A probe calls
/// the function with everything made up from one unknown word. The compiler may merge two calls of
/// the probe, across a statement that changes all memory, only if it has proved just this. Where it
/// cannot, as without optimisation, the answer is no.
#pragma once

#include <hpcweave/sgrid/detail/kernel.hpp>

#include <cstring>
#include <new>

namespace hpcweave::tile {
namespace detail {

using Word = std::uint64_t;

/// Values of which the optimiser knows only that they depend on a seed.
class Unknown {
public:
  explicit Unknown(Word seed) : last_(seed) {}

  [[gnu::always_inline]] Word word() {
    asm("" : "+r"(last_));
    return last_;
  }
  [[gnu::always_inline]] Address address() { return {Index(word()), Index(word()), Index(word())}; }
  [[gnu::always_inline]] void fill(std::byte* bytes, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) bytes[i] = std::byte(word());
  }

private:
  Word last_;
};

/// A `T` of unknown bytes.
template <class T> class MadeUp {
public:
  [[gnu::always_inline]] explicit MadeUp(Unknown& unknown) { unknown.fill(bytes_.data(), sizeof(T)); }
  const T& operator*() const { return *reinterpret_cast<const T*>(bytes_.data()); }

private:
  alignas(T) std::array<std::byte, sizeof(T)> bytes_;
};

// Probes are compiled but do not run: their seed is zero. They are static, since the optimiser
// draws no conclusion from a body that the linker might replace.

template <class Kernel> [[gnu::noinline, gnu::flatten]] static Word probe_kernel(Word seed) {
  if (seed == 0) return 0;
  Unknown unknown(seed);
  const MadeUp<Kernel> kernel(unknown);
  const std::size_t size = unknown.word();
  auto* const fields = static_cast<std::byte*>(__builtin_alloca(size));
  unknown.fill(fields, size);

  const auto port = [&](std::size_t /*operand*/) {
    const Window in{fields + unknown.word(), unknown.address()};
    return sgrid::detail::Port{in, {fields + unknown.word(), in.stride}, unknown.word()};
  };
  auto ports = [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::array<sgrid::detail::Port, sizeof...(I)>{port(I)...};
  }(std::make_index_sequence<Kernel::operand_count>());
  sgrid::detail::Tile tile{Box::cell(unknown.address()), ports};
  (*kernel).sweep_inline(tile);

  Word outcome = Word(fields[unknown.word()]);
  for (const sgrid::detail::Port& each : ports) outcome += each.touched;
  return outcome;
}

template <class Function> [[gnu::noinline, gnu::flatten]] static Word probe_condition(Word seed) {
  if (seed == 0) return 0;
  Unknown unknown(seed);
  const MadeUp<Function> function(unknown);
  const MadeUp<sgrid::Cell> cell(unknown);
  const auto value = [&] {
    if constexpr (std::invocable<Function, sgrid::Cell, double>)
      return (*function)(*cell, *MadeUp<double>(unknown));
    else
      return (*function)(*cell);
  }();
  return Word(reinterpret_cast<const std::byte*>(&value)[unknown.word()]);
}

template <Word (*Probe)(Word)> [[gnu::noinline]] static bool reads_no_memory() {
  const Word zero = Unknown(0).word();
  const Word before = Probe(zero);
  asm volatile("" ::: "memory");
  const Word after = Probe(zero);
  return __builtin_constant_p(before == after);
}

} // namespace detail

/// For a kernel of the structured-grid DSL.
template <class Kernel> bool is_self_contained(const Kernel& /*kernel*/) {
  if constexpr (Kernel::reduction_count == 0)
    return detail::reads_no_memory<detail::probe_kernel<Kernel>>();
  return false;
}

/// For the value of a boundary condition, which may be a function.
template <class Value> bool is_self_contained_condition(const Value& /*value*/) {
  if constexpr (std::invocable<Value, sgrid::Cell, double> || std::invocable<Value, sgrid::Cell>)
    return detail::reads_no_memory<detail::probe_condition<Value>>();
  return true;
}

} // namespace hpcweave::tile
