/// Extended XYZ, one frame after another. Numbers have the fewest digits that read back exactly.
#pragma once

#include <hpcweave/particle/detail/table.hpp>

namespace hpcweave::particle::detail {

/// An attribute as columns of the file.
struct XyzProperty {
  const Column* column;
  output::Format format;
  bool planar = false; ///< A Vec2, which gets a third column of zeros.
  /// For an Attribute<int> that is to be the species: the names of its values from 1 on.
  const std::vector<std::string>* species = nullptr;
};

class XyzWriter {
public:
  explicit XyzWriter(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  /// A frame's first two lines. Throws if a name cannot stand in the file.
  std::string head(double time, const Storage& storage, Index count,
                   std::span<const XyzProperty> properties) const;
  /// On the lead task: writes frame `number`, in place of that and any later ones. If it throws,
  /// the earlier frames stay as they were.
  void write(Index number, const std::string& head, std::span<const XyzProperty> properties,
             const Table& table);

private:
  std::size_t end_of_frames(Index count) const;

  std::string path_;
  std::optional<std::size_t> end_; ///< Of the last frame that this writer wrote.
};

} // namespace hpcweave::particle::detail
