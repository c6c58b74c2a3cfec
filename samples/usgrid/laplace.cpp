// Laplace's equation with linear elements on triangles or tetrahedra, by conjugate gradients.
// u is 1 on one group and 0 on another, and the program prints the integral of |grad u|^2.
#include <hpcweave/usgrid/solvers.hpp>

#include <chrono>
#include <cstdio>

using namespace hpcweave::usgrid;

// The integrals of grad(hat i) . grad(hat j) over one simplex, for each of its corners j.
Vec<4> stiffness_row(Around<Vec3> x, int i) {
  const bool is_solid = x.size() == 4;
  const Vec3 a = x[1] - x[0], b = x[2] - x[0], normal = cross(a, b);
  const Vec3 c = is_solid ? x[3] - x[0] : normal / norm(normal);
  // The gradients, times the determinant.
  std::array<Vec3, 4> gradient{Vec3{}, cross(b, c), cross(c, a), is_solid ? normal : Vec3{}};
  gradient[0] = -(gradient[1] + gradient[2] + gradient[3]);
  const Vec3 scaled = gradient[i] / (std::abs(dot(normal, c)) * (is_solid ? 6 : 2));
  Vec<4> row{};
  for (int j = 0; j < x.size(); ++j) row[j] = dot(scaled, gradient[j]);
  return row;
}

int find(Id node, Around<Id> nodes) {
  int k = 0;
  while (nodes[k] != node) ++k;
  return k;
}

// The stiffness matrix without its diagonal, which follows from each row's sum being zero.
MapField<double> assemble(const Mesh& mesh) {
  const auto number = ids(mesh.nodes());
  Sum<Id> others;
  for_each(mesh.cells(), number[mesh.cell_nodes()], others,
           [corners = mesh.dimension() + 1](Around<Id> nodes, auto others) {
             others += nodes.size() != corners || corners < 3;
           });
  if (others.value() > 0)
    throw Error(others.value(), " cells are neither triangles nor tetrahedra");

  MapField<double> matrix(mesh.node_nodes(), "stiffness");
  for_each(mesh.nodes(), number, number[mesh.node_nodes()],
           number[mesh.node_cells()][mesh.cell_nodes()],
           mesh.points()[mesh.node_cells()][mesh.cell_nodes()], write(matrix),
           [](Id node, Around<Id> columns, TwoHops<Id> cells, TwoHops<Vec3> x, RowOf<double> row) {
             for (int c = 0; c < cells.size(); ++c) {
               const Vec<4> part = stiffness_row(x[c], find(node, cells[c]));
               for (int j = 0; j < cells[c].size(); ++j)
                 if (cells[c][j] != node) row[find(cells[c][j], columns)] += part[j];
             }
           });
  return matrix;
}

int main(int argc, char** argv) {
  std::string path, hot, cold, output;
  int iterations = 0;
  parse_options(argc, argv,
                {{"mesh", path, "a Gmsh file", required()},
                 {"hot", hot, "the group where u is 1", required()},
                 {"cold", cold, "the group where u is 0", required()},
                 {"out", output, "write u to this XDMF file"},
                 {"iterations", iterations, "time this many, instead of converging", at_least(0)}});

  const Mesh mesh(read_gmsh(path));
  const Set& nodes = mesh.nodes();
  const Subset free = ~(mesh.nodes(hot) | mesh.nodes(cold));
  const MapField<double> matrix = assemble(mesh);

  const auto times_row = [](RowOf<const double> a, double x, Around<double> around) {
    double sum = 0;
    for (int k = 0; k < around.size(); ++k) sum += a[k] * (around[k] - x);
    return sum;
  };
  const auto laplacian_on = [&](const auto& rows) {
    return linear_operator(rows, matrix, operand, operand[mesh.node_nodes()], times_row);
  };

  Field<double> u(nodes, "u"), source(nodes, "source"), flux(nodes, "flux");
  for_each(mesh.nodes(hot), write(u), [](double& u) { u = 1; });
  for_each(mesh.nodes(cold), write(u), [](double& u) { u = 0; });
  const auto energy = [&] { return laplacian_on(nodes).multiply(u, flux, u); };
  if (!std::isfinite(energy())) throw Error(path, ": a cell has no area or volume");

  const auto start = std::chrono::steady_clock::now();
  const Convergence result = conjugate_gradients(
      laplacian_on(free), u, source,
      {.tolerance = 1e-12, .stop_after = iterations, .patience = 1000 + Index{10} * free.size()});
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  if (!output.empty()) Series(output).write(0, u);
  std::printf("energy %.15g\n", energy());
  if (iterations > 0) std::printf("iterations %ld seconds %.4f\n", result.iterations, time.count());
}
