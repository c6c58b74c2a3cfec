/// Reading particles from LAMMPS data files and dumps, and from plain and extended XYZ.
#pragma once

#include <hpcweave/particle/domain.hpp>

#include <array>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <source_location>
#include <span>
#include <string>
#include <vector>

namespace hpcweave::particle {

/// A bond, an angle, a dihedral or an improper, among the particles that have the ids `atoms`.
template <int N> struct Connection {
  Id id = 0;
  int type = 1;
  std::array<Id, N> atoms{};

  bool operator==(const Connection&) const = default;
};

/// What a file says of its particles, in the file's order. docs/formats.md has the names that the
/// maps use.
template <int D> struct Snapshot {
  /// Absent from plain XYZ. A LAMMPS data file does not name its sides, so they are periodic.
  std::optional<Domain<D>> domain;
  std::vector<Id> ids;            ///< 1, 2, 3... where the file has none.
  std::vector<Vec<D>> positions;  ///< As written, so perhaps outside the box.
  std::vector<Vec<D>> velocities; ///< Zero where the file has none.
  std::vector<double> masses;     ///< One where the file neither gives nor implies them.
  /// From 1: the file's own numbers, or else its species as they first appear.
  std::vector<int> types;
  std::vector<std::string> species; ///< The name of type 1, 2, 3..., if the file names its types.
  /// The file's other numbers by name, with all of one particle's before the next's.
  std::map<std::string, std::vector<double>> columns;
  /// Likewise its other words.
  std::map<std::string, std::vector<std::string>> texts{};

  std::vector<Connection<2>> bonds{};
  std::vector<Connection<3>> angles{};
  std::vector<Connection<4>> dihedrals{}, impropers{};

  /// A data file's other sections, such as "Pair Coeffs", as the words of each line.
  std::map<std::string, std::vector<std::vector<std::string>>> sections{};
  /// What is said of the whole, such as "comment", "timestep" or "energy".
  std::map<std::string, std::string> info{};

  /// A column of D numbers for each particle, such as "angular_velocity". Like the velocities, it
  /// is zero where the file has none.
  std::vector<Vec<D>> vectors(const std::string& column) const;
};

struct ReadOptions {
  /// Counts from 0 in a trajectory.
  int frame = 0;
  /// Of a LAMMPS data file, as in "full" or "hybrid sphere charge". It overrides the file's
  /// comment.
  std::string atom_style{};
};

/// Reads any of the formats, gzipped or not. In two dimensions all particles must have one z.
/// Throws an Error that names the line and the cause.
template <int D>
Snapshot<D> read_particles(const std::filesystem::path& path, const ReadOptions& options);

template <int D> Snapshot<D> read_particles(const std::filesystem::path& path, int frame = 0) {
  return read_particles<D>(path, ReadOptions{.frame = frame});
}

namespace detail {

/// What `with` returns for connections.
struct GivenConnections {
  const void* from_file; ///< the snapshot's vector
  std::function<void(std::source_location)> add;
};

/// Throws if the snapshot has a kind of connection that is not among those `taken`.
template <int D>
void check_taken(const Snapshot<D>& snapshot, std::span<const GivenConnections> taken,
                 std::source_location site);

/// `read_particles`, for the contents of the file `name`.
template <int D>
Snapshot<D> parse_particles(std::istream& input, const std::string& name,
                            const ReadOptions& options = {});

} // namespace detail
} // namespace hpcweave::particle
