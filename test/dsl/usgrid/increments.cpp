// On meshes with locality, where most sums are made in place, loops that add give the bits of plain
// loops over arrays: on any layout, on a GPU, and across stops between the two steps of a loop.
// So do element matrices. The program has no handler, which would have some of them add otherwise.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{stop_at} = %root/test/aspects/checkpoint/Inputs/stop_at.ah
// RUN: hpcweave-c++ --aspects=checkpoint,mpi,omp,%{stop_at} -O2 %s -o host
// RUN: %layouts '1x1 1x3 3x2 7x1' ./host | tee expected | FileCheck %s
// RUN: %root/test/aspects/checkpoint/Inputs/stop-and-resume '3x1:44 1x2:61 2x1:90' 1x1 %t/host
//
// RUN: hpcweave-c++ --aspects=checkpoint,mpi,gpu,profile,%{stop_at} -O1 %s -o device 2>&1 | count 0
// RUN: %simulate-gpu %mpirun -n 2 ./device 2> profile | diff expected -
// RUN: grep 'gpu: on the device' profile && not grep 'gpu: on the host' profile
// RUN: export HPCWEAVE_CHECKPOINT=run.h5 && rm run.h5
// RUN: env STOP_AT=45 not ./host
// RUN: env STOP_AT=58 not %simulate-gpu ./device
// RUN: %mpirun -n 2 ./host | diff expected -
//
// RUN: env -u HPCWEAVE_CHECKPOINT not %mpirun -n 3 ./host gap 2>&1 | FileCheck %s --check-prefix=GAP
#include <hpcweave/usgrid.hpp>

#include <cstdio>
#include <map>
#include <numeric>

using namespace hpcweave::usgrid;

namespace {

using State = Vec<5>;

void expect(bool holds, const char* what) {
  if (!holds) throw Error("wrong ", what);
}

std::vector<Id> shuffled(Id size) {
  std::vector<Id> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  Random random(1, size);
  for (Id i = 1; i < size; ++i) std::swap(numbers[i], numbers[random() % (i + 1)]);
  return numbers;
}

/// Squares in a random order. Some are cut into triangles: all for a `cut` of 1, and none for 0.
MeshArrays sheet(Id n, Id cut) {
  MeshArrays mesh{.dimension = 2};
  for (Id node = 0; node < (n + 1) * (n + 1); ++node)
    mesh.points.push_back({double(node % (n + 1)), std::sqrt(node / (n + 1) + 9), 0});
  for (const Id square : shuffled(n * n)) {
    const Id a = square + square / n, b = a + 1, d = b + n, c = d + 1;
    if (cut > 0 && square % cut == 0)
      mesh.cells.push_back({a, b, c}), mesh.cells.push_back({a, c, d});
    else
      mesh.cells.push_back({a, b, c, d});
  }
  return mesh;
}

State flux(const State& left, const State& right, const Vec3& a, const Vec3& b) {
  return (left - right) / (7 + norm(a - b));
}

struct Case {
  Case(Id n, Id cut) : arrays(sheet(n, cut)), mesh(arrays) {
    q.fill([](Id cell) { return State::from([=](int k) { return 1.0 / (k + cell % 13 + 1); }); });
    plain_q = q.values();
  }

  void exchange() {
    const Map& cells = mesh.face_cells();
    for_each(mesh.interior(), q[cells], mesh.points()[mesh.face_nodes()], add(q, cells),
             [](Around<State> q, Around<Vec3> x, RowOf<State> change) {
               const State out = flux(q[0], q[1], x[0], x[1]);
               change[0] -= out;
               change[1] += out;
             });
    for_each(mesh.faces(), q[cells], add(q, cells), [](Around<State> q, RowOf<State> change) {
      change[0] = q[q.is_outside(1) ? 0 : 1] / 99;
      change[1][2] = 0.1;
    });

    const Rows sides = cells.rows(), ends = mesh.face_nodes().rows();
    std::vector<State> old = plain_q;
    for (const Id face : mesh.interior().ids()) {
      const Id left = sides[face][0], right = sides[face][1];
      const State out =
          flux(old[left], old[right], arrays.points[ends[face][0]], arrays.points[ends[face][1]]);
      plain_q[left] -= out;
      plain_q[right] += out;
    }
    old = plain_q;
    for (Id face = 0; face < sides.size(); ++face) {
      const Id left = sides[face][0], right = sides[face][1];
      plain_q[left] += old[right < 0 ? left : right] / 99;
      if (right >= 0) plain_q[right][2] += 0.1;
    }
    expect(q.values() == plain_q, "fluxes");
  }

