/// Boundary conditions: what a field holds beyond a side of the grid, at any distance.
///
/// Beyond a corner, periodic axes wrap first; then the conditions of x, y and z are tried in turn,
/// and a mirror image that is still outside falls to the next. A side without a condition holds
/// nothing, and reading beyond it is an error.
#pragma once

#include <hpcweave/detail/element.hpp>
#include <hpcweave/dsl/components.hpp>
#include <hpcweave/dsl/launch.hpp>
#include <hpcweave/sgrid/detail/field_state.hpp>
#include <hpcweave/sgrid/detail/members.hpp>

#include <concepts>
#include <cstdlib>

namespace hpcweave::sgrid {

/// The low and high sides of x, y and z. They combine with `|`.
enum class Side { left = 1, right = 2, bottom = 4, top = 8, back = 16, front = 32, all = 63 };
constexpr Side operator|(Side a, Side b) { return Side(int(a) | int(b)); }

namespace detail {

/// The side that a condition is being put on.
struct Wall {
  const GridState* grid;
  Centring centring;
  int side;
};

/// What the user gave as a value, or what their function returned.
template <class T, class Value> T as_element(const Value& value) {
  constexpr bool fits = hpcweave::detail::Makes<const Value&, T>;
  static_assert(fits, "give a value of the field's type, or a function like [](Cell c) { return "
                      "c.x; }; that of a boundary may take the time as well");
  if constexpr (fits)
    return static_cast<T>(value);
  else
    std::abort();
}

/// Whether making a `T` of a `From` runs none of the user's code, which might read a variable.
template <class From, class T>
inline constexpr bool converts_plainly =
    std::is_same_v<std::remove_cvref_t<From>, T> ||
    std::conjunction_v<std::is_arithmetic<std::remove_cvref_t<From>>, std::is_arithmetic<T>>;

/// Likewise for a constant, or for what a function of a Cell and perhaps the time returns.
template <class Value, class T> constexpr bool yields_plainly() {
  if constexpr (std::invocable<Value, Cell, double>)
    return converts_plainly<std::invoke_result_t<Value, Cell, double>, T>;
  else if constexpr (std::invocable<Value, Cell>)
    return converts_plainly<std::invoke_result_t<Value, Cell>, T>;
  else
    return converts_plainly<Value, T>;
}

/// Calls `change(value, address, time)` on each element of a window.
template <class T, class Change> SideFunction on_each(Change change) {
  return [change](const Box& box, Window values, double time) HPCWEAVE_RUNS_IN_KERNELS {
    const Address shape = box.shape();
    const auto edit = [&](std::byte* element, Address at) {
      dsl::Components<T>::edit(element, values.word_stride, change, box.lo + at, time);
    };
    constexpr Index step = dsl::Components<T>::step;
    const bool has_long_rows = shape.x > dsl::widest_ring && values.stride.x == step;
    for (Index z = 0; z < shape.z; ++z)
      if (has_long_rows)
        for (Index y = 0; y < shape.y; ++y)
          for (Index x = 0; x < shape.x; ++x) edit(values.at({0, y, z}) + x * step, {x, y, z});
      else
        for (Index x = 0; x < shape.x; ++x)
          for (Index y = 0; y < shape.y; ++y) edit(values.at({x, y, z}), {x, y, z});
  };
}

template <class T, class Change> SideRule rule_on_each(SideRule::Kind kind, const Change& change) {
  SideRule rule{kind, on_each<T>(change)};
  dsl::describe_side(rule, std::type_identity<T>(), change);
  return rule;
}

/// A constant, or a function of a Cell and perhaps the time, as a function of an address
/// and the time.
template <class T, class Value> auto sampled(const Value& value, const Wall& wall, bool on_wall) {
  const int axis = wall.side / 2;
  const Index edge = wall.side % 2 * wall.grid->shape.cells[axis];
  return
      [=, place = wall.grid->placement(wall.centring)](Address at, [[maybe_unused]] double time) {
        const auto cell = [&] {
          Placement moved = place;
          if (on_wall) moved.offset[axis] = double(edge - at[axis]);
          return moved(at);
        };
        if constexpr (std::invocable<Value, Cell, double>)
          return as_element<T>(value(cell(), time));
        else if constexpr (std::invocable<Value, Cell>)
          return as_element<T>(value(cell()));
        else
          return as_element<T>(value);
      };
}
template <class Value>
inline constexpr bool is_function =
    std::invocable<Value, Cell, double> || std::invocable<Value, Cell>;

template <class T, class Value, class Change>
SideRule rule_of(SideRule::Kind kind, bool reads_variables, const Change& change) {
  constexpr bool is_opaque = !yields_plainly<Value, T>();
  SideRule rule = rule_on_each<T>(kind, change);
  rule.varies = is_function<Value> || is_opaque;
  rule.reads_variables = reads_variables || is_opaque;
  rule.may_throw = rule.varies && may_throw<Change, T&, Address, double>();
  return rule;
}

template <class T> using Fractional = std::conditional_t<std::is_integral_v<T>, double, T>;

// How the value of an image becomes that of its ghost.
struct PassThrough {
  auto operator()(const auto& image, const auto& value) const -> decltype(2 * value - image) {
    return 2 * value - image;
  }
};
struct Extrapolate {
  double distance;
  auto operator()(const auto& image, const auto& gradient) const
      -> decltype(image + gradient * distance) {
    return image + gradient * distance;
  }
};
struct Negate {
  auto operator()(const auto& image, const auto& /*unused*/) const -> decltype(-image) {
    return -image;
  }
};

template <class Operation, class T> consteval bool has_arithmetic() {
  constexpr bool fits = Applies<Operation, T, Fractional<T>>;
  static_assert(fits, "wall and neumann need elements that have +, - and * with a number, or that "
                      "hold only doubles or only floats; for others, give mirrored a function "
                      "that makes the value beyond the side from its image");
  return fits;
}

/// A base of all conditions. Each has `rule<T>(Wall)`.
struct Condition {};

template <class Value> struct Dirichlet : Condition {
  Value value;
  bool reads_variables = is_function<Value> && !dsl::is_self_contained();
  template <class T> SideRule rule(const Wall& wall) const {
    const auto at = sampled<T>(value, wall, false);
    return rule_of<T, Value>(
        SideRule::Kind::values, reads_variables,
        [at](T& ghost, Address address, double time) { ghost = at(address, time); });
  }
};

template <class Value> struct OnWall : Condition {
  Value value;
  bool reads_variables = is_function<Value> && !dsl::is_self_contained();
  template <class T> SideRule rule(const Wall& wall) const {
    const auto at = sampled<Fractional<T>>(value, wall, true);
    return rule_of<T, Value>(SideRule::Kind::mirror, reads_variables,
                             [at](T& ghost, Address address, double time) {
                               if constexpr (has_arithmetic<PassThrough, T>())
                                 ghost = detail::apply(PassThrough(), ghost, at(address, time));
                             });
  }
};

template <class Value> struct Neumann : Condition {
  Value gradient;
  bool reads_variables = is_function<Value> && !dsl::is_self_contained();
  template <class T> SideRule rule(const Wall& wall) const {
    const int axis = wall.side / 2;
    const auto at = sampled<Fractional<T>>(gradient, wall, true);
    const double edge = double(wall.side % 2 * wall.grid->shape.cells[axis]) -
                        wall.grid->placement(wall.centring).offset[axis];
    const double twice_spacing = 2 * wall.grid->spacing(axis);
    return rule_of<T, Value>(
        SideRule::Kind::mirror, reads_variables, [=](T& ghost, Address address, double time) {
          const double beyond = double(address[axis]) - edge;
          const Extrapolate extrapolate{twice_spacing * (beyond < 0 ? -beyond : beyond)};
          if constexpr (has_arithmetic<Extrapolate, T>())
            ghost = detail::apply(extrapolate, ghost, at(address, time));
        });
  }
};

struct Signed : Condition {
  int sign;
  template <class T> SideRule rule(const Wall& /*wall*/) const {
    if (sign != 1 && sign != -1) throw Error("a mirror's sign is 1 or -1, not ", sign);
    if (sign == 1) return {SideRule::Kind::mirror, {}};
    if constexpr (Applies<Negate, T>)
      return rule_on_each<T>(SideRule::Kind::mirror, [](T& ghost, Address, double) {
        ghost = detail::apply(Negate(), ghost, ghost);
      });
    else
      throw Error("mirrored(-1) needs elements that have a unary minus, or that hold only doubles "
                  "or only floats; for others, give mirrored a function that makes the value "
                  "beyond the side from its image");
  }
};

/// `how` is a function of the image, or a factor for each of its numbers.
template <class How> struct Mirrored : Condition {
  How how;
  bool is_self_contained = dsl::is_self_contained();
  template <class T> SideRule rule(const Wall& /*wall*/) const {
    if constexpr (std::is_same_v<How, T> && MadeOfReals<T>) {
      return rule_on_each<T>(SideRule::Kind::mirror, [factors = how](T& ghost, Address, double) {
        ghost = on_members([](auto image, auto factor) { return image * factor; }, ghost, factors);
      });
    } else if constexpr (std::is_invocable_r_v<T, const How&, T>) {
      const auto change = [function = how](T& ghost, Address, double) {
        ghost = function(T(ghost));
      };
      SideRule rule = rule_on_each<T>(SideRule::Kind::mirror, change);
      rule.varies = true;
      rule.reads_variables =
          !is_self_contained || !converts_plainly<std::invoke_result_t<const How&, T>, T>;
      rule.may_throw = may_throw<decltype(change), T&, Address, double>();
      return rule;
    } else {
      static_assert(sizeof(T) == 0,
                    "mirrored takes 1 or -1; or a function like [](Gas g) { g.momentum = "
                    "-g.momentum; return g; }; or, if the element holds only doubles or only "
                    "floats, an element with a sign for each");
      return {};
    }
  }
};

struct Plain : Condition {
  SideRule::Kind kind;
  template <class T> SideRule rule(const Wall& /*wall*/) const { return {kind, {}}; }
};

} // namespace detail

/// Each value outside is `value`: a constant, or a function of `(Cell)` or `(Cell, double time)`.
/// A function may be called on any thread, so it must change nothing.
template <class Value> HPCWEAVE_KEEPS_CALLABLES auto dirichlet(Value value) {
  return detail::Dirichlet<Value>{{}, value};
}
/// The field passes through `value`, given likewise, at the grid's edge itself.
template <class Value> HPCWEAVE_KEEPS_CALLABLES auto wall(Value value) {
  return detail::OnWall<Value>{{}, value};
}
/// The outward gradient at the edge is `gradient`, given likewise.
template <class Value> HPCWEAVE_KEEPS_CALLABLES auto neumann(Value gradient) {
  return detail::Neumann<Value>{{}, gradient};
}
/// The field is its own mirror image, so the gradient is zero.
inline auto neumann() { return detail::Plain{{}, detail::SideRule::Kind::mirror}; }
/// The field is its mirror image times `sign`, which is 1 or -1.
inline auto mirrored(int sign) { return detail::Signed{{}, sign}; }
/// For structs and arrays: the image times a sign for each number, as in `Gas{1, -1, 1}`, or else
/// `how(image)`.
template <class How>
  requires(!std::is_convertible_v<How, int>)
HPCWEAVE_KEEPS_CALLABLES auto mirrored(How how) {
  return detail::Mirrored<How>{{}, how};
}
/// The axis wraps around; give it both its sides. A field staggered on it has n values, not n + 1.
inline auto periodic() { return detail::Plain{{}, detail::SideRule::Kind::periodic}; }

} // namespace hpcweave::sgrid
