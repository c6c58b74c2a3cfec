/// Call join points. `f(x, y)` is woven as
///
///     call<Site>(none(), [](auto, auto&... a) -> decltype(auto) { return f(a.get()...); })(x, y)
///
/// so the callee is looked up, and the arguments are converted, where the call was. An operand
/// that is evaluated before the others, such as the object of a member call, follows the lambda.
#pragma once

#include <hpcweave/weaving/stages.hpp>

namespace hpcweave::weaving {

/// An operand for a parameter of type `Parameter`.
template <class Parameter, class Held = Parameter> struct Argument {
  using Type = Parameter;
  Held held;
  constexpr Parameter&& get() { return static_cast<Parameter&&>(held); }
};

/// An operand that outlives the call, because advice looks at it afterwards or calls again.
template <class Parameter> struct KeptArgument {
  using Type = Parameter;
  Parameter held;
  constexpr Parameter get() { return held; }
};

/// An operand that cannot be moved, so that `held()` makes it straight in the parameter.
template <class Make> struct DeferredArgument {
  using Type = void;
  Make held;
  constexpr decltype(auto) get() { return held(); }
};

/// The object of a conversion function, which `get` calls.
template <class Object, class To> struct ConvertingArgument {
  using Type = Object&&;
  Object&& held;
  constexpr To get() { return static_cast<Object&&>(held).operator To(); }
};

/// What stands in its place in an instantiation that converts nothing.
template <class Object> struct UnconvertedArgument {
  using Type = Object&&;
  Object&& held;
  constexpr Object get() { return static_cast<Object&&>(held); }
};

// Ways to pass an operand, each a function object that makes its Argument.

struct Forwarded {
  template <class T> constexpr auto operator()(T&& operand) const {
    return Argument<T&&>{static_cast<T&&>(operand)};
  }
};

struct ByConstReference {
  template <class T> constexpr auto operator()(const T& operand) const {
    return Argument<const T&>{operand};
  }
};

/// Binds no reference, so it takes bit-fields and constants that have no definition.
struct ByValue {
  template <class T> constexpr auto operator()(T operand) const { return Argument<T>{operand}; }
};

struct ByObject {
  template <class T> constexpr auto operator()(T&& operand) const {
    using Object = Bare<T>;
    if constexpr (std::is_same_v<T, Object> && !std::is_trivially_move_constructible_v<Object>) {
      return Argument<Object, Object&&>{static_cast<T&&>(operand)};
    } else {
      return Argument<Object>{Object(static_cast<T&&>(operand))};
    }
  }
};

/// Converts to the parameter's type, with any temporary in the caller's full-expression.
template <class Parameter> struct As {
  constexpr auto operator()(Parameter operand) const {
    return Argument<Parameter>{static_cast<Parameter&&>(operand)};
  }
};

struct KeptObject {
  template <class T> constexpr auto operator()(T operand) const {
    return KeptArgument<T>{static_cast<T&&>(operand)};
  }
};

template <class Parameter> struct KeptAs {
  constexpr auto operator()(Parameter operand) const {
    return KeptArgument<Parameter>{static_cast<Parameter&&>(operand)};
  }
};

template <class To> struct Converting {
  template <class T> constexpr auto operator()(T&& operand) const {
    return ConvertingArgument<T, To>{static_cast<T&&>(operand)};
  }
};

struct Unconverted {
  template <class T> constexpr auto operator()(T&& operand) const {
    return UnconvertedArgument<T>{static_cast<T&&>(operand)};
  }
};

template <class Make> constexpr auto defer(Make make) { return DeferredArgument<Make>{make}; }

/// One step of `->`. A pointer is its own result.
template <class T> constexpr decltype(auto) arrow(T&& operand) {
  if constexpr (std::is_pointer_v<std::decay_t<T>>) {
    return std::decay_t<T>(operand);
  } else {
    return static_cast<T&&>(operand).operator->();
  }
}

template <class T> constexpr bool is_argument = false;
template <class P, class Held> inline constexpr bool is_argument<Argument<P, Held>> = true;
template <class P> inline constexpr bool is_argument<KeptArgument<P>> = true;
template <class Make> inline constexpr bool is_argument<DeferredArgument<Make>> = true;

template <class T, class To> inline constexpr bool is_argument<ConvertingArgument<T, To>> = true;
template <class T> inline constexpr bool is_argument<UnconvertedArgument<T>> = true;

template <class T> constexpr decltype(auto) to_argument(T&& operand) {
  if constexpr (is_argument<T>) {
    return static_cast<T&&>(operand);
  } else {
    return Argument<T&&>{static_cast<T&&>(operand)};
  }
}

template <class Site, class That, class Target, class Body, class... Arguments>
auto context_with(That* that, Target* target, Body& body, Arguments&... arguments) {
  return Context<Site, That, Target, Body, typename Arguments::Type...>{
      that, target, body, {weaving::untyped_address(arguments.held)...}};
}

template <class Site, class That, class Body, class Object, class... Arguments>
auto context_of_member(That* that, Body& body, Object& object, Arguments&... arguments) {
  return weaving::context_with<Site>(that, __builtin_addressof(object.held), body, arguments...);
}

/// `callee` is given the site so that its mangled name differs from that of every other lambda,
/// whichever calls another unit has woven.
template <class Site, class That, class Callee, class... Operands>
HPCWEAVE_PLUMBING constexpr decltype(auto) invoke([[maybe_unused]] That* that, Callee callee,
                                                  Operands&&... operands) {
  if constexpr (is_advised<Site> && Site::is_blind) {
    // Such advice needs no context of this site's own. It runs from here, which saves a frame, and
    // in temporaries, since a constexpr function could not name them.
    using Entered = Entering<Site, void*, void>;
    if (!__builtin_is_constant_evaluated()) {
      if constexpr (std::is_same_v<typename Site::Afters, Chain<>>) {
        return void(Entered()), callee(Site{}, operands...);
      } else {
        return void(Leaving<Entered>(*weaving::address_of(Entered()))), callee(Site{}, operands...);
      }
    }
  } else if constexpr (is_advised<Site> && !Site::is_staged) {
    if (!__builtin_is_constant_evaluated()) {
      auto body = [&]() HPCWEAVE_PLUMBING -> decltype(auto) { return callee(Site{}, operands...); };
      using Result = decltype(body());
      using Steps = typename Site::Advice;
      if constexpr (Site::has_target) {
        return static_cast<Result>(
            weaving::run(weaving::context_of_member<Site>(that, body, operands...), Steps{}));
      } else {
        return static_cast<Result>(
            weaving::run(weaving::context_with<Site>(that, none(), body, operands...), Steps{}));
      }
    }
  }
  return callee(Site{}, operands...);
}

/// The body of the operators below. A function in its place would be a frame more.
#define HPCWEAVE_INVOKE(...)                                                                       \
  if constexpr (Site::is_staged) {                                                                 \
    using Result = decltype(weaving::invoke<Site>(that, callee, __VA_ARGS__));                     \
    if (!__builtin_is_constant_evaluated())                                                        \
      return static_cast<Result>(Stage<Site, That, Callee>{that, callee}(Site{}, __VA_ARGS__));    \
  }                                                                                                \
  return weaving::invoke<Site>(that, callee, __VA_ARGS__)

template <class Site, class That, class Callee, class... First> struct Call {
  That* that;
  Callee callee;

  template <class... Operands>
  HPCWEAVE_PLUMBING constexpr decltype(auto) operator()(Operands&&... operands) const {
    HPCWEAVE_INVOKE(weaving::to_argument(static_cast<Operands&&>(operands))...);
  }
};

template <class Site, class That, class Callee, class First>
struct Call<Site, That, Callee, First> {
  That* that;
  Callee callee;
  First&& first;

  template <class... Operands>
  HPCWEAVE_PLUMBING constexpr decltype(auto) operator()(Operands&&... operands) const {
    HPCWEAVE_INVOKE(weaving::to_argument(static_cast<First&&>(first)),
                    weaving::to_argument(static_cast<Operands&&>(operands))...);
  }

  /// The same call, for assignments, which evaluate their right side first.
  template <class Right> HPCWEAVE_PLUMBING constexpr decltype(auto) operator=(Right&& right) const {
    HPCWEAVE_INVOKE(weaving::to_argument(static_cast<First&&>(first)),
                    weaving::to_argument(static_cast<Right&&>(right)));
  }
};

#undef HPCWEAVE_INVOKE

template <class Site, class That, class Callee, class... First>
constexpr auto call(That* that, Callee callee, First&&... first) {
  return Call<Site, That, Callee, First...>{that, callee, static_cast<First&&>(first)...};
}

} // namespace hpcweave::weaving
