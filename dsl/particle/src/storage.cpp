#include <hpcweave/particle/detail/storage.hpp>

#include <numeric>

namespace hpcweave::particle::detail {
namespace {

Box beyond(const BucketGrid& grid, int axis, bool upper) {
  Box box = Box::everything();
  if (upper)
    box.lo[axis] = grid.counts()[axis];
  else
    box.hi[axis] = 0;
  return box;
}

void add_sides(const BucketGrid& grid, Boundary& boundary) {
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    if (!grid.axis(axis).periodic()) continue;
    Address period;
    period[axis] = grid.counts()[axis];
    boundary.add_reference(beyond(grid, axis, false), {period});
    boundary.add_reference(beyond(grid, axis, true), {Address{} - period});
  }
  boundary.add_arithmetic(Box::everything(), [&grid](const Box& box, Window buckets) {
    for_each_address(box, [&](Address at) {
      *buckets.as<Bucket>(at - box.lo) = {Bucket::wall,
                                          {0, checked_slots(grid.wall_lattice(at).volume())}};
    });
  });
}

} // namespace

std::string place(std::source_location site) {
  return std::string(site.file_name()) + ':' + std::to_string(site.line()) + ": ";
}

Slot checked_slots(Index size) {
  if (size >= INT32_MAX)
    throw Error("a block and the buckets around it hold ", size, " particles, over the limit of ",
                INT32_MAX - 1);
  return Slot(size);
}

std::vector<std::size_t> order_by_id(std::span<const Id> ids) {
  std::vector<std::size_t> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return ids[i]; });
  return order;
}

Column::Column(Storage& storage, std::string name, std::size_t size, const void* initial)
    : storage(storage), store(storage.env, std::move(name), size, Layout::ragged), initial(size) {
  for (const Column* other : storage.columns)
    if (other->store.name() == store.name())
      throw Error("these particles already have an attribute '", store.name(), "'");
  if (initial != nullptr) std::memcpy(this->initial.data(), initial, size);
  storage.columns.push_back(this);
}

Column::~Column() {
  std::erase(storage.columns, this);
  if (storage.sizing.checked() == this) storage.sizing.note_change();
}

void Column::fill(std::byte* values, std::size_t count) const {
  copy({const_cast<std::byte*>(initial.data()), {}}, Window::dense(values, initial.size()),
       {Index(count), 1, 1}, initial.size());
}

Storage::Storage(const BucketGrid& grid, Env& env)
    : grid(grid), env(env), id(*this, "id", sizeof(Id)),
      position(*this, "position", grid.dimensions() * sizeof(double)),
      anchor(env, "sorted position", position.size(), Layout::ragged),
      buckets(env, "buckets", sizeof(Bucket), grid.has_pairs() ? Layout::dense : Layout::ragged) {
  position.store.holds<double>();
  env.insert_joints();
  add_sides(grid, buckets.boundary());
}

std::vector<Index> Storage::counts() const {
  std::vector<Index> counts;
  counts.reserve(env.owned().size());
  for (const Block* block : env.owned()) counts.push_back(count(*block));
  return counts;
}

const Column& Storage::column_of(const Store& store) const {
  return **std::ranges::find(columns, &store, [](const Column* column) { return &column->store; });
}

void Storage::check_owns(const Column& column, std::source_location site) const {
  if (&column.storage != this)
    throw Error(place(site), "attribute '", column.store.name(), "' belongs to other particles");
}

void Storage::initialise(const Block& block, Column& column) const {
  column.fill(column.store.resize(block, count(block)).origin, count(block));
}

} // namespace hpcweave::particle::detail
