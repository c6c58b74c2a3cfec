/// The title, counts and bounds with which a LAMMPS data file starts.
#pragma once

#include "text_lines.hpp"

#include <hpcweave/particle/domain.hpp>

#include <map>

namespace hpcweave::particle::detail {

/// Lines of values do, and the names of sections do not.
bool starts_as_number(std::string_view word);

struct DataHeader {
  std::string title;
  /// By their names in lower case, such as "atoms" and "bond types".
  std::map<std::string, std::int64_t> counts;
  /// Two-dimensional files may leave z to this default.
  Domain<3> box{{0, 0, -0.5}, {0, 0, 0.5}};

  std::int64_t count(const std::string& name) const {
    return counts.contains(name) ? counts.at(name) : 0;
  }
};

/// Stops on the name of the first section.
DataHeader read_data_header(TextLines& lines);

} // namespace hpcweave::particle::detail
