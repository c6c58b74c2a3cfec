/// A field without its element type: a Store, the conditions on its sides, and its ghost rings.
#pragma once

#include <hpcweave/plan.hpp>
#include <hpcweave/region.hpp>
#include <hpcweave/sgrid/detail/grid_state.hpp>
#include <hpcweave/store.hpp>

#include <list>

namespace hpcweave::sgrid::detail {

/// A BoxFunction that is also told the time.
using SideFunction = std::function<void(const Box& box, Window values, double time)>;

/// `function` at whatever time the grid has when it is called. Empty if `function` is.
BoxFunction at_time_of(const GridState& grid, const SideFunction& function);

/// What holds the addresses beyond one side.
struct SideRule {
  enum class Kind { none, values, mirror, periodic };

  Kind kind = Kind::none;
  SideFunction function; ///< gives the values, or adjusts the mirrored ones
  bool varies = false;   ///< `function` may give other values later
  /// `function` may throw, or read a variable that it does not hold itself.
  bool reads_variables = false;
  bool may_throw = false;
};

/// The cells around each block that a kernel of a given reach reads, and the plan that fills them.
class Ring {
public:
  struct Shape {
    Reach reach = 0;
    Address end;         ///< cells are computed below this address
    Address least_block; ///< smaller blocks count as this large

    bool operator==(const Shape&) const = default;
  };

  Ring(Store& store, const Shape& shape) : store_(store), shape_(shape), plan_(store.env()) {}

  const Shape& shape() const { return shape_; }
  const Plan& plan() const { return plan_; }

  /// Collective. Makes room in the Store's buffers, and builds the plan if it is out of date.
  void prepare() {
    store_.reserve(span());
    if (plan_.is_current()) return;
    patches_.assign(store_.env().owned().size(), {});
    plan_.build([&](const Block& block) { return resolve_ring(block); });
  }
  /// In a kernel whose step reads the Store through `plan`. Filling from local sources needs
  /// no such step, and must be completed by filling once from remote ones.
  HPCWEAVE_PARALLEL_SAFE void fill(const Block& block, Sources which = Sources::all) const;

  Store& store() const { return store_; }

  /// The version of the Store with which every block's ring was last filled.
  std::uint64_t filled_version = 0;

private:
  Box span() const;
  HPCWEAVE_PARALLEL_SAFE std::vector<Transfer> resolve_ring(const Block& block);

  Store& store_;
  Shape shape_;
  Plan plan_;
  std::vector<Patches> patches_; ///< per owned block
};

/// Collective. Calls `fill` on the prepared `rings` of every block in a step of their own, after
/// which no block needs the buffer of another on its task. Null entries are passed over.
inline void fill_rings(Env& env, std::span<Ring* const> rings, Sources which,
                       std::source_location site, bool may_throw) {
  Step& step = env.begin(site);
  if (!may_throw) step.cannot_throw();
  for (const Ring* ring : rings)
    if (ring && which != Sources::local) step.reads(ring->store(), ring->plan());
  env.run<true>([&](const Block& block) {
    for (const Ring* ring : rings)
      if (ring) ring->fill(block, which);
  });
}

class FieldState : public std::enable_shared_from_this<FieldState> {
public:
  FieldState(std::shared_ptr<GridState> grid, std::string name, std::size_t element_size,
             Centring centring, Index page_size = 2048);

  GridState& grid() const { return *grid_; }
  const std::shared_ptr<GridState>& shared_grid() const { return grid_; }
  Store& store() { return store_; }
  const Store& store() const { return store_; }
  Centring centring() const { return centring_; }

  const SideRule& rule(int side) const { return rules_[side]; }
  /// Replaces the rules that `rules` has.
  void set_rules(const std::array<std::optional<SideRule>, 6>& rules);
  /// Where the addresses beyond a periodic or mirroring side have their images.
  Mapping mapping(int side) const;
  /// Whether boundary values can change while the Store does not.
  bool varies() const;
  bool reads_variables() const;
  /// Whether a boundary function may throw.
  bool may_throw() const;

  /// Of which field this is and, if a kernel reads it, of what its boundary functions read now.
  std::uint64_t digest(bool is_read) const {
    std::uint64_t digest = digest_of(store_.name());
    for (const SideRule& rule : rules_)
      if (is_read && rule.varies) digest = digest_of(digest, rule.function);
    return digest;
  }

  Ring& ring(const Ring::Shape& shape);
  /// Has each ring filled again before it is next read.
  void forget_fills();

private:
  void install_rules();

  std::shared_ptr<GridState> grid_;
  Centring centring_;
  Store store_;
  std::array<SideRule, 6> rules_;
  std::list<Ring> rings_;
};

/// Comes before a field is destroyed.
HPCWEAVE_JOIN_POINT inline void retire(FieldState& /*field*/) {}

inline std::shared_ptr<FieldState> make_field(const std::shared_ptr<GridState>& grid,
                                              std::string name, std::size_t element_size,
                                              Centring centring) {
  observe(*grid);
  return {new FieldState(grid, std::move(name), element_size, centring), [](FieldState* field) {
            retire(*field);
            delete field;
          }};
}

HPCWEAVE_JOIN_POINT inline void swap_values(FieldState& a, FieldState& b) {
  observe(a.grid());
  a.store().swap_values(b.store());
}

/// "left", "right", and so on.
const char* side_name(int side);

} // namespace hpcweave::sgrid::detail
