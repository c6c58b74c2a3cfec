// Reads a Gmsh file and prints its size.
#include <hpcweave/usgrid.hpp>

#include <cstdio>

using namespace hpcweave::usgrid;

int main(int argc, char** argv) {
  std::string path;
  parse_options(argc, argv, {{"mesh", path, "a Gmsh file", required()}});

  const Mesh mesh(read_gmsh(path));
  Sum<double> total;
  for_each(mesh.cells(), mesh.measures(), total,
           [](double measure, auto total) { total += measure; });
  std::printf("nodes %d cells %d measure %.15g\n", mesh.nodes().size(), mesh.cells().size(),
              total.value());
}
