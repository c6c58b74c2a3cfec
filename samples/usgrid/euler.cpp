// Euler's equations by finite volumes, with a loop over faces as in OP2's Airfoil. It runs Sod's
// shock tube between walls, on a mesh from x = 0 to 1 whose cells are in the groups "left" and
// "right": see tube.geo.
#include <hpcweave/usgrid.hpp>

#include <cstdio>

using namespace hpcweave::usgrid;

constexpr double heat_ratio = 1.4, courant = 1.5;

using State = Vec<5>; // density, momentum and energy

State at_rest(double density, double pressure) {
  return {density, 0, 0, 0, pressure / (heat_ratio - 1)};
}
Vec3 momentum(const State& q) { return {q[1], q[2], q[3]}; }
double pressure(const State& q) {
  return (heat_ratio - 1) * (q[4] - 0.5 * dot(momentum(q), momentum(q)) / q[0]);
}

// What leaves through a face, and its area times the fastest wave across it.
struct Flow {
  State flux;
  double rate;
};

Flow flow(const State& q, const Vec3& normal) {
  const double p = pressure(q), across = dot(momentum(q), normal) / q[0];
  return {across * q + p * State{0, normal[0], normal[1], normal[2], across},
          std::abs(across) + std::sqrt(heat_ratio * p / q[0] * dot(normal, normal))};
}

Flow rusanov(const State& inner, const State& outer, const Vec3& normal) {
  const Flow a = flow(inner, normal), b = flow(outer, normal);
  const double rate = std::max(a.rate, b.rate);
  return {0.5 * (a.flux + b.flux - rate * (outer - inner)), rate};
}

State mirrored(const State& q, const Vec3& normal) {
  const Vec3 m = momentum(q) - 2 * dot(momentum(q), normal) / dot(normal, normal) * normal;
  return {q[0], m[0], m[1], m[2], q[4]};
}

// The integral of `quantity` over the cells from x = `low` to `high`, and their measure.
std::pair<double, double> integrate(const Mesh& mesh, const Field<State>& q, double low,
                                    double high, auto quantity) {
  Sum<double> integral, measure;
  for_each(mesh.cells(), q, mesh.centroids(), mesh.measures(), integral, measure,
           [=](State q, Vec3 x, double size, auto integral, auto measure) {
             if (x[0] < low || x[0] > high) return;
             integral += size * quantity(q);
             measure += size;
           });
  return {integral.value(), measure.value()};
}

int main(int argc, char** argv) {
  std::string path;
  parse_options(argc, argv, {{"mesh", path, "a Gmsh file", required()}});

  const Mesh mesh(read_gmsh(path));
  const Map& face_cells = mesh.face_cells();
  Field<State> q(mesh.cells(), "q"), change(mesh.cells(), "change");
  Field<double> rate(mesh.cells(), "rate");
  for_each(mesh.cells("left"), write(q), [](State& q) { q = at_rest(1, 1); });
  for_each(mesh.cells("right"), write(q), [](State& q) { q = at_rest(0.125, 0.1); });
  const auto density = [](const State& q) { return q[0]; };
  const double mass = integrate(mesh, q, 0, 1, density).first;

  for (double time_left = 0.2; time_left > 0;) {
    for_each(mesh.interior(), q[face_cells], mesh.normals(), add(change, face_cells),
             add(rate, face_cells),
             [](Around<State> q, Vec3 normal, RowOf<State> change, RowOf<double> rate) {
               const Flow out = rusanov(q[0], q[1], normal);
               change[0] -= out.flux;
               change[1] += out.flux;
               rate[0] += out.rate;
               rate[1] += out.rate;
             });
    for_each(mesh.boundary(), q[face_cells], mesh.normals(), add(change, face_cells),
             add(rate, face_cells),
             [](Around<State> q, Vec3 normal, RowOf<State> change, RowOf<double> rate) {
               const Flow out = rusanov(q[0], mirrored(q[0], normal), normal);
               change[0] -= out.flux;
               rate[0] += out.rate;
             });

    Min<double> crossing;
    for_each(mesh.cells(), mesh.measures(), rate, crossing,
             [](double size, double rate, auto crossing) { crossing.offer(size / rate); });
    if (!(crossing.value() > 0)) throw Error("cell ", crossing.location().x, " has no valid state");
    const double dt = std::min(courant * crossing.value(), time_left);

    for_each(mesh.cells(), mesh.measures(), write(q), write(change), write(rate),
             [dt](double size, State& q, State& change, double& rate) {
               q += dt / size * change;
               change = {};
               rate = 0;
             });
    time_left -= dt;
  }

  // By now the rarefaction ends at x = 0.49, the contact is at 0.69 and the shock at 0.85.
  const auto mean = [&](double low, double high, auto quantity) {
    const auto [integral, measure] = integrate(mesh, q, low, high, quantity);
    return integral / measure;
  };
  std::printf("pstar %.15g ustar %.15g\n", mean(0.55, 0.8, [](State q) { return pressure(q); }),
              mean(0.55, 0.8, [](State q) { return q[1] / q[0]; }));
  std::printf("density left %.15g right %.15g\n", mean(0.55, 0.6, density),
              mean(0.77, 0.82, density));
  std::printf("mass change %.3g\n", integrate(mesh, q, 0, 1, density).first / mass - 1);
}
