#include <hpcweave/particle/input.hpp>

#include "text_lines.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

namespace hpcweave::particle {
namespace {

Snapshot<3> read_file(const std::filesystem::path& path, int frame) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(path.string(), ": ", std::generic_category().message(errno));
  const std::string extension = detail::lower_case(path.extension().string());
  if (extension == ".xyz" || extension == ".extxyz")
    return detail::read_xyz(file, path.string(), frame);
  if (frame != 0) throw Error(path.string(), ": a LAMMPS data file has no frame ", frame);
  return detail::read_lammps_data(file, path.string());
}

Snapshot<2> flatten(Snapshot<3> solid, const std::filesystem::path& path) {
  const auto in_plane = [](const Vec3& v) { return Vec2{v[0], v[1]}; };
  Snapshot<2> flat;
  if (const auto& box = solid.domain)
    flat.domain = {in_plane(box->lower), in_plane(box->upper), {box->sides[0], box->sides[1]}};
  for (std::size_t i = 0; i < solid.ids.size(); ++i) {
    if (solid.positions[i][2] != solid.positions[0][2] || solid.velocities[i][2] != 0)
      throw Error(path.string(), ": particle ", solid.ids[i],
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
  return flat;
}

} // namespace

template <int D> Snapshot<D> read_particles(const std::filesystem::path& path, int frame) {
  if constexpr (D == 2)
    return flatten(read_file(path, frame), path);
  else
    return read_file(path, frame);
}

template Snapshot<2> read_particles(const std::filesystem::path&, int);
template Snapshot<3> read_particles(const std::filesystem::path&, int);

} // namespace hpcweave::particle
