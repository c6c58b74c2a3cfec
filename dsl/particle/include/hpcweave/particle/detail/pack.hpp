/// Values of several particles, turned so that each component fills a vector register.
#pragma once

#include <hpcweave/dsl/vectorise.hpp>
#include <hpcweave/particle/detail/neighbour_list.hpp>
#include <hpcweave/vec.hpp>

#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

namespace hpcweave::particle::detail {

template <class T> struct Pack {
  // For SSE2, GCC would compute the first and last lanes one by one to align those between.
  alignas(16) alignas(T) T values[lanes];

  T get(int lane) const { return values[lane]; }
  void set(int lane, T value) { values[lane] = value; }

  /// Lane k becomes `value(k)`. Building the vector in a register avoids both a gather
  /// instruction and a wide load of narrow stores, each of which costs more than a pair.
  template <class F> void fill(F value) {
    [&]<int... lane>(std::integer_sequence<int, lane...>) {
      if constexpr (std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)) {
        using Vector [[gnu::vector_size(sizeof values)]] = T;
        const Vector vector{value(lane)...};
        std::memcpy(values, &vector, sizeof values);
      } else {
        (set(lane, value(lane)), ...);
      }
    }(std::make_integer_sequence<int, lanes>());
  }
};

template <class T> T* room_in(std::vector<T>& values, std::size_t count) {
  if (values.size() < count) values.resize(2 * count);
  return values.data();
}

// Before a loop over the lanes. Clang would unroll so short a loop before it came to vectorising
// it.
#ifdef __clang__
#define HPCWEAVE_OVER_LANES                                                                        \
  HPCWEAVE_CLANG_VECTORISE _Pragma("clang loop vectorize_width(lanes) unroll(disable)")
#else
#define HPCWEAVE_OVER_LANES _Pragma("omp simd")
#endif

/// A loop that vectorises.
template <class F> void for_each_lane(F visit) {
  HPCWEAVE_OVER_LANES
  for (int lane = 0; lane < lanes; ++lane) visit(lane);
}

template <int D> struct Pack<Vec<D>> {
  Pack<double> along[D];

  Vec<D> get(int lane) const {
    return Vec<D>::from([&](int axis) { return along[axis].get(lane); });
  }
  void set(int lane, const Vec<D>& value) {
    each_axis([&](int axis) { along[axis].set(lane, value[axis]); });
  }
  template <class F> void fill(F value) {
    each_axis([&](int axis) { along[axis].fill([&](int lane) { return value(lane)[axis]; }); });
  }

private:
  template <class F> static void each_axis(F f) {
    [&]<int... axis>(std::integer_sequence<int, axis...>) {
      (f(axis), ...);
    }(std::make_integer_sequence<int, D>());
  }
};

} // namespace hpcweave::particle::detail
