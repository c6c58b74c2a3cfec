// Chooses the reader for a file, and fits what it read to the number of dimensions.
#include "readers.hpp"

#include <hpcweave/detail/input_file.hpp>

#include <algorithm>
#include <utility>

namespace hpcweave::particle {
namespace detail {
namespace {

enum class FileFormat { xyz, lammps_dump, lammps_data };

FileFormat format_of(TextLines& lines, const std::string& name) {
  std::filesystem::path path = lower_case(name);
  if (path.extension() == ".gz") path.replace_extension();
  lines.mark();
  lines.next_with_words();
  const Words& first = lines.words();
  const bool is_dump = !first.empty() && lower_case(first[0]) == "item:";
  const bool is_count = first.size() == 1 && to_integer(first[0]);
  const bool has_atom = is_count && lines.next() && lines.next_with_words() &&
                        lines.words().size() >= 4 && to_real(lines.words()[3]);
  lines.rewind();

  if (is_dump) return FileFormat::lammps_dump;
  // A pipe's name has no extension.
  const bool is_xyz = path.has_extension() ? path.extension().string().ends_with("xyz") : is_count;
  return is_xyz || has_atom ? FileFormat::xyz : FileFormat::lammps_data;
}

Snapshot<3> read_solid(std::istream& input, const std::string& name, const ReadOptions& options,
                       int dimensions) {
  if (options.frame < 0) throw Error(name, ": there is no frame ", options.frame, "; count from 0");
  TextLines lines(input, name);
  const FileFormat format = format_of(lines, name);
  if (format == FileFormat::xyz) return read_xyz(lines, options.frame, dimensions);
  if (format == FileFormat::lammps_dump) return read_lammps_dump(lines, options.frame, dimensions);
  if (options.frame != 0) throw Error(name, ": a LAMMPS data file has no frame ", options.frame);
  return read_lammps_data(lines, options.atom_style);
}

Snapshot<2> flatten(Snapshot<3> solid, const std::string& name) {
  const auto in_plane = [](const Vec3& v) { return Vec2{v[0], v[1]}; };
  Snapshot<2> flat;
  if (const auto& box = solid.domain) {
    if (box->tilt[0][2] != 0 || box->tilt[1][2] != 0)
      throw Error(name, ": the box leans out of the x-y plane, so the file is not two-dimensional");
    flat.domain = {in_plane(box->lower),
                   in_plane(box->upper),
                   {box->sides[0], box->sides[1]},
                   {in_plane(box->tilt[0]), in_plane(box->tilt[1])}};
  }
  for (std::size_t i = 0; i < solid.ids.size(); ++i) {
    if (solid.positions[i][2] != solid.positions[0][2] || solid.velocities[i][2] != 0)
      throw Error(name, ": particle ", solid.ids[i],
                  " leaves the plane z = ", solid.positions[0][2],
                  ", so the file is not two-dimensional");
    flat.positions.push_back(in_plane(solid.positions[i]));
    flat.velocities.push_back(in_plane(solid.velocities[i]));
  }
  flat.ids = std::move(solid.ids);
  flat.masses = std::move(solid.masses);
  flat.types = std::move(solid.types);
  flat.species = std::move(solid.species);
  flat.columns = std::move(solid.columns);
  flat.texts = std::move(solid.texts);
  flat.bonds = std::move(solid.bonds);
  flat.angles = std::move(solid.angles);
  flat.dihedrals = std::move(solid.dihedrals);
  flat.impropers = std::move(solid.impropers);
  flat.sections = std::move(solid.sections);
  flat.info = std::move(solid.info);
  return flat;
}

} // namespace

void set_edge(Domain<3>& box, int axis, Vec3 edge) {
  const double length = std::exchange(edge[axis], 0);
  box.upper[axis] = box.lower[axis] + length;
  // Cells made from lengths and angles carry cos(90 degrees), which rounds to 6e-17.
  box.tilt[axis] = norm(edge) > 1e-14 * std::abs(length) ? edge : Vec3{};
}

template <int D>
Snapshot<D> parse_particles(std::istream& input, const std::string& name,
                            const ReadOptions& options) {
  if constexpr (D == 2)
    return flatten(read_solid(input, name, options, D), name);
  else
    return read_solid(input, name, options, D);
}

template <int D>
void check_taken(const Snapshot<D>& snapshot, std::span<const GivenConnections> taken,
                 std::source_location site) {
  const auto check = [&](const auto& connections, const char* kind) {
    if (connections.empty() ||
        std::ranges::count(taken, &connections, &GivenConnections::from_file) > 0)
      return;
    throw error_at(site, "the file has ", connections.size(), " ", kind,
                   ", which this program would leave out; give them a place, as in {with(", kind,
                   ", snapshot.", kind, ")}, or clear them from the snapshot");
  };
  check(snapshot.bonds, "bonds");
  check(snapshot.angles, "angles");
  check(snapshot.dihedrals, "dihedrals");
  check(snapshot.impropers, "impropers");
  if (snapshot.sections.contains("CMAP"))
    throw error_at(site, "the file has CMAP's cross terms, which this program would leave out; "
                         "take that section out of the snapshot once you have dealt with it");
}

template void check_taken(const Snapshot<2>&, std::span<const GivenConnections>,
                          std::source_location);
template void check_taken(const Snapshot<3>&, std::span<const GivenConnections>,
                          std::source_location);
template Snapshot<2> parse_particles(std::istream&, const std::string&, const ReadOptions&);
template Snapshot<3> parse_particles(std::istream&, const std::string&, const ReadOptions&);

} // namespace detail

template <int D>
Snapshot<D> read_particles(const std::filesystem::path& path, const ReadOptions& options) {
  hpcweave::detail::InputFile file(path);
  return detail::parse_particles<D>(file, path, options);
}

template <int D> std::vector<Vec<D>> Snapshot<D>::vectors(const std::string& column) const {
  std::vector<Vec<D>> result(ids.size());
  if (!columns.contains(column)) return result;
  const std::vector<double>& numbers = columns.at(column);
  if (numbers.size() != D * ids.size())
    throw Error("column '", column, "' has ", numbers.size(), " numbers, not ", D, " for each of ",
                ids.size(), " particles");
  for (std::size_t i = 0; i < numbers.size(); ++i) result[i / D][int(i % D)] = numbers[i];
  return result;
}

template std::vector<Vec2> Snapshot<2>::vectors(const std::string&) const;
template std::vector<Vec3> Snapshot<3>::vectors(const std::string&) const;
template Snapshot<2> read_particles(const std::filesystem::path&, const ReadOptions&);
template Snapshot<3> read_particles(const std::filesystem::path&, const ReadOptions&);

} // namespace hpcweave::particle
