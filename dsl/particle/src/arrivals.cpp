#include <hpcweave/particle/detail/arrivals.hpp>

namespace hpcweave::particle::detail {
namespace {

constexpr Id id_limit = Id{1} << 62;

/// The cells of `lattice` that are in `buckets`, up to rounding. Those outside the domain count
/// as in its outermost buckets. Each cell is in one block, since neighbours round alike.
Box cells_in(const Lattice& lattice, const BucketGrid& grid, const Box& buckets) {
  Box cells = lattice.cells;
  for (int k = 0; k < grid.dimensions(); ++k) {
    const auto first_in = [&](Index bucket) {
      const Cell::Interval axis = grid.box().bounds(k);
      const double edge = axis.least + axis.length() * double(bucket) / double(grid.counts()[k]);
      const double cell = std::ceil((edge - lattice.lower[k]) / lattice.spacing[k] - 0.5);
      return Index(std::clamp(cell, 0.0, double(lattice.cells.hi[k])));
    };
    if (buckets.lo[k] > 0) cells.lo[k] = first_in(buckets.lo[k]);
    if (buckets.hi[k] < grid.counts()[k]) cells.hi[k] = first_in(buckets.hi[k]);
  }
  return cells;
}

} // namespace

Lattice::Lattice(std::span<const double> lower, std::span<const double> upper, double spacing,
                 std::source_location site) {
  double total = 1;
  for (int k = 0; k < std::ssize(lower); ++k) {
    if (!(spacing > 0 && upper[k] > lower[k]))
      throw Error(place(site), "a lattice needs a positive spacing, and an upper corner that is "
                               "above its lower along every axis");
    const double count = std::max(std::round((upper[k] - lower[k]) / spacing), 1.0);
    total *= count;
    if (!(total < 0x1p50))
      throw Error(place(site), "a spacing of ", spacing, " gives more than 2^50 particles");
    cells.hi[k] = Index(count);
    this->lower[k] = lower[k];
    this->spacing[k] = (upper[k] - lower[k]) / count;
  }
}

std::array<double, 3> Lattice::point(Address cell) const {
  std::array<double, 3> point{};
  for (int k = 0; k < 3; ++k) point[k] = lower[k] + (double(cell[k]) + 0.5) * spacing[k];
  return point;
}

Arrivals::Arrivals(Storage& storage, std::span<const Id> ids, std::span<const double> points,
                   std::vector<Given> given, std::source_location site)
    : storage_(storage), given_(std::move(given)),
      size_(std::ssize(points) / storage.grid.dimensions()), sorted_ids_(ids.begin(), ids.end()) {
  given_.push_back({&storage.id, ids.data(), ids.size()});
  given_.push_back({&storage.position, points.data(), size_});
  check_values(site);
  if (size_ == 0) return;

  std::ranges::sort(sorted_ids_);
  least_id_ = sorted_ids_.front();
  greatest_id_ = sorted_ids_.back();
  for (const Id id : {least_id_, greatest_id_})
    if (id < 0 || id > id_limit) throw Error(place(site), "id ", id, " is not from 0 to 2^62");
  if (const auto twice = std::ranges::adjacent_find(sorted_ids_); twice != sorted_ids_.end())
    throw Error(place(site), "id ", *twice, " is given to two new particles");

  const BucketGrid& grid = storage.grid;
  const Block* block = &storage.env.block(0);
  for (Index i = 0; i < size_; ++i) {
    std::array<double, 3> point{};
    std::copy_n(&points[i * grid.dimensions()], grid.dimensions(), point.begin());
    check_point(ids[i], point.data(), site);
    grid.wrap(point.data());
    block = storage.env.find(grid.bucket_of(point.data()), block);
    blocks_.emplace_back(block->id, i);
  }
  std::ranges::sort(blocks_);
}

Arrivals::Arrivals(Storage& storage, Id first_id, const Lattice& lattice, std::vector<Given> given,
                   std::source_location site)
    : storage_(storage), given_(std::move(given)), size_(lattice.cells.volume()),
      least_id_(first_id), greatest_id_(first_id + size_ - 1), lattice_(lattice) {
  given_.push_back({&storage.id, nullptr, size_});
  given_.push_back({&storage.position, nullptr, size_});
  check_values(site);
  check_point(least_id_, lattice.point({}).data(), site);
  check_point(greatest_id_, lattice.point(lattice.cells.hi - ones).data(), site);
  // A wall that leans may cut off any corner.
  for_each_address({{}, ones + ones}, [&](Address corner) {
    const Address cell = corner * (lattice.cells.hi - ones);
    check_point(least_id_ + lattice.cells.offset_of(cell), lattice.point(cell).data(), site);
  });
  std::size_t bytes = 0;
  for (const Column* column : storage.columns) bytes += column->size();
  require_memory(double(size_) * double(bytes) / storage.env.task().count,
                 "a lattice of " + std::to_string(size_) + " particles");
}

void Arrivals::check_point(Id id, const double* point, std::source_location site) const {
  if (!storage_.grid.allows({point, std::size_t(storage_.grid.dimensions())}))
    throw Error(place(site), "new particle ", id, " ", storage_.grid.objection(point));
}

void Arrivals::check_values(std::source_location site) const {
  for (const Given& each : given_) {
    storage_.check_owns(*each.column, site);
    const std::string& name = each.column->store.name();
    if (std::ranges::count(given_, each.column, &Given::column) > 1)
      throw Error(place(site), "new particles are given '", name, "' twice");
    if (each.count && Index(*each.count) != size_)
      throw Error(place(site), size_, " new particles are given ", *each.count, " values of '",
                  name, "'");
  }
}

void Arrivals::find_taken(const Block& block, Min<Id>& taken) const {
  for (const Id id : std::span(storage_.id.store.current(block).as<Id>(), storage_.count(block)))
    if (std::ranges::binary_search(sorted_ids_, id))
      taken.contribute(hpcweave::detail::Extreme<Id, -1>{id, {id, 0, 0}});
}

std::vector<Index> Arrivals::joining(const Block& block) const {
  std::vector<Index> numbers;
  if (lattice_) {
    const Box cells = cells_in(*lattice_, storage_.grid, block.box);
    numbers.reserve(checked_slots(cells.volume()));
    for_each_address(cells, [&](Address at) { numbers.push_back(lattice_->cells.offset_of(at)); });
  }
  for (const auto& entry :
       std::ranges::equal_range(blocks_, block.id, {}, &std::pair<BlockId, Index>::first))
    numbers.push_back(entry.second);
  return numbers;
}

void Arrivals::write(const Column& column, std::span<const Index> numbers,
                     std::byte* values) const {
  const auto given = std::ranges::find(given_, &column, &Given::column);
  if (given == given_.end()) return column.fill(values, numbers.size());
  const std::size_t size = column.size(), stride = given->count ? size : 0;
  for (const Index number : numbers) {
    if (given->values != nullptr) {
      std::memcpy(values, static_cast<const std::byte*>(given->values) + number * stride, size);
    } else if (&column == &storage_.id) {
      const Id id = least_id_ + number;
      std::memcpy(values, &id, size);
    } else {
      std::memcpy(values, lattice_->point(lattice_->cells.address_at(number)).data(), size);
    }
    values += size;
  }
}

Slot Arrivals::append_to(const Block& block) const {
  const std::vector<Index> numbers = joining(block);
  const Slot before = storage_.count(block), after = checked_slots(before + std::ssize(numbers));
  if (after == before) return after;
  for (Column* column : storage_.columns) {
    std::byte* values = column->store.resize(block, after).origin;
    values = std::copy_n(column->store.current(block).origin, before * column->size(), values);
    write(*column, numbers, values);
    // With a cutoff, the migration does this.
    if (column == &storage_.position && !storage_.grid.has_pairs())
      for (std::size_t i = 0; i < numbers.size(); ++i)
        storage_.grid.wrap(reinterpret_cast<double*>(values + i * column->size()));
  }
  return after;
}

} // namespace hpcweave::particle::detail
