#include <hpcweave/particle/detail/neighbours.hpp>
#include <hpcweave/particle/detail/sieve.hpp>

#include "device_lists.hpp"
#include "images.hpp"
#include "run_list.hpp"

namespace hpcweave::particle::detail {
namespace {

std::array<int, 3> as_array(Address a) { return {int(a.x), int(a.y), int(a.z)}; }

void add_image(std::vector<Surroundings::Image>& images, const Surroundings::Image& image) {
  if (image.slots.count == 0) return;
  if (!images.empty() && images.back().periods == image.periods &&
      images.back().slots.first + images.back().slots.count == image.slots.first)
    images.back().slots.count += image.slots.count;
  else
    images.push_back(image);
}

Images images_in(const Cell& cell, const BucketGrid& grid) {
  return {cell, grid.cutoff() + grid.skin()};
}

template <int D>
void move_to_images(const Surroundings& around, const Images& images, Vec<D>* all) {
  for (const auto& [slots, periods] : around.images) {
    const auto terms = images.terms(periods);
    const auto first = Vec<D>::from([&](int k) { return terms[0][k]; });
    const auto second = Vec<D>::from([&](int k) { return terms[1][k]; });
    for (Vec<D>& point : std::span(all + slots.first, slots.count)) point = point + first + second;
  }
}

// These two fill the slots from `first_wall` up to and including `nobody`.

void place_walls(const Surroundings& around, std::size_t dimensions, double* points) {
  std::fill_n(std::ranges::copy(around.wall_points, points).out, dimensions, INFINITY);
}

void fill_walls(const Surroundings& around, const Column& column, std::byte* values) {
  column.fill(values, around.nobody + 1 - around.first_wall);
  if (column.on_walls) column.on_walls(around.wall_points, values);
}

void check_wall_radii(const Surroundings& around, const Column& column, double cutoff) {
  std::vector<double> radii(around.nobody + 1 - around.first_wall);
  fill_walls(around, column, reinterpret_cast<std::byte*>(radii.data()));
  for (const double radius : std::span(radii).first(radii.size() - 1))
    if (!(radius >= 0 && radius <= cutoff / 2))
      throw Error("a wall particle's '", column.store.name(), "' is ", radius,
                  "; it must be from 0 to half the cutoff, which is ", cutoff);
}

} // namespace

Neighbours::Neighbours(Storage& storage, const Routines& routines)
    : storage_(storage), bucket_plan_(storage.env), particle_plan_(storage.env),
      ring_(storage.grid.ring()),
      on_device_(routines.device() ? std::make_unique<DeviceLists>(storage, routines) : nullptr) {}

Neighbours::~Neighbours() = default;

void Neighbours::invalidate() {
  particle_plan_.invalidate();
  if (std::exchange(ring_, storage_.grid.ring()) != storage_.grid.ring()) bucket_plan_.invalidate();
}

bool Neighbours::prepare(std::source_location site) {
  if (particle_plan_.is_current()) return false;
  Env& env = storage_.env;
  if (!bucket_plan_.is_current()) {
    blocks_.assign(env.owned().size(), {});
    bucket_plan_.build([&](const Block& block) { return bucket_transfers(block); });
  }
  particle_plan_.build([&](const Block& block) { return particle_transfers(block); },
                       [&](Step& step) { step.reads(storage_.buckets, bucket_plan_); });
  Step& step = env.begin(site);
  step.reads(storage_.anchor, particle_plan_);
  if (Column* radii = storage_.sizing.radii()) step.reads(radii->store, particle_plan_);
  if (on_device_)
    on_device_->device().during([&] { build_on_device(); },
                                [&] { env.run<true>([](const Block& /*block*/) {}); });
  else
    env.run<true>([&](const Block& block) { build_list(block); });
  return true;
}

void Neighbours::build_on_device() {
  std::vector<dsl::Gathering> anchors(blocks_.size()), radii(blocks_.size());
  for (const Block* block : storage_.env.owned()) {
    blocks_[index(*block)].has_list = false;
    if (storage_.count(*block) == 0) continue;
    anchors[index(*block)] = describe_points(*block, storage_.grid.sorted_cell());
    if (Column* column = storage_.sizing.radii())
      radii[index(*block)] = *describe(*block, {column->store, 0, true});
  }
  on_device_->build(blocks_, std::move(anchors), std::move(radii));
}

std::span<const dsl::DeviceAddress> Neighbours::lists_on_device() const {
  return on_device_ ? on_device_->addresses() : std::span<const dsl::DeviceAddress>();
}

void Neighbours::charge() const {
  for (const Block* block : storage_.env.owned())
    storage_.env.charge(*block, double(on_device_->pairs(index(*block)) + storage_.count(*block)));
}

void Neighbours::declare(Step& step, const Read& read) const {
  step.reads(read.store, particle_plan_);
}

Box Neighbours::with_ring(const Block& block) const {
  return {block.box.lo - storage_.grid.ring(), block.box.hi + storage_.grid.ring()};
}

std::vector<Transfer> Neighbours::bucket_transfers(const Block& block) {
  std::vector<Transfer> transfers;
  const Box box = with_ring(block);
  resolve(storage_.buckets, box, box.lo, transfers, blocks_[index(block)].patches);
  return transfers;
}

std::vector<Transfer> Neighbours::particle_transfers(const Block& block) {
  const BucketGrid& grid = storage_.grid;
  Surroundings& around = blocks_[index(block)];
  around.images.clear();
  around.wall_points.clear();
  Slot next = storage_.count(block);
  if (next == 0) return {};

  const Box box = with_ring(block);
  std::vector<Bucket> buckets(box.volume());
  const Window window = Window::dense(buckets.data(), sizeof(Bucket), box.shape());
  bucket_plan_.gather(block, storage_.buckets, window);
  around.patches.apply(storage_.buckets.boundary(), window);
  around.buckets = {grid.dimensions(), as_array(block.box.shape()), as_array(grid.ring()),
                    std::vector<SlotRange>(buckets.size())};

  const Box interior = grid.interior();
  if (!interior.contains(block.box))
    for_each_address(block.box, [&](Address at) {
      if (!interior.contains(at)) add_image(around.images, {buckets[box.offset_of(at)].slots, {}});
    });

  // Gives slots to the buckets that are behind walls, or to those that are not.
  const auto place = [&](bool walls, auto on_placed) {
    for_each_address(box, [&](Address at) {
      const Bucket& bucket = buckets[box.offset_of(at)];
      SlotRange& slots = around.buckets.buckets[box.offset_of(at)];
      if (block.box.contains(at)) {
        slots = bucket.slots;
      } else if (bucket.slots.count > 0 && (bucket.block == Bucket::wall) == walls) {
        slots = {next, bucket.slots.count};
        next = checked_slots(Index(next) + slots.count);
        on_placed(at, bucket, slots);
      }
    });
    return next;
  };
  RunList runs;
  around.first_wall = place(false, [&](Address at, const Bucket& bucket, SlotRange slots) {
    runs.add(bucket.block, bucket.slots, slots.first);
    if (!interior.contains(at)) add_image(around.images, {slots, grid.periods(at)});
  });
  around.nobody = place(true, [&](Address at, const Bucket&, SlotRange) {
    grid.add_wall_points(at, around.wall_points);
  });
  if (const Column* radii = storage_.sizing.radii())
    check_wall_radii(around, *radii, grid.cutoff());
  return runs.finish();
}

void Neighbours::build_list(const Block& block) {
  const BucketGrid& grid = storage_.grid;
  Surroundings& around = blocks_[index(block)];
  if (storage_.count(block) == 0) {
    around.list = {};
    return;
  }
  const auto points = std::make_unique_for_overwrite<double[]>((std::size_t(around.nobody) + 1) *
                                                               grid.dimensions());
  gather_points(block, storage_.anchor, grid.sorted_cell(), points.get());
  dsl::Port radii;
  if (Column* column = storage_.sizing.radii()) gather(block, {column->store, 0, true}, radii);
  const Bodies bodies{points.get(), radii.in.as<double>(), grid.cutoff(), grid.skin()};
  around.list.build(around.buckets, bodies, around.nobody, Sieve::fastest());
}

void Neighbours::gather_particles(const Block& block, const Store& store, std::byte* values) const {
  std::memcpy(values, store.current(block).origin, storage_.count(block) * store.element_size());
  particle_plan_.gather(block, store, Window::dense(values, store.element_size()));
}

void Neighbours::gather_points(const Block& block, const Store& store, const Cell& cell,
                               double* points) const {
  const Surroundings& around = blocks_[index(block)];
  const std::size_t dimensions = storage_.grid.dimensions();
  gather_particles(block, store, reinterpret_cast<std::byte*>(points));
  place_walls(around, dimensions, points + around.first_wall * dimensions);
  if (around.images.empty()) return;
  const Images images = images_in(cell, storage_.grid);
  if (dimensions == 2)
    move_to_images(around, images, reinterpret_cast<Vec2*>(points));
  else
    move_to_images(around, images, reinterpret_cast<Vec3*>(points));
}

void Neighbours::gather(const Block& block, const Read& read, dsl::Port& port) const {
  Surroundings& around = blocks_[index(block)];
  if (on_device_ && !std::exchange(around.has_list, true))
    on_device_->fetch(index(block), storage_.count(block), around);
  const Column& column = storage_.column_of(read.store);
  port.in = buffer(read, Index{around.nobody} + 1);
  port.table = &around;
  std::byte* values = port.in.origin;
  if (&column == &storage_.position)
    return gather_points(block, column.store, storage_.grid.cell(), port.in.as<double>());
  gather_particles(block, column.store, values);
  fill_walls(around, column, values + around.first_wall * column.size());
}

dsl::Gathering Neighbours::describe_slots(const Block& block, std::size_t size) const {
  const Surroundings& around = blocks_[index(block)];
  dsl::Gathering gathering{&particle_plan_, Index{around.nobody} + 1, storage_.count(block)};
  gathering.last.resize((gathering.length - around.first_wall) * size);
  return gathering;
}

dsl::Gathering Neighbours::describe_points(const Block& block, const Cell& cell) const {
  const Surroundings& around = blocks_[index(block)];
  dsl::Gathering gathering = describe_slots(block, storage_.position.size());
  place_walls(around, storage_.grid.dimensions(), reinterpret_cast<double*>(gathering.last.data()));
  const Images images = images_in(cell, storage_.grid);
  for (const auto& [slots, periods] : around.images)
    for (const Vec3& term : images.terms(periods))
      gathering.shifts.push_back({slots.first, slots.count, std::to_array(term.components)});
  return gathering;
}

std::optional<dsl::Gathering> Neighbours::describe(const Block& block, const Read& read) const {
  const Column& column = storage_.column_of(read.store);
  const bool is_position = &column == &storage_.position;
  dsl::Gathering gathering = is_position ? describe_points(block, storage_.grid.cell())
                                         : describe_slots(block, column.size());
  if (!is_position) fill_walls(blocks_[index(block)], column, gathering.last.data());
  const bool changes_own = !gathering.shifts.empty() && gathering.shifts[0].first < gathering.own;
  gathering.is_in_place = read.is_first && !changes_own;
  return gathering;
}

} // namespace hpcweave::particle::detail
