/// Around advice that runs in two halves, of which the first leaves something for the second: its
/// local variables, and whether it ran at all. They lie in the frame of the advised function.
#pragma once

#include <hpcweave/weaving/join_point.hpp>

namespace hpcweave::weaving {

/// The bases of such steps.
struct Suspending : FirstHalf {};
template <class Second_> struct Suspended : Suspending {
  using Second = Second_;
};
struct Resuming : SecondHalf {};
template <std::size_t size_> struct Resumed : Resuming {
  static constexpr std::size_t size = size_;
};

/// The JoinPoint of either half.
template <class C, class Role> struct Half : JoinPoint<C, Role> {
  /// Whether the first half has reached its `proceed()`, and the second is still to come.
  bool& is_suspended;
  char* carried;

  Half* address() { return this; }
  void proceed() const { is_suspended = Half::runs_first_half; }
};

/// What is carried to the step `Second`.
template <class Second, class C> class Carried {
public:
  explicit Carried(const C& context) : context_(context) {}
  Carried(const Carried&) = delete;
  ~Carried() {
    if (is_suspended) Second::run(half<Unwinding>(nullptr).address());
  }

  template <class Role> Half<C, Role> half(Stored<typename C::Result>* result) {
    is_suspended = false;
    return {JoinPoint<C, Role>(context_, result), is_suspended, bytes_};
  }

  bool is_suspended = false;

private:
  const C& context_;
  alignas(16) char bytes_[Second::size + 1];
};

/// Stands for a variable of such advice, and ends it where the advice as a whole would.
template <class Point, class T, std::size_t offset> class Local {
  static constexpr bool is_whole = Point::runs_first_half && Point::runs_second_half;

public:
  explicit Local(Point* point) : point_(point) {}
  Local(const Local&) = delete;
  ~Local() noexcept(std::is_nothrow_destructible_v<T>) {
    if constexpr (!is_whole)
      if (point_->is_suspended) return;
    if (is_alive_) get().~T();
  }

  void* room() {
    if constexpr (is_whole) {
      return own_;
    } else {
      return point_->carried + offset;
    }
  }
  void adopt(T*) { is_alive_ = true; }
  T& get() { return *__builtin_launder(static_cast<T*>(room())); }

private:
  Point* point_;
  bool is_alive_ = !Point::runs_first_half;
  alignas(T) char own_[is_whole ? sizeof(T) : 1];
};

} // namespace hpcweave::weaving
