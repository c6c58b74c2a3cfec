/// Advice that only comes before and after, and leaves the code between as it is written.
///
/// No lambda holds that code, so it compiles quickly and a debugger finds it in its function. A
/// body starts with two locals, and `f(g(x))` is passed through BeforeCall and AfterCall. The site
/// lists its `Befores` and `Afters` as they run, and is `Shown` to them as Anonymous if none of
/// them could tell. Then all such sites share one instantiation of what is here.
#pragma once

#include <hpcweave/weaving/join_point.hpp>

namespace hpcweave::weaving {

struct Anonymous {
  static constexpr int id = 0;
  static constexpr AC::JPType kind = AC::CALL;
};

/// The context of such advice.
template <class Site_, class That_, class... Parameters> struct Position {
  using Site = Site_;
  using That = That_;
  using Target = That_;
  using Entity = void;
  using Result = void;
  template <int index> using Parameter = Pick<index, Parameters...>;
  static constexpr int arity = sizeof...(Parameters);

  That* that = nullptr;
  Target* target = that;
  void* arguments[arity + 1] = {};
};

template <class Step, class C> using JoinPointOf = JoinPoint<C, typename Step::Role>;

template <class C, class Befores, class Afters> struct Entry;
template <class C, class... Befores, class Afters> struct Entry<C, Chain<Befores...>, Afters> {
  template <class... Arguments>
  constexpr explicit Entry(typename C::That* that = nullptr, Arguments&... arguments)
      : context{that} {
    if (__builtin_is_constant_evaluated()) return;
    [[maybe_unused]] void** next = context.arguments;
    ((*next++ = weaving::untyped_address(arguments)), ...);
    (Befores::run(JoinPointOf<Befores, C>(context).address()), ...);
  }

  C context;
};

/// Runs the before advice of a body. `This` is a pointer.
template <class Site, class This, class... Parameters>
using Entering = Entry<Position<typename Site::Shown, std::remove_pointer_t<This>, Parameters...>,
                       typename Site::Befores, typename Site::Afters>;

/// Runs its after advice, unless an exception ends it.
template <class Entered> class Leaving;
template <class C, class Befores, class... Afters>
class Leaving<Entry<C, Befores, Chain<Afters...>>> {
public:
  constexpr explicit Leaving(const Entry<C, Befores, Chain<Afters...>>& entry)
      : context_(entry.context) {
    if (!__builtin_is_constant_evaluated()) exceptions_ = std::uncaught_exceptions();
  }
  Leaving(const Leaving&) = delete;

  HPCWEAVE_CONSTEXPR_DESTRUCTOR ~Leaving() noexcept(false) {
#if __cpp_constexpr >= 201907L
    if (__builtin_is_constant_evaluated()) return;
#endif
    if (std::uncaught_exceptions() > exceptions_) return;
    (Afters::run(JoinPointOf<Afters, C>(context_).address()), ...);
  }

private:
  const C& context_;
  int exceptions_ = 0;
};

/// Each function runs the steps itself, which keeps a backtrace short.
template <class C, class Steps> struct Passage;
template <class C, class... Steps> struct Passage<C, Chain<Steps...>> {
  static constexpr C context{};

  static constexpr void pass() {
    if (!__builtin_is_constant_evaluated())
      (Steps::run(JoinPointOf<Steps, C>(context).address()), ...);
  }
  template <class T> static constexpr T value(T passed) {
    if (!__builtin_is_constant_evaluated())
      (Steps::run(JoinPointOf<Steps, C>(context).address()), ...);
    return passed;
  }
  template <class T> static constexpr T&& reference(T&& passed) {
    if (!__builtin_is_constant_evaluated())
      (Steps::run(JoinPointOf<Steps, C>(context).address()), ...);
    return static_cast<T&&>(passed);
  }
};

/// These run the advice of a call, as its last operand or its result passes through.
template <class Site>
using BeforeCall = Passage<Position<typename Site::Shown, void>, typename Site::Befores>;
template <class Site>
using AfterCall = Passage<Position<typename Site::Shown, void>, typename Site::Afters>;

} // namespace hpcweave::weaving
