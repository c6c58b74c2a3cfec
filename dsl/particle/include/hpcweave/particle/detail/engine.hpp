/// A set of particles without their C++ types, and the steps that change it.
///
/// Between calls, every particle is within half a skin of where it was last sorted into a bucket,
/// so lists that reach a skin past the cutoff hold every pair. For particles without a cutoff, see
/// pen.hpp.
#pragma once

#include <hpcweave/dsl/elementwise.hpp>
#include <hpcweave/particle/detail/arrivals.hpp>
#include <hpcweave/particle/detail/migration.hpp>
#include <hpcweave/particle/detail/neighbours.hpp>
#include <hpcweave/particle/detail/relocation.hpp>
#include <hpcweave/particle/detail/underlay.hpp>

namespace hpcweave::particle::detail {

/// What a kernel that wrote positions did to them.
struct Motion {
  bool past_half_skin = false; ///< or, without a cutoff, out of a Pen
  Id stray = INT64_MAX;        ///< The least id whose position is not allowed.
  std::array<double, 3> stray_point{};

  /// A particle was at `anchor` when it was sorted.
  template <int D>
  void note_move(const BucketGrid& grid, const Vec<D>& point, const Vec<D>& anchor) {
    past_half_skin |= !grid.is_near(point, anchor);
  }
  template <int D> void note_place(const BucketGrid& grid, const Vec<D>& point, const Id& id) {
    if (grid.allows(point.components) || id > stray) return;
    stray = id;
    std::ranges::copy(point.components, stray_point.begin());
  }
  /// In place of both, for a particle without a cutoff, whose position it also wraps.
  template <int D>
  void confine(const BucketGrid& grid, const Pen& pen, Vec<D>& point, const Id& id) {
    if (pen.holds(point)) return;
    note_place(grid, point, id);
    pen.wrap(point);
    past_half_skin |= !pen.holds(point);
  }
  void add(const Motion& other) {
    past_half_skin |= other.past_half_skin;
    if (other.stray >= stray) return;
    stray = other.stray;
    stray_point = other.stray_point;
  }
  Motion value() const { return *this; }
};

class Engine : public std::enable_shared_from_this<Engine> {
public:
  Engine(const BucketGrid& layout, const Routines& routines, const Underlay& under)
      : grid(layout), cuts(under.cuts(grid)),
        env(under.env ? Env(cuts, *under.env, under.map(grid), Env::Order::of_other) : Env(cuts)),
        storage(grid, env), neighbours(storage, routines), office_(storage),
        migration_(storage, office_, routines), relocation_(storage, office_, routines) {}

  Index size() const { return size_; }
  /// One more than the greatest id that was ever used.
  Id next_id() const { return next_id_; }
  /// How often the particles have changed their slots. The same on any layout, and in a replay.
  Index sorts() const { return sorts_; }

  /// Gives the particles that there are their initial values of a new column.
  void initialise(Column& column, std::source_location site);
  /// Adds all of the particles, or throws and adds none.
  void add(const Arrivals& arrivals, std::source_location site);
  /// After particles were appended, or marked as removed.
  void recount(Index change, std::source_location site);
  /// Whether a particle may be further from its block than the grid's leeway. None with a cutoff
  /// is.
  bool is_scattered() const { return is_scattered_; }
  /// Collective. Sees to it that none is.
  void regroup(std::source_location site);
  /// The one `State` that these particles keep for another DSL. It may hold Stores and Columns.
  template <class State> State& attached() { return attachments_.get<State>(); }

  // For kernels.

  /// The range of all particles, and `site`.
  dsl::Declaration head(std::source_location site);
  void declare_write(dsl::Declaration& kernel, Column& column);
  /// After a sweep, which may have moved the particles of `piece`.
  HPCWEAVE_PARALLEL_SAFE void inspect(const dsl::Piece& piece);
  /// For a sweep that inspects the particles by itself.
  Reduction& motion() { return motion_; }
  HPCWEAVE_PARALLEL_SAFE void contribute(const Motion& motion) { motion_.contribute(motion); }
  /// What it needs for that: each block's anchors or, without a cutoff, its Pen.
  dsl::BlockTable bearings() const;
  /// After a launch. Throws if it has left a particle where none is allowed.
  void settle(const dsl::Declaration& kernel);

  /// Takes a new box, or throws and keeps the old. A kernel that writes the positions must follow.
  void change_box(const Cell& box, std::source_location site);

  /// Before a pair kernel: has the lists hold all pairs or, `by_size`, those of the checked radii.
  void fit_lists(bool by_size, std::source_location site);

  /// Has every later use of the particles' places throw, naming `cause`.
  void abandon(std::string cause) { failure_ = std::move(cause); }
  void check_usable() const;

  BucketGrid grid;
  const Cuts cuts;
  Env env;
  Storage storage;
  Neighbours neighbours;

private:
  void sort(std::source_location site);

  BasicReduction<Motion> motion_;
  TicketOffice office_;
  Migration migration_;
  Relocation relocation_;
  std::uint64_t pens_edition_ = dsl::new_edition();
  bool is_scattered_ = false;
  Index size_ = 0, steps_ = 0, sorts_ = 0;
  Id next_id_ = 1;
  std::string failure_;
  hpcweave::detail::Attachments attachments_;
};

} // namespace hpcweave::particle::detail
