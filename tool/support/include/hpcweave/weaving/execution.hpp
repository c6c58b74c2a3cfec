/// Join points whose code stays in place inside a lambda: function bodies and loops.
#pragma once

#include <hpcweave/weaving/rounds.hpp>

namespace hpcweave::weaving {

template <class Site> constexpr bool is_advised = !std::is_same_v<typename Site::Advice, Chain<>>;

/// The site of what no advice applies to.
struct Unadvised {
  using Advice = Chain<>;
};

/// Runs the advice of `Site` around `body`, except during constant evaluation.
template <class Site, class... Parameters, class That, class Body, class... Arguments>
HPCWEAVE_PLUMBING constexpr decltype(auto) execute(That* that, Body body, Arguments&... arguments) {
  if constexpr (is_advised<Site>) {
    if (!__builtin_is_constant_evaluated()) {
      using Here = Context<Site, That, That, Body, Parameters...>;
      using Result = typename Here::Result;
      using First = Outermost<typename Site::Advice>;
      const Here here{that, that, body, {weaving::untyped_address(arguments)...}};
      // Calling around advice from here saves a frame. A constexpr function cannot name a Slot.
      if constexpr (!First::is_around) {
        return static_cast<Result>(weaving::run(here, typename Site::Advice{}));
      } else if constexpr (std::is_void_v<Result>) {
        return First::Step::run(JoinPoint<Here, typename First::Inner>(here).address());
      } else {
        Slot<Result>* slot = nullptr;
        return static_cast<Result>(
            (First::Step::run(JoinPoint<Here, typename First::Inner>(
                                  here, nullptr, slot = weaving::address_of(Slot<Result>()))
                                  .address()),
             slot->template settle<Site>(), slot->take()));
      }
    }
  }
  return body();
}

/// A parameter of type T as a body gets it when advice may look at it or pass it on again.
template <class T>
using OwnCopy = std::conditional_t<std::is_trivially_copy_constructible_v<T>, T, T&&>;

/// What initialises the body's `Copy` of a parameter.
template <class Copy, class T>
constexpr std::conditional_t<std::is_rvalue_reference_v<Copy>, T&&, T&> pass_on(T& parameter) {
  return static_cast<std::conditional_t<std::is_rvalue_reference_v<Copy>, T&&, T&>>(parameter);
}

/// Fixes a deduced return type before a recursive call needs it. It is never reached.
template <class R> R unreachable_result() { std::abort(); }

/// Carries a `return` out of the lambda that holds a loop.
template <class R> struct Exit : Slot<R> {};
template <> struct Exit<void> {
  bool taken = false;

  constexpr explicit operator bool() const { return taken; }
  template <class Make> constexpr void fill(const Make& make) { make(), taken = true; }
  constexpr void take() const {}
};

struct NoInputs {};

template <class Site_, class That_, class Range, class Loop, class Inputs> struct LoopContext {
  using Site = Site_;
  using That = That_;
  using Target = void;
  using Entity = void;
  using Result = void;
  template <int index> using Parameter = void;
  static constexpr int arity = 0;
  static constexpr Target* target = nullptr;

  That* that;
  Range* range;
  const Loop& loop;
  const Inputs& inputs;

  HPCWEAVE_PLUMBING void proceed() const { loop(*range); }
};

template <class Site, class That, class Range, class Loop, class Inputs = NoInputs>
HPCWEAVE_PLUMBING constexpr void loop(That* that, Range& range, const Loop& over,
                                      const Inputs& inputs = {}) {
  if (__builtin_is_constant_evaluated()) return over(range);
  weaving::run(
      LoopContext<Site, That, Range, Loop, Inputs>{that, __builtin_addressof(range), over, inputs},
      typename Site::Advice{});
}

} // namespace hpcweave::weaving
