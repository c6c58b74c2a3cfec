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
  static constexpr bool carries = true;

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

/// What is carried of a reference.
template <class T> struct Referring {
  explicit Referring(T& object) : referent(object) {}
  T& referent;
};

template <class Holder> using HeldBy = typename Holder::Held;

/// Stands for a variable of such advice, and ends it where the advice as a whole would. It has
/// `size` of the carried bytes, which hold a pointer to the heap if they are too few.
template <class Point, class T, std::size_t offset, std::size_t size> class Local {
  static constexpr bool is_on_heap = Point::carries && (sizeof(T) > size || alignof(T) > 16);
  static constexpr auto alignment = static_cast<std::align_val_t>(alignof(T));

public:
  using Held = T;

  explicit Local(Point* point) : point_(point), is_alive_(!point->is_running()) {
    if constexpr (is_on_heap)
      if (!is_alive_) ::new (point_->carried + offset) void*(::operator new(sizeof(T), alignment));
  }
  Local(const Local&) = delete;
  ~Local() noexcept(std::is_nothrow_destructible_v<T>) {
    if constexpr (Point::carries)
      if (point_->is_suspended) return;
    if constexpr (!std::is_array_v<T>)
      if (is_alive_) get().~T();
    if constexpr (is_on_heap) ::operator delete(room(), alignment);
  }

  void* room() {
    if constexpr (is_on_heap) {
      return *__builtin_launder(reinterpret_cast<void**>(point_->carried + offset));
    } else if constexpr (Point::carries) {
      return point_->carried + offset;
    } else {
      return own_;
    }
  }
  void adopt(const volatile void*) { is_alive_ = true; }
  T& get() { return *__builtin_launder(static_cast<T*>(room())); }

private:
  Point* point_;
  bool is_alive_;
  alignas(T) char own_[Point::carries ? 1 : sizeof(T)];
};

} // namespace hpcweave::weaving
