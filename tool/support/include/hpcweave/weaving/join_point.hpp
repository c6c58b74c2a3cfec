/// The JoinPoint that advice sees, and how a chain of advice runs around the original code.
///
/// The weaver declares a *site* for each join point: its name, its place and its `Advice`, a Chain
/// of steps from the outermost in. A *context* holds what one run of a site has to show.
#pragma once

#include <hpcweave/weaving/traits.hpp>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <typeinfo>
#include <utility>

/// Marks a function that only leads on to advice or to the advised code, so that a debugger shows
/// no frame for it. g++ describes every function to the debugger, even one that is `artificial`.
#if defined(__clang__) && !defined(__OPTIMIZE__)
#define HPCWEAVE_PLUMBING __attribute__((always_inline, nodebug))
#else
#define HPCWEAVE_PLUMBING
#endif

/// What advice knows under AspectC++'s names.
namespace AC {
enum JPType { CALL, EXECUTION, CONSTRUCTION, DESTRUCTION, LOOP, GET, SET, REF, BUILTIN };
/// A mangled name.
using Type = const char*;

/// What `proceed()` would do.
struct Action {
  const void* join_point;
  void (*proceed)(const void*);

  HPCWEAVE_PLUMBING void trigger() const { proceed(join_point); }
};
} // namespace AC

