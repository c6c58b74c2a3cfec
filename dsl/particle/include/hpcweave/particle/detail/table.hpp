/// Attributes side by side on the lead task, for files and pictures. They wait on disk, so that its
/// memory does not grow with the number of particles.
#pragma once

#include <hpcweave/frame.hpp>
#include <hpcweave/particle/detail/storage.hpp>
#include <hpcweave/picture.hpp>

namespace hpcweave::particle::detail {

class Table {
public:
  /// Collective, and runs no kernel. The scratch file goes beside `path`.
  Table(const Storage& storage, const std::vector<const Column*>& columns, const std::string& path)
      : storage_(storage), columns_{&storage.id, &storage.position}, folder_(folder_of(path)),
        scratch_(folder_) {
    columns_.insert(columns_.end(), columns.begin(), columns.end());
    for (const Column* column : columns_)
      column->store.stream([&](const Block&, ByteView values) { scratch_.append(values); });
  }

  /// One particle.
  struct Row {
    Id id;
    std::array<double, 3> point; ///< Inside the domain along its periodic axes.
    ByteView values;             ///< Of the columns, one after another.
  };

  /// On the lead task: visits the particles in the order of their ids.
  void for_each_row(const std::function<void(const Row&)>& visit) const;

private:
  static std::string folder_of(const std::string& path);

  const Storage& storage_;
  std::vector<const Column*> columns_;
  std::string folder_;
  hpcweave::detail::ScratchFile scratch_;
};

/// Particles as discs, seen down the z axis.
class Drawing {
public:
  /// Throws unless the diameter is positive.
  Drawing(const BucketGrid& grid, double diameter);

  Index width() const { return pixels_[0]; }
  Index height() const { return pixels_[1]; }
  void add(Canvas& canvas, const std::array<double, 3>& point, double value) const;

private:
  std::array<Cell::Interval, 2> bounds_;
  double pixel_, radius_; ///< The radius is in pixels.
  std::array<Index, 2> pixels_{};
};

} // namespace hpcweave::particle::detail
