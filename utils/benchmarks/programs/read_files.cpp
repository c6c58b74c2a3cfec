// Writes a file of about so many elements, and prints the processor time that reading it takes.
#include <hpcweave/particle.hpp>
#include <hpcweave/sgrid.hpp>
#include <hpcweave/usgrid.hpp>

#include <sys/resource.h>

#include <filesystem>
#include <fstream>
#include <iostream>

using namespace hpcweave;

namespace {

const std::string folder = "read-files", path = folder + "/input";

void time_reading(Index elements, const std::function<void()>& read) {
  const auto seconds = [](timeval time) {
    return double(time.tv_sec) + 1e-6 * double(time.tv_usec);
  };
  rusage before{}, after{};
  getrusage(RUSAGE_SELF, &before);
  read();
  getrusage(RUSAGE_SELF, &after);
  std::cout << "elements " << elements << " user "
            << seconds(after.ru_utime) - seconds(before.ru_utime) << " system "
            << seconds(after.ru_stime) - seconds(before.ru_stime) << '\n';
}

/// A square of quadrangles.
void write_mesh(Index side, bool in_blocks) {
  const Index row = side + 1, nodes = row * row, cells = side * side;
  std::ofstream file(path);
  file << "$MeshFormat\n" << (in_blocks ? "4.1" : "2.2") << " 0 8\n$EndMeshFormat\n$Nodes\n";
  if (in_blocks) file << "1 " << nodes << " 1 " << nodes << "\n2 1 0 ";
  file << nodes << '\n';
  for (Index n = 1; in_blocks && n <= nodes; ++n) file << n << '\n';
  for (Index n = 0; n < nodes; ++n) {
    if (!in_blocks) file << n + 1 << ' ';
    file << n % row << ".125 " << n / row << ".375 0\n";
  }
  file << "$EndNodes\n$Elements\n";
  if (in_blocks) file << "1 " << cells << " 1 " << cells << "\n2 1 3 ";
  file << cells << '\n';
  for (Index n = 0; n < cells; ++n) {
    const Index corner = n + n / side + 1;
    file << n + 1 << (in_blocks ? " " : " 3 2 1 1 ") << corner << ' ' << corner + 1 << ' '
         << corner + row + 1 << ' ' << corner + row << '\n';
  }
  file << "$EndElements\n";
}

/// Each line is an id, a type and a position, after `head`.
void write_particles(Index count, const std::string& head) {
  std::ofstream file(path);
  file << head;
  for (Index n = 0; n < count; ++n)
    file << n + 1 << " 1 " << n % 100 << ".125 " << n / 100 % 100 << ".375 " << n % 97 << ".5\n";
}

void read_particles(const std::string& kind, Index count) {
  const std::string number = std::to_string(count);
  if (kind == "xyz")
    write_particles(count, number + "\nProperties=id:I:1:type:I:1:pos:R:3\n");
  else if (kind == "data")
    write_particles(count, "title\n" + number + " atoms\n1 atom types\n0 100 xlo xhi\n" +
                               "0 100 ylo yhi\n0 100 zlo zhi\n\nAtoms\n\n");
  else
    write_particles(count, "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n" + number +
                               "\nITEM: BOX BOUNDS pp pp pp\n0 100\n0 100\n0 100\n" +
                               "ITEM: ATOMS id type x y z\n");
  time_reading(count, [] { particle::read_particles<3>(path); });
}

void read_cube(const std::string& kind, Index side) {
  sgrid::Field u(sgrid::Grid<3>({side, side, side}), "u");
  u.fill([](sgrid::Cell at) { return at.x + at.y * at.z; });
  kind == "frame" ? Series(path).write(0, u) : write_npy(path, u);
  time_reading(side * side * side, [&] {
    if (kind == "frame")
      read_frame(path, 0, u);
    else
      read_npy(path, u, {.axes = kind == "npy" ? "zyx" : "xyz"});
  });
}

void read_set(Index count) {
  std::vector<Vec3> points(count);
  for (Index n = 0; n < count; ++n) points[n] = {double(n * 7919 % 3163), double(n % 3167), 0};
  usgrid::Field u(usgrid::Set("scattered", points), "u");
  write_npy(path, u);
  time_reading(count, [&] { read_npy(path, u); });
}

} // namespace

int main(int argc, char** argv) {
  std::string kind;
  Index count = 1'000'000;
  parse_options(
      argc, argv,
      {{"kind", kind, "of file",
        one_of({"msh22", "msh41", "xyz", "data", "dump", "npy", "transposed", "frame", "set"})},
       {"n", count, "elements", at_least(1)}});
  std::filesystem::create_directory(folder);
  if (kind.starts_with("msh")) {
    const auto side = std::lround(std::sqrt(count));
    write_mesh(side, kind == "msh41");
    time_reading(side * side, [] { usgrid::read_gmsh(path); });
  } else if (kind == "xyz" || kind == "data" || kind == "dump") {
    read_particles(kind, count);
  } else if (kind == "set") {
    read_set(count);
  } else {
    read_cube(kind, std::lround(std::cbrt(count)));
  }
  std::filesystem::remove_all(folder);
}
