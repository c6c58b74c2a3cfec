// Usage: pic_tuned N SIDE STEPS [STEPS_BETWEEN_SORTS]
// The workload of plasma.hpp for SIDE² particles on N² cells, by hand. The particles are an array
// for each component, and are sorted by cell now and then. One pass pushes a batch in a vector loop
// and deposits it, on a copy of the density that belongs to the thread.
#include "plasma.hpp"

#include <omp.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace {

using workload::allocate, workload::Array;

struct Ions {
  explicit Ions(long count)
      : x(allocate<double>(count)), y(allocate<double>(count)), u(allocate<double>(count)),
        v(allocate<double>(count)) {}
  Array<double> x, y, u, v;
};

/// Periodic, with a ring of ghosts that is two wide above.
class Nodes {
public:
  explicit Nodes(int n) : n(n), pitch(n + 3), values_(std::size_t(pitch) * pitch) {}
  double* row(int j) { return &values_[(j + 1) * pitch + 1]; }
  void wrap() {
    for (int j = 0; j < n; ++j) row(j)[-1] = row(j)[n - 1], row(j)[n] = row(j)[0];
    std::copy_n(row(n - 1) - 1, pitch, row(-1) - 1);
    std::copy_n(row(0) - 1, pitch, row(n) - 1);
  }
  /// The reverse, for sums.
  void fold() {
    for (int j = 0; j <= n; ++j) row(j)[0] += row(j)[n];
    for (int i = 0; i < n; ++i) row(0)[i] += row(n)[i];
  }
  void clear() { std::ranges::fill(values_, 0.0); }

  int n, pitch;

private:
  std::vector<double> values_;
};

class Plasma {
public:
  Plasma(int n, long count) : n_(n), count_(count) {
#pragma omp parallel for
    for (long i = 0; i < count; ++i) {
      const auto [x, y, u, v] = plasma::initial(i, n);
      ions_.x[i] = x, ions_.y[i] = y, ions_.u[i] = u, ions_.v[i] = v;
    }
    sort();
    push_and_deposit(0);
  }

  /// A counting sort, with counts for each thread.
  void sort() {
    const auto cell = [&](long i) { return int(ions_.y[i]) * n_ + int(ions_.x[i]); };
#pragma omp parallel
    {
      std::vector<unsigned>& next = counts_[omp_get_thread_num()];
      next.assign(std::size_t(n_) * n_, 0);
#pragma omp for schedule(static)
      for (long i = 0; i < count_; ++i) ++next[cell(i)];
#pragma omp single
      for (unsigned c = 0, total = 0; c < next.size(); ++c)
        for (std::vector<unsigned>& counts : counts_) total += std::exchange(counts[c], total);
#pragma omp for schedule(static)
      for (long i = 0; i < count_; ++i) {
        const unsigned to = next[cell(i)]++;
        spare_.x[to] = ions_.x[i], spare_.y[to] = ions_.y[i];
        spare_.u[to] = ions_.u[i], spare_.v[to] = ions_.v[i];
      }
    }
    std::swap(ions_, spare_);
  }

  void solve() {
    for (int sweep = 0; sweep < plasma::sweeps; ++sweep) {
#pragma omp parallel for
      for (int j = 0; j < n_; ++j) {
        const double *phi = phi_.row(j), *north = phi_.row(j + 1), *south = phi_.row(j - 1);
        const double* rho = rho_.row(j);
        double* next = next_.row(j);
#pragma omp simd
        for (int i = 0; i < n_; ++i)
          next[i] = plasma::relaxed(rho[i], phi[i + 1], phi[i - 1], north[i], south[i]);
      }
      std::swap(phi_, next_);
      phi_.wrap();
    }
#pragma omp parallel for
    for (int j = 0; j < n_; ++j)
      for (int i = 0; i < n_; ++i) {
        ex_.row(j)[i] = 0.5 * (phi_.row(j)[i - 1] - phi_.row(j)[i + 1]);
        ey_.row(j)[i] = 0.5 * (phi_.row(j - 1)[i] - phi_.row(j + 1)[i]);
      }
    ex_.wrap(), ey_.wrap();
  }

