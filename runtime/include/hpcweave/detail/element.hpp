/// Turns what a user gives into an element of a field.
#pragma once

#include <cstdlib>
#include <type_traits>

namespace hpcweave::detail {

/// Whether `static_cast<T>` takes a `Value`, other than by setting just the first member of a
/// struct to it.
template <class Value, class T>
concept Makes = requires(Value value) { static_cast<T>(value); } &&
                (!std::is_aggregate_v<T> || std::is_convertible_v<Value, T>);

/// `value`, or `value(id)` if it is a function.
template <class T, class Value, class Id> T value_for(const Value& value, [[maybe_unused]] Id id) {
  if constexpr (requires {
                  { value(id) } -> Makes<T>;
                }) {
    return static_cast<T>(value(id));
  } else if constexpr (Makes<const Value&, T>) {
    return static_cast<T>(value);
  } else {
    static_assert(sizeof(Value) == 0, "fill takes a whole value, or a function from an Id to one; "
                                      "to use coordinates or other values, call for_each");
    std::abort();
  }
}

} // namespace hpcweave::detail
