/// A tuple for the arguments of kernels. Each kernel has tuple types of its own, and std::tuple's
/// many constructors make those slow to compile.
///
///   Bundle<int, double&> bundle{{1}, {x}};
///   item<1>(bundle) = item<0>(bundle);
#pragma once

#include <cstddef>
#include <utility>

namespace hpcweave::detail {

template <std::size_t I, class Value> struct Item {
  Value value;
};

template <class Numbers, class... Values> struct Items;
template <std::size_t... I, class... Values>
struct Items<std::index_sequence<I...>, Values...> : Item<I, Values>... {};

template <class... Values> using Bundle = Items<std::index_sequence_for<Values...>, Values...>;

template <std::size_t I, class Value> Value& item(Item<I, Value>& bundle) { return bundle.value; }
template <std::size_t I, class Value> const Value& item(const Item<I, Value>& bundle) {
  return bundle.value;
}

} // namespace hpcweave::detail
