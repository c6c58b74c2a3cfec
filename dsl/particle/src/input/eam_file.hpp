/// The tables of an EAM file, as the file has them.
#pragma once

#include "text_lines.hpp"

namespace hpcweave::particle::detail {

struct EamFile {
  using Table = std::vector<double>;

  struct Element {
    std::string name;
    double mass;
    Table embedding;
    /// What it gives to an atom of each element; or to all, if there is only one table.
    std::vector<Table> densities;
    /// With each element up to itself.
    std::vector<Table> r_times_pairs;
  };

  double density_spacing, greatest_density, spacing, cutoff;
  std::vector<Element> elements;
};

/// Tells the formats apart by what they hold.
EamFile read_eam_file(TextLines& lines);

} // namespace hpcweave::particle::detail
