/// Reading particles from LAMMPS data files, and from plain and extended XYZ.
#pragma once

#include <hpcweave/particle/domain.hpp>

#include <filesystem>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hpcweave::particle {

/// What a file says of its particles, in the file's order.
template <int D> struct Snapshot {
  /// Absent from plain XYZ. A LAMMPS data file does not name its sides, so they are periodic.
  std::optional<Domain<D>> domain;
  std::vector<Id> ids;              ///< 1, 2, 3... where the file has none.
  std::vector<Vec<D>> positions;    ///< As written, so perhaps outside the box.
  std::vector<Vec<D>> velocities;   ///< Zero where the file has none.
  std::vector<double> masses;       ///< One where the file has none.
  std::vector<int> types;           ///< From 1. XYZ's species are numbered as they first appear.
  std::vector<std::string> species; ///< The name of type 1, 2, 3..., if the file names its types.
  /// The file's other numbers by name, with all of one particle's before the next's.
  std::map<std::string, std::vector<double>> columns;
};

/// Reads XYZ if the name ends in `.xyz` or `.extxyz`, and otherwise LAMMPS data. `frame` counts
/// from 0 in a trajectory. In two dimensions all particles must have one z. Throws an Error that
/// names the line and the cause.
template <int D> Snapshot<D> read_particles(const std::filesystem::path& path, int frame = 0);

namespace detail {

/// `name` stands for the input in messages.
Snapshot<3> read_lammps_data(std::istream& input, const std::string& name);
Snapshot<3> read_xyz(std::istream& input, const std::string& name, int frame);

} // namespace detail
} // namespace hpcweave::particle
