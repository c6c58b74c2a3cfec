// Poisson's equation with quadratic elements, on ever finer meshes of the unit square. Each
// triangle adds its matrix to the sparse one. The error falls with the cube of the triangles' size.
#include <hpcweave/usgrid/solvers.hpp>

#include <cstdio>
#include <numbers>

using namespace hpcweave::usgrid;
using std::numbers::pi;

double solution(const Vec3& x) { return std::sin(pi * x[0]) * std::sin(pi * x[1]); }
double source(const Vec3& x) { return 2 * pi * pi * solution(x); }

// A triangle's six nodes are in Gmsh's order: its corners, and the middle of the side after each.
// Places in it are given by the weights of the corners.
struct Triangle {
  explicit Triangle(Around<Vec3> x) : corners{x[0], x[1], x[2]} {
    const Vec3 normal = cross(x[1] - x[0], x[2] - x[0]);
    area = norm(normal) / 2;
    for (int i = 0; i < 3; ++i)
      slopes[i] = cross(normal, x[(i + 2) % 3] - x[(i + 1) % 3]) / dot(normal, normal);
  }

  Vec3 point(const Vec3& at) const {
    return at[0] * corners[0] + at[1] * corners[1] + at[2] * corners[2];
  }
  static double shape(int node, const Vec3& at) {
    const int i = node % 3, j = (node + 1) % 3;
    return node < 3 ? at[i] * (2 * at[i] - 1) : 4 * at[i] * at[j];
  }
  Vec3 gradient(int node, const Vec3& at) const {
    const int i = node % 3, j = (node + 1) % 3;
    return node < 3 ? (4 * at[i] - 1) * slopes[i] : 4 * (at[i] * slopes[j] + at[j] * slopes[i]);
  }

  // Calls `term(at, weight)` at the seven points of Radon's rule, which is exact up to degree 5.
  void integrate(const auto& term) const {
    term(Vec3{1, 1, 1} / 3, area * 9 / 40);
    for (const double sign : {-1, 1}) {
      const double root = sign * std::sqrt(15), low = (6 + root) / 21;
      for (int corner = 0; corner < 3; ++corner)
        term(Vec3::from([&](int i) { return i == corner ? 1 - 2 * low : low; }),
             area * (155 + root) / 1200);
    }
  }

  Vec3 corners[3], slopes[3]; // the gradients of the weights
  double area;
};

// Two triangles in each of n x n squares, whose inner corners are moved at random.
MeshArrays square(Id n) {
  const Id side = 2 * n + 1;
  MeshArrays mesh{.dimension = 2, .groups = {{.name = "rim"}}};
  for (Id node = 0; node < side * side; ++node) {
    const Id i = node % side, j = node / side;
    const bool is_on_rim = i % (2 * n) == 0 || j % (2 * n) == 0;
    Random random(/*seed=*/1, node);
    const Vec3 shift{random.uniform(-0.3, 0.3), random.uniform(-0.3, 0.3), 0};
    mesh.points.push_back((Vec3{1. * i, 1. * j, 0} + (is_on_rim ? Vec3{} : shift)) / (2 * n));
    if (is_on_rim) mesh.groups[0].elements.push_back({node});
  }

  const auto middle = [&](Id a, Id b) {
    mesh.points[(a + b) / 2] = (mesh.points[a] + mesh.points[b]) / 2;
    return (a + b) / 2;
  };
  for (Id square = 0; square < n * n; ++square) {
    const Id a = 2 * (square / n * side + square % n), c = a + 2 * side + 2;
    for (const Id b : {a + 2, c - 2}) {
      mesh.cells.push_back({a, b, c});
      mesh.all_nodes.push_back({a, b, c, middle(a, b), middle(b, c), middle(c, a)});
    }
  }
  return mesh;
}

// Solves -div grad u = source with u = 0 on the rim, and returns the L2 norm of the error.
double solve(const Mesh& mesh) {
  const Map& nodes = mesh.cell_all_nodes();
  const Map coupled = couplings(nodes);
  MapField<double> stiffness(coupled, "stiffness");
  Field<double> load(mesh.nodes(), "load"), u(mesh.nodes(), "u");
  for_each(mesh.cells(), mesh.points()[nodes], add(stiffness, nodes), add(load, nodes),
           [](Around<Vec3> x, MatrixOf<double> stiffness, RowOf<double> load) {
             const Triangle cell(x);
             cell.integrate([&](const Vec3& at, double weight) {
               const double f = source(cell.point(at));
               for (int i = 0; i < 6; ++i) {
                 load[i] += weight * f * Triangle::shape(i, at);
                 for (int j = 0; j < 6; ++j)
                   stiffness(i, j) += weight * dot(cell.gradient(i, at), cell.gradient(j, at));
               }
             });
           });

  const auto times_row = [](RowOf<const double> a, Around<double> u) {
    double sum = 0;
    for (int k = 0; k < u.size(); ++k) sum += a[k] * u[k];
    return sum;
  };
  const Subset inner = ~mesh.nodes("rim");
  conjugate_gradients(linear_operator(inner, stiffness, operand[coupled], times_row), u, load,
                      {.tolerance = 1e-10});

  Sum<double> squares;
  for_each(mesh.cells(), mesh.points()[nodes], u[nodes], squares,
           [](Around<Vec3> x, Around<double> u, auto squares) {
             const Triangle cell(x);
             cell.integrate([&](const Vec3& at, double weight) {
               double error = -solution(cell.point(at));
               for (int i = 0; i < 6; ++i) error += u[i] * Triangle::shape(i, at);
               squares += weight * error * error;
             });
           });
  return std::sqrt(squares.value());
}

int main(int argc, char** argv) {
  int n = 8, meshes = 4;
  parse_options(
      argc, argv,
      {{"n", n, "squares along a side of the first mesh", at_least(1)},
       {"meshes", meshes, "how many, each with twice the squares along a side", at_least(1)}});

  double before = 0;
  for (int mesh = 0; mesh < meshes; ++mesh, n *= 2) {
    const double error = solve(Mesh(square(n)));
    std::printf("n %d error %.12e", n, error);
    if (mesh > 0) std::printf(" order %.2f", std::log2(before / error));
    std::printf("\n");
    before = error;
  }
}