namespace hpcweave::weaving {

template <class... Steps> struct Chain {};

/// A step derives from one of these, and has a static `run(tjp)`.
struct Before {
  using Role = Before;
};
struct After {
  using Role = After;
};
/// After advice that may ask for the result.
struct AfterResult : After {};
struct Around {};
/// The parts of around advice on either side of its `proceed()`, where these can run on their own.
struct FirstHalf : Before {
  using Role = FirstHalf;
};
struct SecondHalf : After {
  using Role = SecondHalf;
};
/// The role in which a second half only destroys what the first has made.
struct Unwinding {};
/// The step that `cflow` adds. Its `run` says whether the join point counts.
template <class Tag> struct Enters {
  using Counted = Tag;
};

/// Whether this thread is inside a join point of `Tag`.
template <class Tag> class Flow {
public:
  static inline thread_local bool inside = false;

  explicit Flow(bool enters) : was_inside_(inside) { inside |= enters; }
  Flow(const Flow&) = delete;
  ~Flow() { inside = was_inside_; }

private:
  bool was_inside_;
};

/// Stands for `this` where there is none, or no advice asks for it.
constexpr void* none() { return nullptr; }

template <int index, class... Types> struct Nth;
template <class First, class... Rest> struct Nth<0, First, Rest...> : Identity<First> {};
template <int index, class First, class... Rest>
struct Nth<index, First, Rest...> : Nth<index - 1, Rest...> {};
template <int index, class... Types> using Pick = typename Nth<index, Types...>::type;

template <class T> void* untyped_address(T& object) {
  return const_cast<void*>(reinterpret_cast<const volatile void*>(__builtin_addressof(object)));
}

template <class Site> [[noreturn]] void stop_without_result() {
  std::fprintf(stderr, "%s:%d: around advice gave %s no result\n", Site::file, Site::line,
               Site::signature);
  std::abort();
}

/// How advice sees a result of type R: a reference is a pointer.
template <class R>
using Stored =
    std::conditional_t<std::is_reference_v<R>, std::remove_reference_t<R>*, std::remove_cv_t<R>>;

/// Whether a result of type R can be put aside while advice runs, and returned afterwards.
template <class R>
constexpr bool can_be_held =
    std::disjunction_v<std::is_void<R>, std::is_move_constructible<Stored<R>>,
                       std::is_copy_constructible<Stored<R>>>;

template <class R> constexpr void require_result_to_be_held() {
  static_assert(can_be_held<R>,
                "the result can be neither moved nor copied, so advice cannot hold it; use before "
                "advice, or after advice without the result, or leave it out with !result(...)");
}

template <class T> constexpr auto* address_of(T&& referent) {
  return __builtin_addressof(referent);
}

#if __cpp_rtti
template <class T> AC::Type mangled_name() {
  // The name of a function's type, "FvRiE", keeps the reference that typeid would drop.
  static const struct Name {
    char text[256];
    explicit Name(const char* function) {
      std::snprintf(text, sizeof text, "%.*s", static_cast<int>(__builtin_strlen(function)) - 3,
                    function + 2);
    }
  } name(typeid(void(std::conditional_t<std::is_void_v<T>, int, T>)).name());
  return std::is_void_v<T> ? "v" : name.text;
}
#endif

/// Room for a result that may be made any number of times, or never.
template <class R> class Slot {
public:
  Slot() {}
  Slot(const Slot&) = delete;
  ~Slot() { clear(); }

  explicit operator bool() const { return state_ != State::empty; }

  template <class Make> void fill(const Make& make) {
    if constexpr (std::is_reference_v<R>) {
      ::new (vacate()) Value(weaving::address_of(make()));
    } else {
      ::new (vacate()) Value(make());
    }
    occupy();
  }

  /// The two ends of `fill`, for a caller that makes the value itself.
  void* vacate() {
    clear();
    return weaving::untyped_address(value_);
  }
  void occupy() { state_ = State::full; }

  /// An empty slot gets a default value, or failing that is left for the caller to construct in.
  Stored<R>* claim() {
    if (state_ == State::empty) {
      if constexpr (std::is_default_constructible_v<Value>) {
        fill_with_default();
      } else {
        state_ = State::claimed;
      }
    }
    return __builtin_addressof(value_);
  }

  /// Ends around advice, which must have left a result.
  template <class Site> void settle() {
    if (!can_take()) stop_without_result<Site>();
    occupy();
  }

  bool can_take() {
    if constexpr (std::is_reference_v<R>) return *claim() != nullptr;
    if constexpr (std::is_default_constructible_v<Value>) claim();
    return state_ != State::empty;
  }

  std::remove_cv_t<R> take() {
    if constexpr (std::is_reference_v<R>) {
      return static_cast<R>(*value_);
    } else if constexpr (std::is_move_constructible_v<Value>) {
      return std::move(value_);
    } else {
      return value_;
    }
  }

private:
  using Value = Stored<R>;
  enum class State : char { empty, claimed, full };

  void fill_with_default() {
    ::new (weaving::untyped_address(value_)) Value();
    state_ = State::full;
  }

  void clear() {
    if (std::exchange(state_, State::empty) == State::full) value_.~Value();
  }

  union {
    Value value_;
  };
  State state_ = State::empty;
};

template <class Site_, class That_, class Target_, class Body, class... Parameters> struct Context {
  using Site = Site_;
  using That = That_;
  using Target = Target_;
  using Entity = void;
  using Result = decltype(std::declval<Body&>()());
  template <int index> using Parameter = Pick<index, Parameters...>;
  static constexpr int arity = sizeof...(Parameters);

  That* that;
  Target* target;
  Body& body;
  void* arguments[arity + 1];

  HPCWEAVE_PLUMBING Result proceed() const { return body(); }
};

template <class C>
HPCWEAVE_PLUMBING std::remove_cv_t<typename C::Result> run(const C& context, Chain<>);
template <class C, class Step, class... Inner>
HPCWEAVE_PLUMBING std::remove_cv_t<typename C::Result> run(const C& context, Chain<Step, Inner...>);

template <class Steps> struct Outermost {
  static constexpr bool is_around = false;
};
template <class First, class... Others> struct Outermost<Chain<First, Others...>> {
  using Step = First;
  using Inner = Chain<Others...>;
  static constexpr bool is_around = std::is_base_of_v<Around, First>;
};

template <class R> using RoomFor = Slot<std::conditional_t<std::is_void_v<R>, char, R>>;

/// `Inner` is the Chain that proceed() runs, or else the Role of a step that cannot proceed.
template <class C, class Inner> class JoinPoint {
  using Site = typename C::Site;
  using Returned = typename C::Result;
  using Room = RoomFor<Returned>;

public:
  using That = typename C::That;
  using Target = typename C::Target;
  using Entity = typename C::Entity;
  using Result = Stored<Returned>;
  struct Res {
    using Type = Returned;
    using ReferredType = std::remove_reference_t<Type>;
  };
  template <int index> struct Arg {
    using Type = typename C::template Parameter<index>;
    using ReferredType = std::remove_reference_t<Type>;
  };
  static constexpr int ARGS = C::arity;
  static constexpr int JPID = Site::id;
  static constexpr AC::JPType JPTYPE = Site::kind;
  static constexpr bool runs_first_half =
      !std::is_same_v<Inner, SecondHalf> && !std::is_same_v<Inner, Unwinding>;
  static constexpr bool runs_second_half =
      !std::is_same_v<Inner, FirstHalf> && !std::is_same_v<Inner, Unwinding>;

  /// Advice that runs as a whole neither pauses, nor keeps its variables elsewhere.
  static constexpr bool carries = false;
  static constexpr bool is_running() { return runs_first_half; }
  static constexpr bool seeks(int, int) { return false; }
  static constexpr bool pauses(int) { return false; }

  explicit JoinPoint(const C& context, Result* result = nullptr, Room* slot = nullptr)
      : context_(context), result_(result), slot_(slot) {}

  JoinPoint* address() { return this; }

  static constexpr const char* signature() { return Site::signature; }
  static constexpr const char* filename() { return Site::file; }
  static constexpr int line() { return Site::line; }
  static constexpr int args() { return ARGS; }
  static constexpr int id() { return JPID; }
  static constexpr AC::JPType jptype() { return JPTYPE; }

#if __cpp_rtti
  static AC::Type resulttype() { return mangled_name<Returned>(); }
  template <int first = 0> static AC::Type argtype([[maybe_unused]] int index) {
    if constexpr (first < ARGS) {
      return index == first ? mangled_name<typename Arg<first>::Type>() : argtype<first + 1>(index);
    } else {
      return nullptr;
    }
  }
#endif

  Entity* entity() const { return context_.entity; }
  That* that() const { return context_.that; }
  Target* target() const { return context_.target; }
  auto* range() const { return context_.range; }

  void* arg(int index) const { return context_.arguments[index]; }
  template <int index> auto* arg() const {
    static_assert(index < ARGS, "the join point has fewer arguments");
    return reinterpret_cast<typename Arg<index>::ReferredType*>(context_.arguments[index]);
  }

  /// digest.hpp has these functions, in the units whose advice asks for them.
  auto digest() const { return digest_context(context_); }
  auto detach() const { return detach_context(context_); }

  Result* result() const {
    if constexpr (std::is_base_of_v<After, Inner>) require_result_to_be_held<Returned>();
    if constexpr (!std::is_void_v<Result>) {
      if (slot_) return slot_->claim();
    }
    return result_;
  }

  /// Writes nothing but the result, so without one any number of threads may call it at once.
  HPCWEAVE_PLUMBING void proceed() const {
    if constexpr (runs_first_half && runs_second_half) require_result_to_be_held<Returned>();
    // Each case calls what comes next itself, which keeps a backtrace short.
    using Next = Outermost<Inner>;
    constexpr bool is_last = std::is_same_v<Inner, Chain<>>;
    if constexpr (!runs_first_half || !runs_second_half) {
      return;
    } else if constexpr (Next::is_around) {
      if constexpr (!std::is_void_v<Result>) slot_->vacate();
      Next::Step::run(JoinPoint<C, typename Next::Inner>(context_, nullptr, slot_).address());
      if constexpr (!std::is_void_v<Result>) slot_->template settle<Site>();
    } else if constexpr (std::is_void_v<Result>) {
      if constexpr (is_last && JPTYPE != AC::LOOP) {
        context_.body();
      } else {
        weaving::run(context_, Inner{});
      }
    } else {
      void* const room = slot_->vacate();
      if constexpr (is_last && std::is_reference_v<Returned>) {
        ::new (room) Result(weaving::address_of(context_.body()));
      } else if constexpr (is_last) {
        ::new (room) Result(context_.body());
      } else if constexpr (std::is_reference_v<Returned>) {
        ::new (room) Result(weaving::address_of(weaving::run(context_, Inner{})));
      } else {
        ::new (room) Result(weaving::run(context_, Inner{}));
      }
      slot_->occupy();
    }
  }

  AC::Action& action() {
    action_ = {this, &proceed_from};
    return action_;
  }

  /// Runs the inner advice and the loop over another range of the same type.
  template <class Range> HPCWEAVE_PLUMBING void proceed(Range&& other) const {
    C elsewhere = context_;
    if constexpr (std::is_convertible_v<decltype(__builtin_addressof(other)), decltype(range())>) {
      elsewhere.range = __builtin_addressof(other);
      weaving::run(elsewhere, Inner{});
    } else {
      Bare<decltype(*range())> copy = other;
      proceed(copy);
    }
  }

private:
  static void proceed_from(const void* self) { static_cast<const JoinPoint*>(self)->proceed(); }

  const C& context_;
  Result* result_;
  Room* slot_;
  AC::Action action_ = {};
};

/// A function of its own, so that compilers build `result` in the caller's object.
template <class Step, class Inner, class C>
HPCWEAVE_PLUMBING std::remove_cv_t<typename C::Result> hold_for_after(const C& context) {
  auto result = weaving::run(context, Inner{});
  Step::run(JoinPoint<C, typename Step::Role>(context, __builtin_addressof(result)).address());
  return result;
}

/// Runs after advice when a result that cannot be held has been returned.
template <class Step, class C> struct OnReturn {
  const C& context;
  int exceptions = std::uncaught_exceptions();

  ~OnReturn() noexcept(false) {
    if (std::uncaught_exceptions() > exceptions) return;
    Step::run(JoinPoint<C, typename Step::Role>(context).address());
  }
};

template <class C> inline std::remove_cv_t<typename C::Result> run(const C& context, Chain<>) {
  return context.proceed();
}

template <class C, class Step, class... Others>
inline std::remove_cv_t<typename C::Result> run(const C& context, Chain<Step, Others...>) {
  using Result = typename C::Result;
  using Inner = Chain<Others...>;
  if constexpr (std::is_base_of_v<Before, Step>) {
    Step::run(JoinPoint<C, typename Step::Role>(context).address());
    return weaving::run(context, Inner{});
  } else if constexpr (std::is_base_of_v<Around, Step>) {
    RoomFor<Result> slot;
    Step::run(JoinPoint<C, Inner>(context, nullptr, &slot).address());
    if constexpr (!std::is_void_v<Result>) {
      slot.template settle<typename C::Site>();
      return slot.take();
    }
  } else if constexpr (!std::is_base_of_v<After, Step>) {
    const Flow<typename Step::Counted> flow(Step::run(JoinPoint<C, Before>(context).address()));
    return weaving::run(context, Inner{});
  } else if constexpr (std::is_void_v<Result>) {
    weaving::run(context, Inner{});
    Step::run(JoinPoint<C, typename Step::Role>(context).address());
  } else if constexpr (std::is_reference_v<Result>) {
    Stored<Result> result = weaving::address_of(weaving::run(context, Inner{}));
    Step::run(JoinPoint<C, typename Step::Role>(context, &result).address());
    return static_cast<Result>(*result);
  } else if constexpr (std::is_move_constructible_v<Stored<Result>>) {
    return weaving::hold_for_after<Step, Inner>(context);
  } else if constexpr (std::is_base_of_v<AfterResult, Step> && can_be_held<Result>) {
    Stored<Result> result = weaving::run(context, Inner{});
    Step::run(JoinPoint<C, After>(context, __builtin_addressof(result)).address());
    return std::as_const(result);
  } else {
    const OnReturn<Step, C> on_return{context};
    return weaving::run(context, Inner{});
  }
}

/// The object as a T, which it is known to be. Advice may write to an object that is const only
/// at the join point.
template <class T, class Object> T* view_as(Object* object) {
  auto* writable = const_cast<std::remove_cv_t<Object>*>(object);
  if constexpr (std::is_void_v<T> || std::is_base_of_v<T, Object>) {
    return (T*)writable; // Only this cast reaches a private base.
  } else {
    return dynamic_cast<T*>(writable);
  }
}

} // namespace hpcweave::weaving
