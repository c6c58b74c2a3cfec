/// Support for mpi.ah: every rank runs the serial code, so all must see the same values there, and
/// its effects must happen once. In a kernel or on another thread these calls involve no other
/// rank.
#pragma once

#include <functional>
#include <system_error>
#include <type_traits>

namespace hpcweave::mpi {

/// Runs `effect` on rank 0, once all ranks have come this far. All get its errno or its exception.
void on_lead(const std::function<void()>& effect);

/// Replaces the bytes with those of rank 0. `what` is a literal that names them.
void share(const char* what, void* bytes, std::size_t size);
void share(const char* what, std::error_code& code);
template <class T> void share(const char* what, T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  share(what, &value, sizeof value);
}

/// Shares what a call may have written through `argument`: an error_code, or a time or a `stat`.
template <class T> void share_written(const char* what, T& argument) {
  if constexpr (std::is_same_v<T, std::error_code>) {
    share(what, argument);
  } else if constexpr (std::is_pointer_v<T> && !std::is_convertible_v<T, const char*>) {
    if constexpr (requires { *argument = *argument; })
      if (argument) share(what, *argument);
  }
}

/// Gives every rank the outcome that a call had on rank 0.
template <class JoinPoint> void share_outcome(JoinPoint* call) {
  if constexpr (!std::is_void_v<typename JoinPoint::Result>)
    share(call->signature(), *call->result());
  [&]<int... I>(std::integer_sequence<int, I...>) {
    (share_written(call->signature(), *call->template arg<I>()), ...);
  }(std::make_integer_sequence<int, JoinPoint::ARGS>());
}

/// Takes the place of `read` on standard input.
long read_input(void* bytes, std::size_t size);
/// Points std::cin at the shared input again, after the standard library has reset it.
void reconnect_cin();

/// What this rank does in place of `open(path, flags)`, given that call as `open_path`. Only rank 0
/// writes the file; the others get one that nobody else sees, with `flags` changed to suit.
int open_descriptor(const char* path, int& flags, const std::function<int(const char*)>& open_path);

} // namespace hpcweave::mpi
