#include <hpcweave/particle/detail/neighbours.hpp>

#include "device_lists.hpp"

namespace hpcweave::particle::detail {
namespace {

std::array<int, 3> as_array(Address a) { return {int(a.x), int(a.y), int(a.z)}; }

/// Adds the copy of `bucket` to slot `to`, as part of the last transfer if it follows on.
void add_transfer(std::vector<Transfer>& transfers, const Bucket& bucket, Slot to) {
  const Box from = Box::run(bucket.slots.first, bucket.slots.first + bucket.slots.count);
  if (!transfers.empty() && transfers.back().source == bucket.block &&
      transfers.back().from.hi.x == from.lo.x)
    transfers.back().from.hi = from.hi;
  else
    transfers.push_back(Transfer::box(bucket.block, from, {to, 0, 0}));
}

void add_image(std::vector<Surroundings::Image>& images, const Surroundings::Image& image) {
  if (image.shift == std::array<double, 3>{}) return;
  if (!images.empty() && images.back().shift == image.shift &&
      images.back().slots.first + images.back().slots.count == image.slots.first)
    images.back().slots.count += image.slots.count;
  else
    images.push_back(image);
}

// These two fill the slots from `first_wall` up to and including `nobody`.

void place_walls(const Surroundings& around, std::size_t dimensions, double* points) {
  std::fill_n(std::ranges::copy(around.wall_points, points).out, dimensions, INFINITY);
}

void fill_walls(const Surroundings& around, const Column& column, std::byte* values) {
  column.fill(values, around.nobody + 1 - around.first_wall);
  if (column.on_walls) column.on_walls(around.wall_points, values);
}

} // namespace

Neighbours::Neighbours(Storage& storage, const Routines& routines)
    : storage_(storage), bucket_plan_(storage.env), particle_plan_(storage.env),
      on_device_(routines.device() ? std::make_unique<DeviceLists>(storage, routines) : nullptr) {}

Neighbours::~Neighbours() = default;

bool Neighbours::prepare(std::source_location site) {
  if (particle_plan_.is_current()) return false;
  Env& env = storage_.env;
  if (!bucket_plan_.is_current()) {
    blocks_.assign(env.owned().size(), {});
    bucket_plan_.build([&](const Block& block) { return bucket_transfers(block); });
  }
  particle_plan_.build([&](const Block& block) { return particle_transfers(block); },
                       [&](Step& step) { step.reads(storage_.buckets, bucket_plan_); });
  env.begin(site).reads(storage_.anchor, particle_plan_);
  if (on_device_)
    on_device_->device().during([&] { build_on_device(); },
                                [&] { env.run<true>([](const Block& /*block*/) {}); });
  else
    env.run<true>([&](const Block& block) { build_list(block); });
  return true;
}

void Neighbours::build_on_device() {
  std::vector<dsl::Gathering> anchors;
  anchors.reserve(blocks_.size());
  for (const Block* block : storage_.env.owned()) {
    blocks_[index(*block)].has_list = false;
    anchors.push_back(storage_.count(*block) > 0 ? describe_points(*block) : dsl::Gathering{});
  }
  on_device_->build(blocks_, std::move(anchors));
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
  std::vector<Transfer> transfers;
  around.first_wall = place(false, [&](Address at, const Bucket& bucket, SlotRange slots) {
    add_transfer(transfers, bucket, slots.first);
    add_image(around.images, {slots, grid.shift(at)});
  });
  around.nobody = place(true, [&](Address at, const Bucket&, SlotRange) {
    grid.add_wall_points(at, around.wall_points);
  });
  return transfers;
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
  gather_points(block, storage_.anchor, points.get());
  around.list.build(around.buckets, points.get(), grid.cutoff() + grid.skin(), around.nobody);
}

void Neighbours::gather_particles(const Block& block, const Store& store, std::byte* values) const {
  std::memcpy(values, store.current(block).origin, storage_.count(block) * store.element_size());
  particle_plan_.gather(block, store, Window::dense(values, store.element_size()));
}

void Neighbours::gather_points(const Block& block, const Store& store, double* points) const {
  const Surroundings& around = blocks_[index(block)];
  const std::size_t dimensions = storage_.grid.dimensions();
  gather_particles(block, store, reinterpret_cast<std::byte*>(points));
  for (const auto& [slots, shift] : around.images)
    for (std::size_t axis = 0; axis < dimensions; ++axis)
      if (const double by = shift[axis]; by != 0)
        for (Slot slot = slots.first; slot < slots.first + slots.count; ++slot)
          points[slot * dimensions + axis] += by;
  place_walls(around, dimensions, points + around.first_wall * dimensions);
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
    return gather_points(block, column.store, port.in.as<double>());
  gather_particles(block, column.store, values);
  fill_walls(around, column, values + around.first_wall * column.size());
}

dsl::Gathering Neighbours::describe_slots(const Block& block, std::size_t size) const {
  const Surroundings& around = blocks_[index(block)];
  dsl::Gathering gathering{&particle_plan_, Index{around.nobody} + 1, storage_.count(block)};
  gathering.last.resize((gathering.length - around.first_wall) * size);
  return gathering;
}

dsl::Gathering Neighbours::describe_points(const Block& block) const {
  const Surroundings& around = blocks_[index(block)];
  dsl::Gathering gathering = describe_slots(block, storage_.position.size());
  place_walls(around, storage_.grid.dimensions(), reinterpret_cast<double*>(gathering.last.data()));
  for (const auto& [slots, shift] : around.images)
    gathering.shifts.push_back({slots.first, slots.count, shift});
  return gathering;
}

std::optional<dsl::Gathering> Neighbours::describe(const Block& block, const Read& read) const {
  const Column& column = storage_.column_of(read.store);
  const bool is_position = &column == &storage_.position;
  dsl::Gathering gathering =
      is_position ? describe_points(block) : describe_slots(block, column.size());
  if (!is_position) fill_walls(blocks_[index(block)], column, gathering.last.data());
  gathering.is_in_place = read.is_first;
  return gathering;
}

} // namespace hpcweave::particle::detail
