/// A set of particles without their C++ types, and the steps that change it.
///
/// Between calls, every particle is within half a skin of where it was last sorted into a bucket,
/// so lists that reach a skin past the cutoff hold every pair. What is defined here runs block
/// loops, which must be woven; the work on each block is in the library.
#pragma once

#include <hpcweave/particle/detail/arrivals.hpp>
#include <hpcweave/particle/detail/migration.hpp>
#include <hpcweave/particle/detail/neighbours.hpp>

namespace hpcweave::particle::detail {

/// What a kernel that wrote positions did to them.
struct Motion {
  bool past_half_skin = false;
  Id stray = INT64_MAX; ///< The least id whose position is not allowed.
  std::array<double, 3> stray_point{};

  void add(const Motion& other) {
    past_half_skin |= other.past_half_skin;
    if (other.stray >= stray) return;
    stray = other.stray;
    stray_point = other.stray_point;
  }
  Motion value() const { return *this; }
};

class Engine {
public:
  explicit Engine(const BucketGrid& layout)
      : grid(layout), env(grid.cuts()), storage(grid, env), neighbours(storage),
        migration_(storage) {}

  Index size() const { return size_; }
  /// One more than the greatest id that was ever used.
  Id next_id() const { return next_id_; }

  /// Gives the particles that there are their initial values of a new column.
  void initialise(Column& column, std::source_location site) {
    if (size_ == 0) return;
    env.begin(site).writes(column.store);
    env.run([&](const Block& block) { storage.initialise(block, column); });
  }

  /// Adds all of the particles, or throws and adds none.
  void add(const Arrivals& arrivals, std::source_location site) {
    check_usable();
    if (arrivals.size() == 0) return;
    if (size_ > 0 && arrivals.least_id() < next_id_) {
      Min<Id> taken;
      env.begin(site).reduces(taken);
      env.run([&](const Block& block) { arrivals.find_taken(block, taken); });
      if (taken.found()) throw Error(place(site), "id ", taken.value(), " is taken already");
    }
    Step& step = env.begin(site);
    for (Column* column : storage.columns) step.writes(column->store);
    // Until pairs have been counted, particles are the best guess at where the work is.
    const bool reweighs = arrivals.size() > size_;
    if (reweighs) env.reweigh();
    env.run([&](const Block& block) {
      const Slot count = arrivals.append_to(block);
      if (reweighs) env.charge(block, count);
    });
    next_id_ = std::max(next_id_, arrivals.greatest_id() + 1);
    recount(arrivals.size(), site);
  }

  /// After particles were appended, or marked as removed.
  void recount(Index change, std::source_location site) {
    size_ += change;
    if (change != 0) sort(site);
  }

  /// After a kernel that wrote positions. Throws if one is not allowed.
  void settle(const Motion& motion, std::source_location site) {
    count_step(motion, site);
    if (motion.past_half_skin) sort(site);
  }

  /// Has every later use of the particles' places throw, naming `cause`.
  void abandon(std::string cause) { failure_ = std::move(cause); }
  void check_usable() const;

  const BucketGrid grid;
  Env env;
  Storage storage;
  Neighbours neighbours;

private:
  void sort(std::source_location site) {
    migration_.run(site);
    neighbours.invalidate();
  }
  void count_step(const Motion& motion, std::source_location site);

  Migration migration_;
  Index size_ = 0, steps_ = 0;
  Id next_id_ = 1;
  std::string failure_;
};

/// One run of a kernel: its declarations, and then its access to each block.
class Call {
public:
  /// Opens the step. `pairs` tells whether the kernel reads neighbours, which must be prepared.
  Call(Engine& engine, bool pairs, std::source_location site);

  void reads(Column& column);
  void writes(Column& column);
  void reduces(Reduction& reduction) { step_.reduces(reduction); }
  /// Whether a user's function gives the wall particles some value that the kernel reads.
  bool calls_on_walls() const { return calls_on_walls_; }
  /// After the step: what it did to the positions, if it wrote them.
  const Motion* motion() const { return moves_ ? &motion_.result() : nullptr; }

  /// The arrays of a block that has particles.
  class Access {
  public:
    Access(Call& call, const Block& block) : call_(call), block_(block) {}

    /// In a pair kernel the array goes on past the block's own particles.
    const void* read(const Column& column);
    void* write(Column& column);
    const Id* ids() const { return call_.engine_.storage.id.store.current(block_).as<Id>(); }
    /// After the kernel has run.
    void finish();

  private:
    Call& call_;
    const Block& block_;
    std::vector<std::pair<const Column*, std::unique_ptr<std::byte[]>>> gathered_;
    const double* new_points_ = nullptr;
  };

private:
  Engine& engine_;
  Step& step_;
  bool pairs_, moves_ = false, calls_on_walls_ = false;
  BasicReduction<Motion> motion_;
};

} // namespace hpcweave::particle::detail
