// Periodic faces that are joined are interior ones, and say how to bring their cells together.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ --aspects=mpi,omp -O1 %s -o app
// RUN: gmsh -v 1 -2 -clscale 0.1 %root/test/files/Inputs/periodic.geo -o square.msh
// RUN: gmsh -v 1 -3 -order 2 -setnumber solid 1 %root/test/files/Inputs/periodic.geo -format msh2 -o cube.msh
// RUN: gmsh -v 1 -2 %S/Inputs/sector.geo -o sector.msh
// RUN: sed '/^.Periodic/q' sector.msh > unmatched.msh
// RUN: printf '1\n1 3 1\n0\n0\n$EndPeriodic\n' >> unmatched.msh
// RUN: %layouts '1x1 3x2' ./app | FileCheck %s
#include <hpcweave/usgrid.hpp>

#include <cstdio>
#include <numbers>

using namespace hpcweave::usgrid;

namespace {

void attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    std::puts(error.what());
  }
}

/// Prints the boundary's measure, and that of the group "left" within the interior. Across every
/// face, the second cell must lie just beyond it, and a `field` that has the mesh's symmetry must
/// have there the value that is turned.
void measure(const std::string& path, auto field) {
  const Mesh mesh(read_gmsh(path), Periodic::joined);
  const Map& sides = mesh.face_cells();
  Sum<double> boundary, left;
  Sum<int> wrong;
  for_each(mesh.boundary(), mesh.normals(), boundary, [](Vec3 n, auto sum) { sum += norm(n); });
  for_each(mesh.faces("left"), mesh.normals(), ids(mesh.cells())[sides], left,
           [](Vec3 n, Around<Id> cells, auto sum) { sum += cells.is_outside(1) ? 0 : norm(n); });
  for_each(mesh.interior(), mesh.centroids()[sides], mesh.face_centroids(), mesh.normals(),
           mesh.face_shifts(), mesh.face_rotations(), wrong,
           [=](Around<Vec3> x, Vec3 middle, Vec3 n, Vec3 shift, Rotation turn, auto wrong) {
             const Vec3 beyond = x[1] + shift;
             wrong += dot(beyond - middle, n) <= 0 || dot(x[0] - middle, n) >= 0 ||
                      norm(beyond - middle) > 0.3 ||
                      norm(turn * field(x[1]) - field(beyond)) > 1e-9;
           });
  std::printf("boundary %.2f left %.2f wrong %d\n", boundary.value(), left.value(), wrong.value());
  if (mesh.face_all_nodes().rows().size() != mesh.faces().size()) throw Error("wrong nodes");
}

/// Carries a wave once across the square, and prints how much of it is back in place.
void advect() {
  const Mesh mesh(read_gmsh("square.msh"), Periodic::joined);
  const Map& sides = mesh.face_cells();
  const auto wave = [](Vec3 x) { return std::sin(2 * std::numbers::pi * (x[0] + x[1])); };
  Field<double> u(mesh.cells(), "u"), gain(mesh.cells(), "gain");
  for_each(mesh.cells(), mesh.centroids(), write(u), [=](Vec3 x, double& u) { u = 1 + wave(x); });
  Sum<double> mass, amplitude;
  const auto integrate = [&] {
    for_each(mesh.cells(), mesh.centroids(), mesh.measures(), u, mass, amplitude,
             [=](Vec3 x, double area, double u, auto mass, auto amplitude) {
               mass += area * u;
               amplitude += 2 * area * (u - 1) * wave(x);
             });
  };
  integrate();
  const double mass_before = mass.value();

  const Vec3 wind{0.75, 0.25, 0};
  const double dt = 1.0 / 200;
  for (int step = 0; step < 200; ++step) {
    for_each(mesh.interior(), u[sides], mesh.normals(), add(gain, sides),
             [wind](Around<double> u, Vec3 normal, RowOf<double> gain) {
               const double out = dot(wind, normal), flux = out * (out > 0 ? u[0] : u[1]);
               gain[0] -= flux;
               gain[1] += flux;
             });
    for_each(
        mesh.cells(), mesh.measures(), write(u), write(gain),
        [dt](double area, double& u, double& gain) { u += dt * std::exchange(gain, 0) / area; });
  }
  integrate();
  std::printf("conserved %d amplitude %.15f\n", std::abs(mass.value() - mass_before) < 1e-13,
              amplitude.value());
}

} // namespace

int main() {
  const auto uniform = [](Vec3) { return Vec3{1, 2, 3}; };
  measure("square.msh", uniform);
  // CHECK: boundary 0.00 left 1.00 wrong 0
  measure("cube.msh", uniform);
  // CHECK-NEXT: boundary 2.00 left 1.00 wrong 0
  const auto radial = [](Vec3 x) { return x; };
  measure("sector.msh", radial);
  // CHECK-NEXT: boundary 3.14 left 1.00 wrong 0
  advect();
  // CHECK-NEXT: conserved 1 amplitude 0.{{[6-9]}}

  MeshArrays sector = read_gmsh("sector.msh");
  attempt([&] { Mesh(sector, Periodic::joined).periodic_faces(); });
  // CHECK-NEXT: sector.msh: its periodic faces are joined
  for (PeriodicLink& link : sector.periodic) link.transform.clear();
  attempt([&] { Mesh(sector, Periodic::joined).face_shifts(); });
  // CHECK-NEXT: are not a shift or a rotation apart, or the file does not say which
  PeriodicLink& side = *std::ranges::find(sector.periodic, 1, &PeriodicLink::dimension);
  std::swap(side.nodes[0][1], side.nodes[side.nodes.size() / 2][1]);
  attempt([&] { Mesh(sector, Periodic::joined).faces(); });
  // CHECK-NEXT: a periodic face of cell {{[0-9]+}} has no face at the other end
  attempt([&] { Mesh(read_gmsh("unmatched.msh"), Periodic::joined).faces(); });
  // CHECK-NEXT: unmatched.msh: $Periodic names two sides but pairs none of their nodes
  sector.periodic.clear();
  attempt([&] { const Mesh mesh(sector, Periodic::joined); });
  // CHECK-NEXT: sector.msh: the mesh is not periodic
}
