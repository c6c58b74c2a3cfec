/// Advice on constructors and destructors that have no body in the source.
///
/// Their class gets an empty last member, whose own constructors run after the other members'
/// and whose destructor runs before theirs: just where a body would.
#pragma once

#include <hpcweave/weaving/execution.hpp>

#if __cpp_impl_three_way_comparison
#include <compare>
#endif

namespace hpcweave::weaving {

/// A base for added members, which the defaulted comparisons of their owner compare too.
template <class Member> struct Unobtrusive {
#if __cpp_impl_three_way_comparison
  friend constexpr bool operator==(const Member&, const Member&) { return true; }
  template <class Self>
    requires std::is_same_v<Self, Member>
  friend constexpr auto operator<=>(const Self&, const Member&) {
    return 0 <=> 0;
  }
#endif
};

template <class Owner> Owner* owner_of_lifetime(const void* member) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
  auto* bytes = static_cast<char*>(const_cast<void*>(member));
  return reinterpret_cast<Owner*>(bytes - __builtin_offsetof(Owner, weave_lifetime));
#pragma GCC diagnostic pop
}

/// Its destructor is trivial unless it is advised.
template <class Owner, class Destroy, bool = is_advised<Destroy>> struct Ending {};
template <class Owner, class Destroy> struct Ending<Owner, Destroy, true> {
  HPCWEAVE_CONSTEXPR_DESTRUCTOR ~Ending() {
#if __cpp_constexpr >= 201907L
    if (__builtin_is_constant_evaluated()) return;
#endif
    weaving::execute<Destroy>(owner_of_lifetime<Owner>(this), [] {});
  }
};

template <class Owner, class Default, class Copy, class Move, class Destroy>
struct Lifetime : Ending<Owner, Destroy>,
                  Unobtrusive<Lifetime<Owner, Default, Copy, Move, Destroy>> {
  /// For constructors that have a body, which is woven like any other.
  constexpr Lifetime() noexcept {}

  constexpr explicit Lifetime(Owner* owner) noexcept {
    weaving::execute<Default>(owner, [] {});
  }

  constexpr Lifetime(const Lifetime& other) noexcept
      : Ending<Owner, Destroy>(), Unobtrusive<Lifetime>() {
    if (!__builtin_is_constant_evaluated())
      weaving::execute<Copy, const Owner&>(owner(), [] {}, *other.owner());
  }

  constexpr Lifetime(Lifetime&& other) noexcept {
    if (!__builtin_is_constant_evaluated())
      weaving::execute<Move, Owner&&>(owner(), [] {}, *other.owner());
  }

  Lifetime& operator=(const Lifetime&) = default;

private:
  Owner* owner() const { return owner_of_lifetime<Owner>(this); }
};

} // namespace hpcweave::weaving
