/// What each block needs for pair kernels: a plan that gathers the particles of the buckets around
/// it, and its neighbour lists. It is a cache, made from the Storage alone, so it comes out the
/// same after a change of owner or a checkpoint.
///
/// A block's arrays hold its own particles, the others' and periodic images, the wall particles,
/// and last the slot that pads the lists.
#pragma once

#include <hpcweave/particle/detail/storage.hpp>
#include <hpcweave/plan.hpp>
#include <hpcweave/region.hpp>

namespace hpcweave::particle::detail {

struct Surroundings {
  struct Image {
    SlotRange slots;
    std::array<double, 3> shift;
  };

  Patches patches;
  Neighbourhood buckets;
  std::vector<Image> images;
  std::vector<double> wall_points;
  Slot first_wall = 0, nobody = 0;
  NeighbourList list;
};

class Neighbours {
public:
  explicit Neighbours(Storage& storage)
      : storage_(storage), bucket_plan_(storage.env), particle_plan_(storage.env) {}

  /// After a migration.
  void invalidate() { particle_plan_.invalidate(); }
  /// Collective. Rebuilds what is out of date.
  void prepare(std::source_location site) {
    if (particle_plan_.is_current()) return;
    Env& env = storage_.env;
    if (!bucket_plan_.is_current()) {
      blocks_.assign(env.owned().size(), {});
      bucket_plan_.build([&](const Block& block) { return bucket_transfers(block); });
    }
    particle_plan_.build([&](const Block& block) { return particle_transfers(block); },
                         [&](Step& step) { step.reads(storage_.buckets, bucket_plan_); });
    declare(env.begin(site), storage_.anchor);
    env.run<true>([&](const Block& block) { build_list(block); });
  }

  void declare(Step& step, Store& store) const { step.reads(store, particle_plan_); }
  const Surroundings& around(const Block& block) const { return blocks_[index(block)]; }
  /// In a kernel that has declared the column: fills the slots up to and including `nobody`.
  void gather(const Block& block, const Column& column, std::byte* values) const;

private:
  std::size_t index(const Block& block) const {
    return block.id - storage_.env.owned().front()->id;
  }
  Box with_ring(const Block& block) const;
  HPCWEAVE_PARALLEL_SAFE std::vector<Transfer> bucket_transfers(const Block& block);
  HPCWEAVE_PARALLEL_SAFE std::vector<Transfer> particle_transfers(const Block& block);
  HPCWEAVE_PARALLEL_SAFE void build_list(const Block& block);
  void gather_particles(const Block& block, const Store& store, std::byte* values) const;
  void gather_points(const Block& block, const Store& store, double* points) const;

  Storage& storage_;
  Plan bucket_plan_, particle_plan_;
  std::vector<Surroundings> blocks_;
};

} // namespace hpcweave::particle::detail
