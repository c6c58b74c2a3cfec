/// Advice on constructors and destructors that have no body in the source.
///
/// Their class gets an empty last member, whose own constructors run after the other members'
/// and whose destructor runs before theirs: just where a body would.
#pragma once

#include <hpcweave/weaving/execution.hpp>

#include <compare>

namespace hpcweave::weaving {

/// The site of a member that no advice applies to.
struct Unadvised {
  using Advice = Chain<>;
};

template <class Owner, class Default, class Copy, class Move, class Destroy> struct Lifetime {
  /// For constructors that have a body, which is woven like any other.
  constexpr Lifetime() noexcept {}

  constexpr explicit Lifetime(Owner* owner) noexcept {
    weaving::execute<Default>(owner, [] {});
  }

  constexpr Lifetime(const Lifetime& other) noexcept {
    if (!__builtin_is_constant_evaluated())
      weaving::execute<Copy, const Owner&>(owner(), [] {}, *other.owner());
  }

  constexpr Lifetime(Lifetime&& other) noexcept {
    if (!__builtin_is_constant_evaluated())
      weaving::execute<Move, Owner&&>(owner(), [] {}, *other.owner());
  }

  Lifetime& operator=(const Lifetime&) = default;

  ~Lifetime() = default;
  constexpr ~Lifetime()
    requires is_advised<Destroy>
  {
    if (!__builtin_is_constant_evaluated()) weaving::execute<Destroy>(owner(), [] {});
  }

  /// Defaulted comparisons of the owner compare this member too.
  friend constexpr bool operator==(const Lifetime&, const Lifetime&) { return true; }
  template <class Self>
    requires std::is_same_v<Self, Lifetime>
  friend constexpr auto operator<=>(const Self&, const Lifetime&) {
    return 0 <=> 0;
  }

private:
  Owner* owner() const {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
    auto* self = static_cast<char*>(weaving::untyped_address(*this));
    return reinterpret_cast<Owner*>(self - __builtin_offsetof(Owner, weave_lifetime));
#pragma GCC diagnostic pop
  }
};

} // namespace hpcweave::weaving
