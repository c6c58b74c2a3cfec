// Heat conduction by finite volumes, on a Gmsh mesh such as cube.geo's. The body starts at 0, the
// faces of the group "hot" are held at 1, and the rest of its surface is insulated.
#include <hpcweave/usgrid.hpp>

#include <cstdio>

using namespace hpcweave::usgrid;

int main(int argc, char** argv) {
  std::string path, output;
  double duration = 0.01;
  parse_options(argc, argv,
                {{"mesh", path, "a Gmsh file", required()},
                 {"time", duration, "how long the body is heated", positive()},
                 {"out", output, "write the temperature to this XDMF file"}});

  const Mesh mesh(read_gmsh(path));
  const Map& sides = mesh.face_cells();
  const Subset faces = mesh.interior() | mesh.faces("hot");

  // A face's area over the distance that heat travels across it.
  Field<double> conductance(mesh.faces(), "conductance"), total(mesh.cells(), "total conductance");
  for_each(faces, mesh.normals(), mesh.face_centroids(), mesh.centroids()[sides],
           write(conductance), add(total, sides),
           [](Vec3 normal, Vec3 middle, Around<Vec3> x, double& c, RowOf<double> total) {
             c = norm(normal) / norm((x.is_outside(1) ? middle : x[1]) - x[0]);
             total[0] = total[1] = c;
           });

  Min<double> longest_step;
  for_each(mesh.cells(), mesh.measures(), total, longest_step,
           [](double size, double total, auto step) { step.offer(size / total); });
  const double steps = std::ceil(2 * duration / longest_step.value()), dt = duration / steps;

  Field u(mesh.cells(), "temperature"), gain(mesh.cells(), "gain");
  u.set_outside(1.0);
  for (Index step = 0; step < Index(steps); ++step) {
    for_each(faces, conductance, u[sides], add(gain, sides),
             [](double c, Around<double> u, RowOf<double> gain) {
               gain[0] += c * (u[1] - u[0]);
               gain[1] -= c * (u[1] - u[0]);
             });
    for_each(mesh.cells(), mesh.measures(), write(u), write(gain),
             [dt](double size, double& u, double& gain) {
               u += dt * gain / size;
               gain = 0;
             });
  }

  Sum<double> heat;
  for_each(mesh.cells(), mesh.measures(), u, heat,
           [](double size, double u, auto heat) { heat += size * u; });
  std::printf("heat %.15g\n", heat.value());
  if (!output.empty()) Series(output).write(duration, u);
}
