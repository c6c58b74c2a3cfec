#include <hpcweave/particle/detail/table.hpp>

#include <filesystem>

namespace hpcweave::particle::detail {
namespace {

constexpr std::size_t rows_at_once = 1 << 14;
constexpr double longest_side = 1000;

} // namespace

std::string Table::folder_of(const std::string& path) {
  return std::filesystem::path(path).parent_path();
}

void Table::for_each_row(const std::function<void(const Row&)>& visit) const {
  std::size_t row_size = 0;
  for (const Column* column : columns_) row_size += column->size();
  const std::size_t count = scratch_.size() / row_size;

  hpcweave::detail::SortedRows sorted(folder_, row_size);
  for (std::size_t first = 0; first < count; first += rows_at_once) {
    const std::size_t batch = std::min(rows_at_once, count - first);
    Bytes rows(batch * row_size);
    std::size_t offset = 0;
    for (const Column* column : columns_) {
      const std::size_t size = column->size();
      const Bytes values = scratch_.read(offset * count + first * size, batch * size);
      for (std::size_t i = 0; i < batch; ++i)
        std::memcpy(&rows[i * row_size + offset], &values[i * size], size);
      offset += size;
    }
    for (ByteReader reader(rows); !reader.done();) {
      const ByteView row = reader.raw(row_size);
      sorted.add(ByteReader(row).value<Id>(), row.data());
    }
  }

  const std::size_t point_size = storage_.position.size();
  sorted.drain([&](ByteView rows) {
    for (ByteReader reader(rows); !reader.done();) {
      Row row{reader.value<Id>(), {}, {}};
      std::memcpy(row.point.data(), reader.raw(point_size).data(), point_size);
      storage_.grid.box().wrap(row.point.data());
      row.values = reader.raw(row_size - sizeof(Id) - point_size);
      visit(row);
    }
  });
}

Drawing::Drawing(const BucketGrid& grid, double diameter)
    : bounds_{grid.box().bounds(0), grid.box().bounds(1)},
      pixel_(std::max(bounds_[0].length(), bounds_[1].length()) / longest_side),
      radius_(std::max(diameter / 2 / pixel_, std::sqrt(0.5))) {
  if (!(diameter > 0)) throw Error("cannot draw particles with a diameter of ", diameter);
  for (int k = 0; k < 2; ++k)
    pixels_[k] = std::max<Index>(std::llround(bounds_[k].length() / pixel_), 1);
}

void Drawing::add(Canvas& canvas, const std::array<double, 3>& point, double value) const {
  std::array<double, 2> middle{};
  Box around{{}, ones};
  for (int k = 0; k < 2; ++k) {
    middle[k] = (point[k] - bounds_[k].least) / pixel_ - 0.5;
    if (!std::isfinite(middle[k])) return;
    around.lo[k] = Index(std::clamp(middle[k] - radius_, 0.0, double(pixels_[k])));
    around.hi[k] = Index(std::clamp(middle[k] + radius_ + 1, 0.0, double(pixels_[k])));
  }
  for_each_address(around, [&](Address at) {
    if (std::hypot(double(at.x) - middle[0], double(at.y) - middle[1]) <= radius_)
      canvas.stack(at.x, at.y, point[2], value);
  });
}

} // namespace hpcweave::particle::detail
