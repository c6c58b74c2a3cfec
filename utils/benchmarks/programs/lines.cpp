// Tridiagonal solves (1 + 2r, -r) along each axis, by sweeps along lines and by plain loops. And
// kernels on the faces of a cube, beside one on all of it.
#include <hpcweave/sgrid.hpp>

#include "../baselines/workload.hpp"

using namespace hpcweave::sgrid;

namespace {

constexpr double r = 50;

/// For `outer` stacks of `n` rows of `inner` values, through which the lines run.
void solve_plainly(double* u, const double* scale, Index outer, Index n, Index inner) {
  for (double* end = u + outer * n * inner; u < end; u += n * inner) {
    if (inner == 1) {
      for (Index i = 0; i < n; ++i) u[i] = (u[i] + (i > 0 ? r * u[i - 1] : 0)) * scale[i];
      for (Index i = n - 2; i >= 0; --i) u[i] += r * scale[i] * u[i + 1];
      continue;
    }
    for (Index j = 0; j < n; ++j)
      for (Index i = j * inner; i < (j + 1) * inner; ++i)
        u[i] = (u[i] + (j > 0 ? r * u[i - inner] : 0)) * scale[j];
    for (Index j = n - 2; j >= 0; --j)
      for (Index i = j * inner; i < (j + 1) * inner; ++i) u[i] += r * scale[j] * u[i + inner];
  }
}

/// Prints how much faster the sweeps are than the plain loops, which must give the same bits.
template <int D> void compare_solves(const Grid<D>& grid) {
  const Index n = grid.extent(0), size = grid.cells().size();
  std::vector<double> scale(n);
  for (Index i = 0; i < n; ++i) scale[i] = 1 / (1 + 2 * r - (i > 0 ? r * r * scale[i - 1] : 0));

  Field u(grid, "u", dirichlet(0.0));
  Index inner = 1;
  for (int axis = 0; axis < D; ++axis, inner *= n) {
    u.fill(1.0);
    const double ours = workload::least_seconds([&] {
      for_each(forwards(grid.cells(), axis), line_index(), previous(u), write(u),
               [&](Index i, double before, double& u) { u = (u + r * before) * scale[i]; });
      for_each(backwards(grid.cells(), axis), line_index(), previous(u), write(u),
               [&](Index i, double after, double& u) { u += r * scale[i] * after; });
    });
    std::vector<double> values(size, 1.0);
    const double plain = workload::least_seconds(
        [&] { solve_plainly(values.data(), scale.data(), size / n / inner, n, inner); });

    Sum<Index> wrong;
    for_each(grid.cells(), u, u.cell(), wrong, [&](double u, Cell c, auto wrong) {
      wrong += u != values[c.i + n * (c.j + n * c.k)];
    });
    if (wrong.value() > 0) throw Error(wrong.value(), " cells differ along axis ", axis);
    std::printf("%c%d %.3f ours_ms %.3f plain_ms %.3f\n", "xyz"[axis], D, plain / ours, 1e3 * ours,
                1e3 * plain);
  }
}

/// Sets the face at `index` from the two cells that lie `Inwards`.
template <int Axis, int Inwards> void extrapolate(Field<double, 3>& u, Index index) {
  for_each(u.all().slice(Axis, index, index + 1), u, write(u), [](auto u, double& face) {
    face = 2 * u.along(Axis, Inwards) - u.along(Axis, 2 * Inwards);
  });
}

void compare_faces(const Grid<3>& grid) {
  const Index last = grid.extent(0) - 1;
  Field u(grid, "u", neumann());
  u.fill(1.0);
  const double whole = workload::least_seconds([&] {
    u.update([](auto u) {
      return (u(1, 0, 0) + u(-1, 0, 0) + u(0, 1, 0) + u(0, -1, 0) + u(0, 0, 1) + u(0, 0, -1)) / 6;
    });
  });
  const double faces = workload::least_seconds([&] {
    extrapolate<0, 1>(u, 0), extrapolate<0, -1>(u, last);
    extrapolate<1, 1>(u, 0), extrapolate<1, -1>(u, last);
    extrapolate<2, 1>(u, 0), extrapolate<2, -1>(u, last);
  });
  std::printf("faces %.3f whole_ms %.2f\n", faces / whole, 1e3 * whole);
}

} // namespace

int main(int argc, char** argv) {
  Index square = 1024, cube = 256;
  parse_options(argc, argv,
                {{"square", square, "cells along a side in two dimensions"},
                 {"cube", cube, "and in three", at_least(3)}});
  compare_solves(Grid<2>({square, square}));
  compare_solves(Grid<3>({cube, cube, cube}));
  compare_faces(Grid<3>({cube, cube, cube}));
}