  /// Into two fields, and twice into one of them.
  void spread() {
    const Map& nodes = mesh.cell_nodes();
    for_each(mesh.cells(), q, add(u, nodes), add(count, nodes), add(u, nodes),
             [](State q, RowOf<double> first, RowOf<int> count, RowOf<double> second) {
               for (int k = 0; k < std::ssize(count); ++k)
                 first[k] = q[k], count[k] = k, second[k] = q[4] / 3;
             });
    for (const bool is_first : {true, false})
      for (Id cell = 0; cell < arrays.cells.size(); ++cell)
        for (int k = 0; k < std::ssize(arrays.cells[cell]); ++k) {
          const Id node = arrays.cells[cell][k];
          plain_u[node] += is_first ? plain_q[cell][k] : plain_q[cell][4] / 3;
          plain_count[node] += is_first ? k : 0;
        }
    expect(u.values() == plain_u && count.values() == plain_count, "sums at nodes");
  }

  using Matrix = std::map<std::pair<Id, Id>, double>;

  void assemble(const auto& part, const std::vector<Id>& members, const Map& rows,
                const Map& columns) {
    const Map coupled = couplings(rows, columns);
    MapField<double> matrix(coupled, "matrix");
    const Rows down = rows.rows(), across = columns.rows(), pattern = coupled.rows();
    Matrix plain;
    for (int pass = 0; pass < 2; ++pass) {
      for_each(part, q, add(matrix, rows, columns), [](State q, MatrixOf<double> local) {
        for (int i = 0; i < local.rows(); ++i)
          for (int j = 0; j < local.columns(); ++j) local(i, j) += q[i] / (j + 3);
      });
      for (const Id cell : members)
        for (int i = 0; i < std::ssize(down[cell]); ++i)
          for (int j = 0; j < std::ssize(across[cell]); ++j)
            plain[{down[cell][i], across[cell][j]}] += plain_q[cell][i] / (j + 3);
    }

    Field<double> folded(rows.to(), "folded");
    for_each(rows.to(), matrix, write(folded), [](RowOf<const double> row, double& folded) {
      for (const double entry : row) folded = folded / 3 + entry;
    });
    std::vector<double> wanted(pattern.size());
    for (Id row = 0; row < pattern.size(); ++row)
      for (const Id column : pattern[row]) wanted[row] = wanted[row] / 3 + plain[{row, column}];
    expect(folded.values() == wanted, "matrix");
  }

  void run(const char* name) {
    std::vector<Id> all(mesh.cells().size());
    std::iota(all.begin(), all.end(), 0);
    const std::vector<Id> few(all.begin(), all.begin() + std::ssize(all) / 9 + 1);
    for (int round = 0; round < 2; ++round) exchange(), spread();
    assemble(mesh.cells(), all, mesh.cell_nodes(), mesh.cell_nodes());
    assemble(Subset(mesh.cells(), few), few, mesh.cell_faces(), mesh.cell_cells());
    std::printf("%s %a\n", name, u.at(0));
  }

  const MeshArrays arrays;
  const Mesh mesh;
  Field<State> q{mesh.cells(), "q"};
  Field<double> u{mesh.nodes(), "u"};
  Field<int> count{mesh.nodes(), "count"};
  std::vector<State> plain_q;
  std::vector<double> plain_u = std::vector<double>(arrays.points.size());
  std::vector<int> plain_count = std::vector<int>(arrays.points.size());
};

} // namespace

int main(int argc, char**) {
  if (argc > 1) {
    const Mesh mesh({.dimension = 1, .points = {{0}, {1}, {2}}, .cells = Rows(2, {0, 1, 1, 2})});
    MapField<double> matrix(mesh.node_nodes(), "matrix");
    // GAP: increments.cpp:[[@LINE+1]]: element 0 of 'cells' adds to row 0 and column 0 of a matrix, but its map 'nodes -> nodes' has no such entry
    for_each(mesh.cells(), add(matrix, mesh.cell_nodes()), [](auto local) { local(0, 1) = 1; });
  }
  Case(36, 1).run("triangles");
  // CHECK: triangles
  Case(24, 0).run("squares");
  // CHECK: squares
  Case(20, 3).run("mixed");
  // CHECK: mixed
  Case(1, 1).run("tiny");
  // CHECK: tiny
}
