/// Asks the optimiser whether a user's function can throw, so that a step that cannot fail need not
/// be ready to be undone.
///
///   if (!may_throw<Next, Index, double>()) step.cannot_throw();
#pragma once

#include <type_traits>

namespace hpcweave {
namespace detail {

/// A value of which the optimiser knows nothing.
template <class Value> Value unknown(Value value) {
  const volatile Value hidden = value;
  return hidden;
}

/// For code that is compiled and never run.
template <class Value> std::remove_reference_t<Value>& unknown_object() {
  return *unknown<std::remove_reference_t<Value>*>(nullptr);
}

} // namespace detail

/// False only if no call of a `const Function` with arguments of these types can throw. Nothing is
/// called. Without optimisation, and for code in another unit, only `noexcept` tells.
template <class Function, class... Arguments> [[gnu::noinline, gnu::flatten]] bool may_throw() {
  using detail::unknown_object;
  if (std::is_nothrow_invocable_v<const Function&, Arguments...>) return false;
  bool threw = false;
  if (detail::unknown(false)) {
    try {
      unknown_object<const Function>()(static_cast<Arguments&&>(unknown_object<Arguments>())...);
    } catch (...) {
      threw = true;
    }
  }
  return !__builtin_constant_p(threw);
}

} // namespace hpcweave
