/// Values on a grid.
#pragma once

#include <hpcweave/sgrid/conditions.hpp>
#include <hpcweave/sgrid/detail/single.hpp>
#include <hpcweave/sgrid/grid.hpp>

namespace hpcweave::sgrid {

/// On each axis, sends the index `i` of a cell to `(i * times + plus) / over`, rounded down.
template <int D> struct MapOptions {
  std::array<Index, D> times = detail::on_all_axes<D>(1);
  std::array<Index, D> over = detail::on_all_axes<D>(1);
  std::array<Index, D> plus{};
};

/// One `T` per cell, face or node, all zero bytes at first. Fields move and swap, but do not copy.
template <class T, int D> class Field {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 64,
                "a field's elements must be trivially copyable, as they travel as bytes");
  using Site = std::source_location;

public:
  // What is not inlined here would cost each use more time to compile than it saves.

  /// `name` appears in messages and output.
  [[gnu::noinline]] Field(const Grid<D>& grid, const std::string& name,
                          Centring centring = Centring::cell)
      : state_(detail::make_field(grid.state(), name, dsl::Components<T>::format, centring)) {
    state_->store().template holds<T>();
    if (detail::is_marked<T>) detail::mark_unwritten(state_->store());
  }
  /// With `condition` on every side.
  template <class Condition>
  Field(const Grid<D>& grid, const std::string& name, Centring centring, const Condition& condition,
        Site site = Site::current())
      : Field(grid, name, centring) {
    set_boundary(Side::all, condition, site);
    state_->expect_reads_around();
  }
  template <class Condition>
  Field(const Grid<D>& grid, const std::string& name, const Condition& condition,
        Site site = Site::current())
      : Field(grid, name, Centring::cell, condition, site) {}
  Field(Field&&) noexcept = default;
  Field& operator=(Field&&) noexcept = default;
  [[gnu::noinline]] ~Field() = default;

  const std::string& name() const { return state_->store().name(); }
  Grid<D> grid() const { return Grid<D>(state_->shared_grid()); }
  Centring centring() const { return state_->centring(); }
  [[gnu::noinline]] Range<D> all() const {
    return {state_->shared_grid(), state_->store().domain()};
  }
  Range<D> interior(Index width = 1) const { return all().interior(width); }
  /// A kernel argument: the Cell being computed, with the position of this field's value.
  auto cell() const { return detail::Computed(state_->grid().placement(centring())); }

  /// A kernel argument for a range of any grid: a Stencil around the image of the cell.
  auto mapped(const MapOptions<D>& map) const {
    return detail::MappedRead<T, D>(*state_, {detail::address_of<D>(map.times, 1),
                                              detail::address_of<D>(map.over, 1),
                                              detail::address_of<D>(map.plus, 0)});
  }
  /// For a field that is finer than the range: around the first of the cells in the range's.
  auto finer(Index ratio) const { return mapped({.times = detail::on_all_axes<D>(ratio)}); }
  /// For one that is coarser: around the cell that holds the range's.
  auto coarser(Index ratio) const { return mapped({.over = detail::on_all_axes<D>(ratio)}); }

  /// Puts one of the conditions of conditions.hpp on `sides`, at any time.
  template <class Condition>
  void set_boundary(Side sides, const Condition& condition, Site site = Site::current()) {
    dsl::refuse_in_kernel();
    if (sides != Side::all && int(sides) >> 2 * D != 0)
      throw Error("field '", name(), "' has ", D, " dimensions, so it lacks one of those sides");
    constexpr bool fits = std::is_base_of_v<detail::Condition, Condition>;
    static_assert(fits, "a boundary condition is dirichlet(value), wall(value), neumann(), "
                        "neumann(gradient), mirrored(sign) or periodic(), with its parentheses");
    dsl::RuleChanges rules;
    if constexpr (fits)
      for (int side = 0; side < 2 * D; ++side)
        if (int(sides) >> side & 1)
          rules[side] = condition.template rule<T>({&state_->grid(), centring(), side});
    set_rules(sides, rules, site);
  }

