/// `tjp->digest()`: a hash of the values that a join point is given, without addresses or padding.
///
/// C++ cannot look into a closure or a class, so the weaver writes Layouts for them. The two sides
/// agree on a type by its `describe`. A closure or a local class has no name that would serve, so
/// the weaver marks the place where it is written.
#pragma once

#include <hpcweave/weaving/arrays.hpp>
#include <hpcweave/weaving/detach.hpp>
#include <hpcweave/weaving/instantiation.hpp>

#include <cstring>
#include <utility>

namespace hpcweave::weaving {

/// The weaver defines it. Whichever unit's copy of a template the linker keeps, that unit has the
/// layouts of the template's arguments.
static const Layouts& own_layouts();

template <class Type> Key key_of() {
  Description description;
  weaving::describe<with_marks>(description, TypeList<Type>{});
  return description.hash;
}

template <class Type> bool list_type() {
  if constexpr (requires { sizeof(Type); }) {
    const std::type_info* type = nullptr;
#if __cpp_rtti
    if constexpr (!std::is_abstract_v<Type>) type = &typeid(Type);
#endif
    weaving::list_type(own_layouts(), type, key_of<Type>, sizeof(Type));
  }
  return true;
}

/// A place in the source, in the instantiation that has these template arguments.
template <Key place, class... Arguments> struct Mark {
  static void describe(Description& out) {
    out.write_number(place);
    out.write('<');
    weaving::describe_all<with_marks>(out, TypeList<Arguments...>{});
    out.write('>');
  }

  /// Naming it marks `Type`.
  template <class Type>
  static inline const bool on = (mark_of<Type> = describe, weaving::list_type<Type>());

  /// `true ? lambda : Mark{}` marks a closure type, and neither copies nor moves the closure.
  template <class Closure, std::enable_if_t<std::is_class_v<Closure>, int> = 0>
  constexpr operator Closure() const {
    static_cast<void>(&on<Closure>);
    __builtin_unreachable();
  }
};

/// Compilers lay out implicit captures in the order in which they meet them. So a lambda starts by
/// naming its captures in calls of this, which it never makes.
template <class... Types> constexpr void pin(const Types&...) {}

/// For variables that the end of the unit cannot name. Instantiating it lists one.
template <unsigned global, auto* variable> struct Hidden {
  static inline const bool is_listed = weaving::list_global(
      own_layouts(), global, []() -> const volatile void* { return variable; });
};

/// `void* context = erased(&parameters)`.
template <class Pointer> constexpr Pointer erased(Pointer pointer) {
  if constexpr (std::is_pointer_v<Pointer>)
    if (!__builtin_is_constant_evaluated())
      weaving::list_erased(own_layouts(), key_of<Pointer>, pointer);
  return pointer;
}

template <class Value> std::uint64_t digest_value(const Value& value) {
  if constexpr (std::is_function_v<Value>) {
    return weaving::digest_value(&value);
  } else if constexpr ((std::is_arithmetic_v<Value> || std::is_enum_v<Value>) &&
                       sizeof value <= 8) {
    const std::remove_cv_t<Value> plain = value;
    std::uint64_t bits = 0;
    std::memcpy(&bits, &plain, sizeof plain);
    return bits;
  } else {
    static const Reader* const reader =
        weaving::find_reader(own_layouts(), key_of<std::remove_cv_t<Value>>(), sizeof value);
    return weaving::digest_object(reader, __builtin_addressof(value));
  }
}

template <class Context, int... index>
std::uint64_t digest_arguments(const Context& context, std::integer_sequence<int, index...>) {
  std::uint64_t digest = 0;
  ((digest =
        mix(digest, weaving::digest_value(
                        *reinterpret_cast<
                            std::remove_reference_t<typename Context::template Parameter<index>>*>(
                            context.arguments[index])))),
   ...);
  return digest;
}

/// The addresses of the variables that the body of the loop at `Place` takes from outside.
template <class Place, std::size_t count> struct Inputs {
  const volatile void* addresses[count + 1];

  std::uint64_t digest() const {
    static const Reader* const reader = [] {
      Description description;
      Place::describe(description);
      return weaving::find_reader(own_layouts(), description.hash, sizeof addresses);
    }();
    return weaving::digest_object(reader, addresses);
  }
};

template <class Context> std::uint64_t digest_context(const Context& context) {
  if constexpr (requires { context.inputs.digest(); })
    return context.inputs.digest();
  else
    return weaving::digest_arguments(context, std::make_integer_sequence<int, Context::arity>());
}

template <class Context> Referents detach_context(const Context& context) {
  using Closure = std::remove_cvref_t<typename Context::template Parameter<0>>;
  static const Key key = key_of<Closure>();
  return weaving::detach(own_layouts(), key, context.arguments[0], sizeof(Closure));
}

} // namespace hpcweave::weaving
