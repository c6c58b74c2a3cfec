/// The JoinPoint that advice sees, and how a chain of advice runs around the original code.
///
/// The weaver declares a *site* for each join point: its name, its place and its `Advice`, a Chain
/// of steps from the outermost in. A *context* holds what one run of a site has to show.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <type_traits>
#include <utility>

/// The kinds of join point, under AspectC++'s names.
namespace AC {
enum JPType { CALL, EXECUTION, CONSTRUCTION, DESTRUCTION, LOOP };
} // namespace AC

namespace hpcweave::weaving {

template <class... Steps> struct Chain {};

/// A step derives from one of these, and has a static `run(tjp)`.
struct Before {};
struct After {};
struct Around {};
/// The step that `cflow` adds. Its `run` says whether the join point counts.
template <class Tag> struct Enters {};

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
template <class First, class... Rest> struct Nth<0, First, Rest...> : std::type_identity<First> {};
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

template <class R, class Make> Stored<R> store(const Make& make) {
  if constexpr (std::is_reference_v<R>) {
    R referent = make();
    return __builtin_addressof(referent);
  } else {
    return make();
  }
}

/// Room for a result that may be made any number of times, or never.
template <class R> class Slot {
public:
  Slot() {}
  Slot(const Slot&) = delete;
  ~Slot() { clear(); }

  explicit operator bool() const { return state_ != State::empty; }

  template <class Make> void fill(const Make& make) {
    clear();
    ::new (weaving::untyped_address(value_)) Value(weaving::store<R>(make));
    state_ = State::full;
  }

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

  bool can_take() {
    if constexpr (std::is_reference_v<R>) return *claim() != nullptr;
    if constexpr (std::is_default_constructible_v<Value>) claim();
    return state_ != State::empty;
  }

  std::remove_cv_t<R> take() {
    state_ = State::full;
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
  using Result = decltype(std::declval<Body&>()());
  template <int index> using Parameter = Pick<index, Parameters...>;
  static constexpr int arity = sizeof...(Parameters);

  That* that;
  Target* target;
  Body& body;
  void* arguments[arity + 1];

  Result proceed() const { return body(); }
};

template <class C> std::remove_cv_t<typename C::Result> run(const C& context, Chain<>);
template <class C, class Step, class... Inner>
std::remove_cv_t<typename C::Result> run(const C& context, Chain<Step, Inner...>);

/// `Inner` is the Chain that proceed() runs.
template <class C, class Inner> class JoinPoint {
  using Site = typename C::Site;
  using Returned = typename C::Result;
  using Room = Slot<std::conditional_t<std::is_void_v<Returned>, char, Returned>>;

public:
  using That = typename C::That;
  using Target = typename C::Target;
  using Result = Stored<Returned>;
  template <int index> struct Arg {
    using Type = typename C::template Parameter<index>;
    using ReferredType = std::remove_reference_t<Type>;
  };
  static constexpr int ARGS = C::arity;
  static constexpr int JPID = Site::id;
  static constexpr AC::JPType JPTYPE = Site::kind;

  explicit JoinPoint(const C& context, Result* result = nullptr, Room* slot = nullptr)
      : context_(context), result_(result), slot_(slot) {}

  static constexpr const char* signature() { return Site::signature; }
  static constexpr const char* filename() { return Site::file; }
  static constexpr int line() { return Site::line; }
  static constexpr int args() { return ARGS; }
  static constexpr int id() { return JPID; }
  static constexpr AC::JPType jptype() { return JPTYPE; }

  That* that() const { return context_.that; }
  Target* target() const { return context_.target; }
  auto* range() const { return context_.range; }

  void* arg(int index) const { return context_.arguments[index]; }
  template <int index> auto* arg() const {
    static_assert(index < ARGS, "the join point has fewer arguments");
    return reinterpret_cast<typename Arg<index>::ReferredType*>(context_.arguments[index]);
  }

  /// digest.hpp has the function, in the units whose advice asks for it.
  auto digest() const { return digest_context(context_); }

  Result* result() const {
    if constexpr (!std::is_void_v<Result>) {
      if (slot_) return slot_->claim();
    }
    return result_;
  }

  /// Writes nothing but the result, so without one any number of threads may call it at once.
  void proceed() const {
    if constexpr (std::is_void_v<Result>) {
      weaving::run(context_, Inner{});
    } else {
      slot_->fill([this]() -> decltype(auto) { return weaving::run(context_, Inner{}); });
    }
  }

  /// Runs the inner advice and the loop over another range of the same type.
  template <class Range> void proceed(Range&& other) const {
    C elsewhere = context_;
    if constexpr (std::is_convertible_v<decltype(__builtin_addressof(other)), decltype(range())>) {
      elsewhere.range = __builtin_addressof(other);
      weaving::run(elsewhere, Inner{});
    } else {
      std::remove_cvref_t<decltype(*range())> copy = other;
      proceed(copy);
    }
  }

private:
  const C& context_;
  Result* result_;
  Room* slot_;
};

template <class Step, class Inner, class C> decltype(auto) apply(Before*, const C& context) {
  JoinPoint<C, Inner> join_point(context);
  Step::run(&join_point);
  return weaving::run(context, Inner{});
}

template <class Step, class Inner, class C, class Tag>
decltype(auto) apply(Enters<Tag>*, const C& context) {
  JoinPoint<C, Inner> join_point(context);
  const Flow<Tag> flow(Step::run(&join_point));
  return weaving::run(context, Inner{});
}

/// A function of its own, so that compilers build `result` in the caller's object.
template <class Step, class Inner, class C>
Stored<typename C::Result> hold_for_after(const C& context) {
  auto result = weaving::store<typename C::Result>(
      [&]() -> decltype(auto) { return weaving::run(context, Inner{}); });
  JoinPoint<C, Inner> join_point(context, __builtin_addressof(result));
  Step::run(&join_point);
  return result;
}

/// Runs after advice when a result that cannot be held has been returned.
template <class Step, class Inner, class C> struct OnReturn {
  const C& context;
  int exceptions = std::uncaught_exceptions();

  ~OnReturn() noexcept(false) {
    if (std::uncaught_exceptions() > exceptions) return;
    JoinPoint<C, Inner> join_point(context);
    Step::run(&join_point);
  }
};

template <class Step, class Inner, class C> decltype(auto) apply(After*, const C& context) {
  using Result = typename C::Result;
  if constexpr (std::is_void_v<Result>) {
    weaving::run(context, Inner{});
    JoinPoint<C, Inner> join_point(context);
    Step::run(&join_point);
  } else if constexpr (std::is_reference_v<Result>) {
    return static_cast<Result>(*weaving::hold_for_after<Step, Inner>(context));
  } else if constexpr (std::is_move_constructible_v<Stored<Result>>) {
    return weaving::hold_for_after<Step, Inner>(context);
  } else {
    const OnReturn<Step, Inner, C> on_return{context};
    return weaving::run(context, Inner{});
  }
}

template <class Step, class Inner, class C> decltype(auto) apply(Around*, const C& context) {
  if constexpr (std::is_void_v<typename C::Result>) {
    JoinPoint<C, Inner> join_point(context);
    Step::run(&join_point);
  } else {
    Slot<typename C::Result> slot;
    JoinPoint<C, Inner> join_point(context, nullptr, &slot);
    Step::run(&join_point);
    if (!slot.can_take()) stop_without_result<typename C::Site>();
    return slot.take();
  }
}

template <class C> inline std::remove_cv_t<typename C::Result> run(const C& context, Chain<>) {
  return context.proceed();
}

template <class C, class Step, class... Inner>
inline std::remove_cv_t<typename C::Result> run(const C& context, Chain<Step, Inner...>) {
  return weaving::apply<Step, Chain<Inner...>>(static_cast<Step*>(nullptr), context);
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