  /// Sets every value to `value`, or to `value(Cell)`.
  template <class Value = T>
  HPCWEAVE_KEEPS_CALLABLES void fill(const Value& value, Site site = Site::current()) {
    const auto assign = [value = std::decay_t<const Value>(value)](Cell at, T& out) {
      if constexpr (std::invocable<const Value&, Cell>)
        out = detail::as_element<T>(value(at));
      else
        out = detail::as_element<T>(value);
    };
    overwrite(site, 1, assign, cell());
    if (!detail::yields_plainly<const Value&, T>()) detail::observe(state_->grid());
  }

  /// Replaces every value with `next(Stencil)`, `steps` times over.
  template <class Next>
  HPCWEAVE_KEEPS_CALLABLES void update(Index steps, const Next& next, Site site = Site::current()) {
    if (steps < 0) throw Error("cannot update field '", name(), "' ", steps, " times");
    constexpr bool fits = requires(Stencil<T, D> old) {
      { next(old) } -> hpcweave::detail::Makes<T>;
    };
    static_assert(fits, "update takes a function like [](auto u) { return u(0, 0); }, which is "
                        "not mutable and returns the new value; for_each takes several fields");
    if constexpr (fits) {
      const auto assign = [next = std::decay_t<const Next>(next)](Stencil<T, D> old, T& out) {
        HPCWEAVE_INLINE_CALLS out = static_cast<T>(next(old));
      };
      overwrite(site, steps, assign, detail::Read<T, D>(*state_));
      if (!detail::converts_plainly<std::invoke_result_t<const Next&, Stencil<T, D>&>, T>)
        detail::observe(state_->grid());
    }
  }
  template <class Next>
  HPCWEAVE_KEEPS_CALLABLES void update(const Next& next, Site site = Site::current()) {
    update(1, next, site);
  }

  /// One value, boundaries included, outside any kernel. Every rank gets the same.
  template <std::integral... Indices> [[gnu::noinline]] T at(Indices... indices) const {
    static_assert(sizeof...(indices) == D, "a field takes one index for each axis of its grid");
    const Address address{Index(indices)...};
    detail::observe(state_->grid());
    std::array<std::byte, sizeof(T)> value alignas(T){};
    state_->store().get(address, &value);
    if (detail::is_unwritten(std::bit_cast<T>(value)))
      throw Error("field '", name(), "' was never written at ", address);
    return std::bit_cast<T>(value);
  }
  template <class... Indices> T operator()(Indices... indices) const {
    static_assert(sizeof(T) == 0, "a kernel reads a field through a parameter, so give the "
                                  "field to for_each; outside kernels, use field.at(i, j)");
    return at(indices...);
  }
  /// `u.set({i, j}, value)`, outside any kernel.
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): only this form counts the numbers in braces.
  template <std::size_t N>
  void set(const Index (&indices)[N], const T& value, Site site = Site::current()) {
    static_assert(N == D, "a field takes one index for each axis of its grid");
    detail::observe(state_->grid());
    Address address;
    for (int axis = 0; axis < D; ++axis) address[axis] = indices[axis];
    detail::receive(site, address.x, address.y, address.z, value);
    state_->store().set(address, &value);
  }

  /// Exchanges values in constant time. Names and boundary conditions stay.
  // NOLINTNEXTLINE(performance-noexcept-swap): it throws for fields of different shapes.
  friend void swap(Field& a, Field& b) {
    detail::receive(Site::current(), a.name(), b.name());
    dsl::swap_values(*a.state_, *b.state_);
  }

  detail::FieldState& state() const { return *state_; }

private:
  [[gnu::noinline]] void set_rules(Side sides, const dsl::RuleChanges& rules, Site site) {
    auto digest = std::uint64_t(sides);
    // Kernels hand over the functions that vary.
    for (const auto& rule : rules)
      if (rule)
        digest = detail::digest_of(digest, rule->kind,
                                   rule->varies ? 0 : detail::digest_of(rule->function));
    detail::receive(site, digest, name());
    dsl::change_rules(*state_, rules);
  }
  /// Calls `assign(parameter, new value)` for every value.
  template <class Assign, class Argument>
  void overwrite(Site site, Index steps, const Assign& assign, const Argument& argument) {
    detail::run(state_->grid(), state_->store().domain(), site, steps, assign, argument,
                detail::Write<T>(*state_));
  }

  std::shared_ptr<detail::FieldState> state_;
};

/// `Field u(grid, "u")` holds doubles.
template <int D, class... Rest>
Field(const Grid<D>&, const std::string&, const Rest&...) -> Field<double, D>;

} // namespace hpcweave::sgrid