  void push_and_deposit(double dt) {
    const double charge = double(n_) * n_ / double(count_);
#pragma omp parallel
    {
      Nodes& own = shares_[omp_get_thread_num()];
      own.clear();
#pragma omp for schedule(static) nowait
      for (long first = 0; first < count_; first += batch)
        advance(first, int(std::min<long>(batch, count_ - first)), dt, own.row(0));
      own.fold();
#pragma omp barrier
#pragma omp for
      for (int j = 0; j < n_; ++j) {
        std::fill_n(rho_.row(j), n_, -1.0);
        for (Nodes& share : shares_)
          for (int i = 0; i < n_; ++i) rho_.row(j)[i] += charge * share.row(j)[i];
      }
    }
  }

  double energy() {
    double total = 0;
    for (int j = 0; j < n_; ++j)
      total = std::inner_product(rho_.row(j), rho_.row(j) + n_, phi_.row(j), total);
    return total;
  }

private:
  static constexpr int batch = 64;

  void advance(long first, int count, double dt, double* density) {
    double *x = &ions_.x[first], *y = &ions_.y[first], *u = &ions_.u[first], *v = &ions_.v[first];
    const double *ex = ex_.row(0), *ey = ey_.row(0), length = n_;
    const int pitch = ex_.pitch;
    const auto wrapped = [=](double x) {
      x += x < 0 ? length : 0;
      return x - (x >= length ? length : 0);
    };
    int nodes[batch];
    double weights[4][batch];
#pragma omp simd
    for (int p = 0; p < count; ++p) {
      int i = int(x[p]), j = int(y[p]);
      double a = x[p] - i, b = y[p] - j;
      const int node = j * pitch + i;
      u[p] += dt * ((1 - b) * ((1 - a) * ex[node] + a * ex[node + 1]) +
                    b * ((1 - a) * ex[node + pitch] + a * ex[node + pitch + 1]));
      v[p] += dt * ((1 - b) * ((1 - a) * ey[node] + a * ey[node + 1]) +
                    b * ((1 - a) * ey[node + pitch] + a * ey[node + pitch + 1]));
      x[p] = wrapped(x[p] + dt * u[p]), y[p] = wrapped(y[p] + dt * v[p]);
      i = int(x[p]), j = int(y[p]);
      a = x[p] - i, b = y[p] - j;
      nodes[p] = j * pitch + i;
      weights[0][p] = (1 - a) * (1 - b), weights[1][p] = a * (1 - b);
      weights[2][p] = (1 - a) * b, weights[3][p] = a * b;
    }
    for (int p = 0; p < count; ++p) {
      double* corner = density + nodes[p];
      corner[0] += weights[0][p], corner[1] += weights[1][p];
      corner[pitch] += weights[2][p], corner[pitch + 1] += weights[3][p];
    }
  }

  int n_;
  long count_;
  Ions ions_{count_}, spare_{count_};
  Nodes rho_{n_}, phi_{n_}, next_{n_}, ex_{n_}, ey_{n_};
  std::vector<Nodes> shares_{std::size_t(omp_get_max_threads()), Nodes(n_)};
  std::vector<std::vector<unsigned>> counts_{shares_.size()};
};

} // namespace

int main(int argc, char** argv) {
  const long side = std::atol(argv[2]), steps = std::atol(argv[3]);
  const long between_sorts = argc > 4 ? std::atol(argv[4]) : 30;
  Plasma plasma(std::atoi(argv[1]), side * side);

  const double start = workload::now();
  for (long step = 1; step <= steps; ++step) {
    plasma.solve();
    plasma.push_and_deposit(plasma::dt);
    if (step % between_sorts == 0) plasma.sort();
  }
  const double seconds = workload::now() - start;
  plasma::report(side * side, steps, seconds, plasma.energy());
}
