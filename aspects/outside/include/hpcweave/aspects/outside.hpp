/// Support for outside.ah: readings that every rank, and every replay of a run, get alike. In a
/// kernel, or on another thread than the main one, they are taken as usual.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>

namespace hpcweave::outside {

using Place = std::span<std::byte>;

/// Fills `places` with what `read` leaves there on the lead rank, in the run that first gets here.
void share(const char* name, std::initializer_list<Place> places,
           const std::function<void()>& read);

/// Raises the floating-point flags that other ranks' blocks have raised, or an earlier run's.
void share_flags();
/// Before `_exit` or its like, which run no handler that could end MPI.
void before_hasty_exit(int status);

/// Takes the place of `mmap`. Ranks that do not hold the file map a copy of it.
void* map(void* address, std::size_t size, int protection, int flags, int descriptor, long offset);

template <class T> Place place_of(T& value) { return std::as_writable_bytes(std::span(&value, 1)); }

/// What a call may write through `argument`, such as a time.
template <class T> Place written_through(T& argument) {
  if constexpr (std::is_pointer_v<T> && requires { *argument = *argument; })
    if (argument != nullptr) return place_of(*argument);
  return {};
}

/// Around a call that reads a clock or the like into its result, or through its arguments.
template <class JoinPoint> void share_reading(JoinPoint* call) {
  typename JoinPoint::Result result{};
  [&]<int... I>(std::integer_sequence<int, I...>) {
    share(call->signature(), {place_of(result), written_through(*call->template arg<I>())...}, [&] {
      call->proceed();
      result = *call->result();
    });
  }(std::make_integer_sequence<int, JoinPoint::ARGS>());
  *call->result() = result;
}

/// Around a call that fills the buffer which its first two arguments give.
template <class JoinPoint> void share_buffer(JoinPoint* call) {
  const Place buffer(reinterpret_cast<std::byte*>(*call->template arg<0>()),
                     *call->template arg<1>());
  if constexpr (std::is_void_v<typename JoinPoint::Result>) {
    share(call->signature(), {buffer}, [&] { call->proceed(); });
  } else {
    typename JoinPoint::Result result{};
    share(call->signature(), {place_of(result), buffer}, [&] {
      call->proceed();
      result = *call->result();
    });
    *call->result() = result;
  }
}

} // namespace hpcweave::outside
