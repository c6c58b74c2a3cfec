/// The join points `get`, `set` and `ref`. An Access stands in the variable's place, and is read
/// with `get()`, named with `refer()`, or assigned to.
#pragma once

#include <hpcweave/weaving/execution.hpp>

namespace hpcweave::weaving {

template <class Variable, class Base> struct AccessContext : Base {
  using Entity = Variable;
  Variable* entity;
};

/// `Read` is the site of the `get` or of the `ref`.
template <class Read, class Write, class That, class Target, class T> struct Access {
  using Value = std::remove_cv_t<T>;

  That* that;
  Target* target;
  T& variable;

  template <class Index> constexpr auto operator[](Index index) const {
    return Access<Read, Write, That, Target, std::remove_extent_t<T>>{that, target,
                                                                      variable[index]};
  }

  constexpr auto get() const {
    return advise<Read>([this]() -> Value { return variable; });
  }
  constexpr T& refer() const {
    return advise<Read>([this]() -> T& { return variable; });
  }
  constexpr T& operator=(std::decay_t<T> value) const {
    advise<Write>([&] { variable = value; }, value);
    return variable;
  }

#define HPCWEAVE_UPDATE(operation)                                                                 \
  template <class Operand> constexpr T& operator operation(Operand operand) const {                \
    Value value = get();                                                                           \
    value operation operand;                                                                       \
    return *this = value;                                                                          \
  }
  HPCWEAVE_UPDATE(+=)
  HPCWEAVE_UPDATE(-=)
  HPCWEAVE_UPDATE(*=)
  HPCWEAVE_UPDATE(/=)
  HPCWEAVE_UPDATE(%=)
  HPCWEAVE_UPDATE(&=)
  HPCWEAVE_UPDATE(|=)
  HPCWEAVE_UPDATE(^=)
  HPCWEAVE_UPDATE(<<=)
  HPCWEAVE_UPDATE(>>=)
#undef HPCWEAVE_UPDATE

  constexpr T& operator++() const { return *this += 1; }
  constexpr T& operator--() const { return *this -= 1; }
  constexpr auto operator++(int) const { return add_after_reading(1); }
  constexpr auto operator--(int) const { return add_after_reading(-1); }

  constexpr auto add_after_reading(int step) const {
    const Value old = get();
    *this = static_cast<Value>(old + step);
    return old;
  }

  template <class Site, class Body, class... Arguments>
  constexpr decltype(auto) advise(Body body, Arguments&... arguments) const {
    if constexpr (is_advised<Site>) {
      if (!__builtin_is_constant_evaluated()) {
        using Here = AccessContext<T, Context<Site, That, Target, Body, Arguments...>>;
        return weaving::run(Here{{that, target, body, {weaving::untyped_address(arguments)...}},
                                 __builtin_addressof(variable)},
                            typename Site::Advice{});
      }
    }
    return body();
  }
};

template <class Read, class Write, class That, class T>
constexpr auto access(That* that, T& variable) {
  return Access<Read, Write, That, void, T>{that, nullptr, variable};
}

/// `member` is a lambda that names it where the program does, and so with the same rights.
template <class Read, class Write, class That, class Object, class Member>
constexpr auto access(That* that, Object&& object, Member member) {
  auto& variable = member(Read{}, Write{}, object);
  return Access<Read, Write, That, std::remove_reference_t<Object>,
                std::remove_reference_t<decltype(variable)>>{that, __builtin_addressof(object),
                                                             variable};
}

} // namespace hpcweave::weaving
