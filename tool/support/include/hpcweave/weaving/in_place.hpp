/// Advice that only comes before and after, and leaves the code between as it is written.
///
/// No lambda holds that code, so it compiles quickly and a debugger finds it in its function. A
/// body starts with two locals, and `f(g(x))` is passed through BeforeCall and AfterCall. The site
/// lists its `Befores` and `Afters` as they run, and is `Shown` to them as Anonymous if none of
/// them could tell. Then all such sites share one instantiation of what is here.
#pragma once

#include <hpcweave/weaving/halves.hpp>

namespace hpcweave::weaving {

struct Anonymous {
  static constexpr int id = 0;
  static constexpr AC::JPType kind = AC::CALL;
};

/// The context of such advice.
template <class Site_, class That_, class Result_, class... Parameters> struct Position {
  using Site = Site_;
  using That = That_;
  using Target = That_;
  using Entity = void;
  using Result = Result_;
  template <int index> using Parameter = Pick<index, Parameters...>;
  static constexpr int arity = sizeof...(Parameters);

  That* that = nullptr;
  Target* target = that;
  void* arguments[arity + 1] = {};
};

template <class Step, class C> using JoinPointOf = JoinPoint<C, typename Step::Role>;

template <class C, class Befores, class Afters, class Carriers> struct Entry;
template <class C, class... Befores, class... Afters, class... Carriers>
struct Entry<C, Chain<Befores...>, Chain<Afters...>, Chain<Carriers...>> : C,
                                                                           Carried<Carriers, C>... {
  using Context = C;
  using Result = Stored<typename C::Result>;

  template <class... Arguments>
  constexpr explicit Entry(typename C::That* self = nullptr, Arguments&... values)
      : C{self}, Carried<Carriers, C>(static_cast<const C&>(*this))... {
    if (__builtin_is_constant_evaluated()) return;
    [[maybe_unused]] void** next = this->arguments;
    ((*next++ = weaving::untyped_address(values)), ...);
    (Befores::run(join_point<Befores>(nullptr).address()), ...);
  }

  /// For a caller that runs the before advice itself.
  explicit Entry(const C& context)
      : C(context), Carried<Carriers, C>(static_cast<const C&>(*this))... {}

  /// Runs the after advice.
  void leave([[maybe_unused]] Result* result) {
    ((is_due<Afters>() ? Afters::run(join_point<Afters>(result).address()) : void()), ...);
  }

  template <class Step> bool is_due() const {
    if constexpr (std::is_base_of_v<Resuming, Step>) return Carried<Step, C>::is_suspended;
    return true;
  }

  template <class Step> auto join_point(Result* result) {
    if constexpr (std::is_base_of_v<Suspending, Step>) {
      return Carried<typename Step::Second, C>::template half<FirstHalf>(result);
    } else if constexpr (std::is_base_of_v<Resuming, Step>) {
      return Carried<Step, C>::template half<SecondHalf>(result);
    } else {
      return JoinPointOf<Step, C>(*this, result);
    }
  }
};

/// Runs the before advice of a body. `This` is a pointer, and `Result` is void unless it is held.
template <class Site, class This, class Result, class... Parameters>
using Entering =
    Entry<Position<typename Site::Shown, std::remove_pointer_t<This>, Result, Parameters...>,
          typename Site::Befores, typename Site::Afters, typename Site::Carriers>;

/// Holds what a `return` gives, while after advice runs.
template <class R> struct Outcome : Slot<R> {
  using Result = R;
  using Held = std::remove_cv_t<R>;

  void set(Held value) {
    using Passed = std::conditional_t<std::is_move_constructible_v<Held> || std::is_reference_v<R>,
                                      Held&&, Held&>;
    this->fill([&]() -> Passed { return static_cast<Passed>(value); });
  }
};
template <class Holder> using ResultOf = typename Holder::Result;

/// Runs the after advice of a body that keeps its `return` statements, unless an exception ends it.
template <class Entered> class Leaving;
template <class C, class Befores, class... Afters, class Carriers>
class Leaving<Entry<C, Befores, Chain<Afters...>, Carriers>> {
  using Entered = Entry<C, Befores, Chain<Afters...>, Carriers>;

public:
  constexpr explicit Leaving(Entered& entry) : entry_(entry) {
    if (!__builtin_is_constant_evaluated()) exceptions_ = std::uncaught_exceptions();
  }
  Leaving(const Leaving&) = delete;

  HPCWEAVE_CONSTEXPR_DESTRUCTOR ~Leaving() noexcept(false) {
#if __cpp_constexpr >= 201907L
    if (__builtin_is_constant_evaluated()) return;
#endif
    if (std::uncaught_exceptions() > exceptions_) return;
    // As in `leave`, which would be a frame more.
    ((entry_.template is_due<Afters>()
          ? Afters::run(entry_.template join_point<Afters>(nullptr).address())
          : void()),
     ...);
  }

private:
  Entered& entry_;
  int exceptions_ = 0;
};

/// Is inside the site's flows while it lives.
template <class Site, class Flows = typename Site::Flows> struct Flowing;
template <class Site, class... Steps>
struct Flowing<Site, Chain<Steps...>> : Flow<typename Steps::Counted>... {
  template <class C, class... Chains>
  explicit Flowing([[maybe_unused]] const Entry<C, Chains...>& entry)
      : Flow<typename Steps::Counted>(Steps::run(JoinPoint<C, Before>(entry).address()))... {}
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
using BeforeCall = Passage<Position<typename Site::Shown, void, void>, typename Site::Befores>;
template <class Site>
using AfterCall = Passage<Position<typename Site::Shown, void, void>, typename Site::Afters>;

} // namespace hpcweave::weaving
