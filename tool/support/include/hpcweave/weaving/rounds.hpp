/// Around advice that proceeds under a condition, repeatedly or inside a `try`, at a body that
/// stays in its function. That body is woven as
///
///     for (RoundsOf<...> rounds{...}; rounds.next();) { body }
///
/// Each round calls the advice, which returns where it would proceed. The next round *seeks* that
/// pause, past all other statements of the advice, and goes on from there.
#pragma once

#include <hpcweave/weaving/in_place.hpp>

namespace hpcweave::weaving {

/// The base of such a step. Its variables take `size` bytes.
template <std::size_t size_> struct Pausing {
  static constexpr std::size_t size = size_;
};

/// Stands in for advice that does not apply. The advice's own pauses are numbered from 1.
struct Proceeding : Pausing<0> {
  template <class Point> static void run(Point* point) {
    if (!point->pauses(0)) point->proceed();
  }
};

/// The site of the steps that the advice in rounds encloses.
template <class Site> using Inside = typename Site::Inner;

/// The advice's JoinPoint, which lasts through all of its rounds.
template <class Site, class C> class Rounds : public JoinPoint<C, Chain<>> {
  using Step = typename Site::InRounds;
  using Room = RoomFor<typename C::Result>;
  static constexpr bool has_result = !std::is_void_v<typename C::Result>;
  static constexpr int nothing = -1;

public:
  static constexpr bool carries = true;

  Rounds(const C& context, Room* slot)
      : JoinPoint<C, Chain<>>(context, nullptr, slot), slot_(slot) {}
  Rounds(const Rounds&) = delete;
  /// If an exception passes, a last round only destroys the advice's variables.
  ~Rounds() {
    is_unwinding_ = std::exchange(is_suspended, false);
    if (is_unwinding_) Step::run(this);
  }

  /// Whether the advice has proceeded, and not ended.
  bool next() {
    Step::run(resumed());
    return has_paused();
  }

  /// The two ends of `next`, for a caller that runs the advice itself.
  Rounds* resumed() {
    is_suspended = false;
    return this;
  }
  bool has_paused() {
    if constexpr (has_result) {
      if (is_suspended)
        slot_->vacate();
      else
        slot_->template settle<Site>();
    }
    return is_suspended;
  }

  bool is_running() const { return sought_ == nothing; }
  bool seeks(int first, int end) const { return first <= sought_ && sought_ < end; }
  /// Whether the advice must return at this `proceed()`.
  bool pauses(int number) {
    is_suspended = is_running();
    sought_ = is_suspended ? number : nothing;
    return is_suspended || is_unwinding_;
  }

#if __cpp_exceptions
  /// The body has run by now, and what it has thrown comes out of here.
  void proceed() {
    require_result_to_be_held<typename C::Result>();
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
    if (std::exchange(is_foreign_, false)) throw;
  }

  /// For a handler around the body.
  void hold_exception() {
    if constexpr (has_result) slot_->vacate();
    thrown_ = std::current_exception();
    if (thrown_) return;
    // The cancellation of a thread cannot be held, and must go on.
    is_foreign_ = true;
    next();
    throw;
  }
#else
  void proceed() { require_result_to_be_held<typename C::Result>(); }
#endif

  bool is_suspended = false;
  alignas(16) char carried[Step::size + 1];

private:
  Room* slot_;
  int sought_ = nothing;
  bool is_unwinding_ = false;
  bool is_foreign_ = false;
  std::exception_ptr thrown_;
};

template <class Site, class Entered> using RoundsOf = Rounds<Site, typename Entered::Context>;

} // namespace hpcweave::weaving
