// Laplace's equation with linear elements, by a hand-written conjugate gradient: compressed rows
// with 32-bit columns, three fused passes an iteration, OpenMP over rows. Only the untimed set-up
// uses hpcweave, to read the mesh. Rows are numbered as in the file, or along a Z-order curve.
// Usage: cg_csr MESH HOT COLD ITERATIONS file|z
#include <hpcweave/usgrid/detail/ordering.hpp>
#include <hpcweave/usgrid/detail/topology.hpp>

#include <algorithm>
#include <string>

#include "workload.hpp"

namespace {

using namespace hpcweave::usgrid;
using hpcweave::Vec3;

template <class T> workload::Array<T> zeros(std::size_t count) {
  auto array = workload::allocate<T>(count);
  std::fill_n(array.get(), count, T());
  return array;
}

struct Matrix {
  Id size;
  workload::Array<Id> starts, columns;
  workload::Array<double> values;
};

void renumber_along_curve(MeshArrays& mesh) {
  const auto positions = detail::inverse(detail::z_order(mesh.points));
  const auto points = mesh.points;
  for (std::size_t node = 0; node < points.size(); ++node)
    mesh.points[positions[node]] = points[node];
  for (Id& node : mesh.cells.entries()) node = positions[node];
  for (Group& group : mesh.groups)
    for (Id& node : group.elements.entries()) node = positions[node];
}

Matrix stiffness(const MeshArrays& mesh) {
  const auto size = Id(mesh.points.size());
  const Rows around = detail::nodes_around_nodes(mesh.cells, size);
  const std::size_t entries = around.entries().size() + size;
  Matrix a{size, zeros<Id>(size + 1), zeros<Id>(entries), zeros<double>(entries)};
  for (Id row = 0; row < size; ++row) {
    a.starts[row + 1] = around.start(row + 1) + row + 1;
    *std::ranges::copy(around[row], &a.columns[a.starts[row]]).out = row;
    std::sort(&a.columns[a.starts[row]], &a.columns[a.starts[row + 1]]);
  }

  for (Id cell = 0; cell < mesh.cells.size(); ++cell) {
    const auto nodes = mesh.cells[cell];
    const auto edge = [&](int k) { return mesh.points[nodes[k]] - mesh.points[nodes[0]]; };
    const Vec3 e1 = edge(1), e2 = edge(2), normal = cross(e1, e2);
    const bool solid = mesh.dimension == 3;
    const Vec3 e3 = solid ? edge(3) : normal / norm(normal);
    std::array<Vec3, 4> gradients{Vec3{}, cross(e2, e3), cross(e3, e1), solid ? normal : Vec3{}};
    gradients[0] = -(gradients[1] + gradients[2] + gradients[3]);
    const double scale = 1 / (std::abs(dot(normal, e3)) * (solid ? 6 : 2));
    for (std::size_t i = 0; i < nodes.size(); ++i)
      for (std::size_t j = 0; j < nodes.size(); ++j) {
        const Id* at =
            std::find(&a.columns[a.starts[nodes[i]]], &a.columns[a.starts[nodes[i] + 1]], nodes[j]);
        a.values[at - a.columns.get()] += scale * dot(gradients[i], gradients[j]);
      }
  }
  return a;
}

/// Sets `q` to `a p` in the rows that are not `fixed`, and returns `p . q`.
double multiply(const Matrix& a, const bool* fixed, const double* __restrict p,
                double* __restrict q) {
  const Id *starts = a.starts.get(), *columns = a.columns.get();
  const double* values = a.values.get();
  double pq = 0;
#pragma omp parallel for reduction(+ : pq)
  for (Id row = 0; row < a.size; ++row) {
    if (fixed[row]) continue;
    double sum = 0;
    for (Id k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * p[columns[k]];
    q[row] = sum;
    pq += p[row] * sum;
  }
  return pq;
}

void iterate(const Matrix& a, const bool* fixed, int iterations, double* __restrict u,
             double* __restrict r, double* __restrict p, double* __restrict q) {
  const Id size = a.size;
  double rr = 0;
  for (Id i = 0; i < size; ++i) rr += r[i] * r[i];
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const double alpha = rr / multiply(a, fixed, p, q);
    double next = 0;
#pragma omp parallel for simd reduction(+ : next)
    for (Id i = 0; i < size; ++i) {
      r[i] -= alpha * q[i];
      next += r[i] * r[i];
    }
    const double beta = next / rr;
#pragma omp parallel for simd
    for (Id i = 0; i < size; ++i) {
      u[i] += alpha * p[i];
      p[i] = r[i] + beta * p[i];
    }
    rr = next;
  }
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 6) return std::fputs("usage: cg_csr MESH HOT COLD ITERATIONS file|z\n", stderr), 2;
  MeshArrays mesh = read_gmsh(argv[1]);
  if (std::string(argv[5]) == "z") renumber_along_curve(mesh);
  const int iterations = std::stoi(argv[4]);
  const Matrix a = stiffness(mesh);

  const auto fixed = zeros<bool>(a.size);
  const auto u = zeros<double>(a.size), r = zeros<double>(a.size), p = zeros<double>(a.size),
             q = zeros<double>(a.size);
  for (const int argument : {2, 3})
    for (const Id node : detail::find_group(mesh, argv[argument]).elements.entries())
      fixed[node] = true, u[node] = argument == 2 ? 1 : 0;
  multiply(a, fixed.get(), u.get(), q.get());
  for (Id i = 0; i < a.size; ++i) p[i] = r[i] = -q[i];

  const double start = workload::now();
  iterate(a, fixed.get(), iterations, u.get(), r.get(), p.get(), q.get());
  const double seconds = workload::now() - start;

  std::fill_n(fixed.get(), a.size, false);
  std::printf("energy %.12f\niterations %d seconds %.4f\n",
              multiply(a, fixed.get(), u.get(), q.get()), iterations, seconds);
}
