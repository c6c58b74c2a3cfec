/// Binds a user's function and its arguments into a Kernel, as in `for_each(range, u, write(v),
/// f)`.
///
/// A DSL supplies the kinds of *argument*, and a *loop*. An argument declares accesses and
/// reductions, and opens a cursor on each piece. The loop goes through the piece, and calls the
/// function with a parameter from each cursor.
#pragma once

#include <hpcweave/detail/bundle.hpp>
#include <hpcweave/dsl/inlining.hpp>
#include <hpcweave/dsl/launch.hpp>

namespace hpcweave::dsl {

using hpcweave::detail::Bundle, hpcweave::detail::item;

// See dsl/elementwise.hpp.
template <class Sweep> struct Elementwise;
template <class Part> struct Single;

/// What an argument has unless it says otherwise. Each also has the type `Parameter`, exactly as
/// the function is passed it, and `open(piece, port)`, where `port` numbers its first access.
struct Argument {
  static constexpr std::size_t access_count = 0;
  /// Whether the function is meant to change its parameter, which is then a reference.
  static constexpr bool is_written = false;
  static constexpr bool is_mapped = false; ///< its access has an IndexMap

  void declare(Declaration& /*kernel*/) const {}
  /// Of the values that it holds.
  std::uint64_t digest() const { return 0; }
};

/// A copy of a `Function` that is plain data of up to `Limit` bytes, or else a reference.
template <class Function, std::size_t Limit>
using CopyUpTo =
    std::conditional_t<std::is_trivially_copyable_v<Function> && sizeof(Function) <= Limit,
                       const Function, const Function&>;
/// A loop copies a small function, so that what it has captured can stay in registers.
template <class Function> using Local = CopyUpTo<Function, 512>;

// Without debugging information, Clang reports a loop that it cannot vectorise at its function.
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

/// The sweep that calls `loop(piece, function, cursors...)`. The Loop also has a static
/// `survey<Function, Arguments...>()`.
template <class Loop, class Function, class... Arguments> class BoundSweep {
  using Held = CopyUpTo<Function, 16 << 10>;

public:
  static constexpr bool is_detached = !std::is_reference_v<Held> && std::is_empty_v<Loop>;
  static constexpr bool reads_only_around_cells =
      requires { requires Loop::has_independent_cells; } && !(Arguments::is_mapped || ...);

  BoundSweep(const Loop& loop, const Function& function, const Arguments&... arguments)
      : loop_(loop), function_(function), arguments_{{arguments}...} {
    static_cast<void>(&BoundSweep::detach); // the weaver sees only what the program instantiates
  }

  HPCWEAVE_PARALLEL_SAFE HPCWEAVE_WHOLE_SWEEP void operator()(Piece& piece) const {
    sweep(piece, std::index_sequence_for<Arguments...>());
  }
  std::shared_ptr<const void> detach() { return dsl::detach(function_); }
  static Survey survey() { return Loop::template survey<Function, Arguments...>(); }
  std::uint64_t digest() const { return digest(std::index_sequence_for<Arguments...>()); }

private:
  friend struct Elementwise<BoundSweep>;

  static consteval std::size_t port_of(std::size_t argument) {
    std::size_t port = 0, index = 0;
    ((port += index++ < argument ? Arguments::access_count : 0), ...);
    return port;
  }
  template <std::size_t... I>
  HPCWEAVE_PART_OF_SWEEP void sweep(Piece& piece, std::index_sequence<I...> /*arguments*/) const {
    loop_(piece, function_, item<I>(arguments_).open(piece, port_of(I))...);
  }
  template <std::size_t... I> std::uint64_t digest(std::index_sequence<I...> /*arguments*/) const {
    using hpcweave::detail::digest_of;
    std::uint64_t digest = digest_of(function_);
    ((digest = digest_of(digest, item<I>(arguments_).digest())), ...);
    return digest;
  }

  Loop loop_;
  Held function_;
  Bundle<Arguments...> arguments_;
};

#ifdef __clang__
#pragma clang diagnostic pop
#endif

/// A base for loops whose sweeps read no LatticeField.
struct PlainLoop {
  template <class Function, class... Arguments> static Survey survey() {
    return {may_throw<Function, typename Arguments::Parameter...>()};
  }
};

/// `function` must outlive the kernel. `head` has the range and the site.
template <class Loop, class Function, class... Arguments>
auto bound(Declaration&& head, const Loop& loop, const Function& function,
           const Arguments&... arguments) {
  using Sweep = BoundSweep<Loop, std::decay_t<Function>, Arguments...>;
  (arguments.declare(head), ...);
  return Kernel<Sweep>(std::move(head), Sweep(loop, function, arguments...));
}

namespace binding {

template <class Function, class... Arguments> struct Signature {
  static constexpr bool fits =
      std::is_invocable_v<const Function&, typename Arguments::Parameter...>;

  /// Whether the function would also take a temporary as its parameter number `Tried`.
  template <std::size_t Tried, class Argument, std::size_t... I>
  static consteval bool takes_copy() {
    if constexpr (Argument::is_written)
      return std::is_invocable_v<
          const Function&,
          std::conditional_t<I == Tried, std::remove_reference_t<typename Argument::Parameter>,
                             typename Arguments::Parameter>...>;
    return false;
  }
  template <std::size_t... I> static consteval bool loses_a_write(std::index_sequence<I...>) {
    return (takes_copy<I, Arguments, I...>() || ...);
  }
};

template <class Binder, class Part>
concept Binds = requires(const Binder& binder, Part& part) { binder.bind(part, 0); };

template <class Binder, class Parts, std::size_t... I>
void bind_in_order(const Binder& binder, const Parts& parts, std::index_sequence<I...> /*bound*/) {
  // Binding may make Stores, whose order a checkpoint relies on, so braces fix it.
  const Bundle<decltype(binder.bind(item<I>(parts), 0))...> arguments{
      {binder.bind(item<I>(parts), int{I})}...};
  binder.run(item<sizeof...(I)>(parts), item<I>(arguments)...);
}

} // namespace binding

/// Whether `function` can be called with the parameters of `Arguments`. If it can, but would lose
/// what it writes, the build stops here.
template <class Function, class... Arguments> consteval bool takes() {
  using Signature = binding::Signature<Function, Arguments...>;
  if constexpr (Signature::fits)
    static_assert(!Signature::loses_a_write(std::index_sequence_for<Arguments...>()),
                  "declare the parameter for what is written as T& or auto&: a copy would be lost");
  return Signature::fits;
}

/// Whether `binder.bind(part, number)` makes an argument of one or more `Parts`, and only the last,
/// which is to be the function, is left over.
template <class Binder, class... Parts> consteval bool are_arguments_and_function() {
  std::size_t leading = 0;
  const bool all = ((binding::Binds<Binder, Parts> && ++leading > 0) && ...);
  return !all && leading > 0 && leading + 1 == sizeof...(Parts);
}

/// For such parts: calls `binder.run(function, arguments...)`.
template <class Binder, class... Parts> void bind_parts(const Binder& binder, Parts&... parts) {
  binding::bind_in_order(binder, Bundle<Parts&...>{{parts}...},
                         std::make_index_sequence<sizeof...(Parts) - 1>());
}

} // namespace hpcweave::dsl
