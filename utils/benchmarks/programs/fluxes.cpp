// Shallow water on a ring of quadrangles: a loop over cells that reads their corners, one over
// faces that adds to both cells, and an update with a sum. With --plain, the same as loops over
// arrays. With --some, it times the loop over that many faces alone.
#include <hpcweave/usgrid.hpp>

#include <chrono>
#include <cstdio>
#include <numeric>
#include <random>

using namespace hpcweave::usgrid;

namespace {

using State = Vec<4>; // depth, discharge along x and y, and a tracer

struct Ring {
  std::vector<Vec<2>> points;
  Rows corners, ends, sides;
};

Ring make_ring(Id around, Id across, bool shuffled) {
  const auto numbering = [&](Id size) {
    std::vector<Id> numbers(size);
    std::iota(numbers.begin(), numbers.end(), 0);
    if (shuffled) std::shuffle(numbers.begin(), numbers.end(), std::mt19937_64(size));
    return numbers;
  };
  const Id cells = around * across, faces = 2 * cells - around;
  const auto nodes = numbering(cells + around), cell = numbering(cells), face = numbering(faces);
  Ring ring{std::vector<Vec<2>>(nodes.size()), Rows::blank(cells, 4), Rows::blank(faces, 2),
            Rows::blank(faces, 2)};
  const auto set = [](std::span<Id> row, std::initializer_list<Id> entries) {
    std::ranges::copy(entries, row.begin());
  };
  for (Id k = 0, made = 0; k < cells + around; ++k) {
    const Id ring_number = k / around, next = ring_number * around + (k + 1) % around;
    const double angle = 2 * M_PI * (k % around) / around, radius = around / 6. + ring_number;
    ring.points[nodes[k]] = {radius * std::cos(angle), radius * std::sin(angle)};
    if (k >= cells) continue;
    set(ring.corners[cell[k]], {nodes[k], nodes[next], nodes[next + around], nodes[k + around]});
    set(ring.ends[face[made]], {nodes[next], nodes[next + around]});
    set(ring.sides[face[made++]], {cell[k], cell[next]});
    if (k < around) continue;
    set(ring.ends[face[made]], {nodes[k], nodes[next]});
    set(ring.sides[face[made++]], {cell[k], cell[k - around]});
  }
  return ring;
}

double rate_of(Vec<2> a, Vec<2> b, Vec<2> c, Vec<2> d, State q) {
  const double speed = (std::abs(q[1]) + std::abs(q[2])) / q[0] + std::sqrt(9.81 * q[0]);
  return speed * (norm(b - a) + norm(c - b) + norm(d - c) + norm(a - d));
}

State flux_of(Vec<2> a, Vec<2> b, State left, State right, double rate) {
  const auto through = [normal = Vec<2>{a[1] - b[1], b[0] - a[0]}](const State& q) {
    const double push = 4.905 * (q[0] * q[0] - 1);
    return (q[1] * normal[0] + q[2] * normal[1]) / q[0] * q +
           State{0, push * normal[0], push * normal[1], 0};
  };
  return 0.5 * (through(left) + through(right)) + 0.125 * rate * (left - right);
}

double advance(State& q, State& change, double rate) {
  const State step = 0.5 / rate * std::exchange(change, {});
  q += step;
  return dot(step, step);
}

State at_start(Id cell) { return {1 + cell % 7 * 0.01, 0, 0, cell % 3 * 0.5}; }

/// Leaves out a first step, and prints a cell's depth afterwards.
void time_steps(int steps, auto step, auto depth) {
  step();
  const auto start = std::chrono::steady_clock::now();
  for (int done = 0; done < steps; ++done) step();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::printf("seconds %.6f checksum %a\n", time.count(), depth());
}

void by_hand(const Ring& ring, int steps) {
  const Id cells = ring.corners.size(), faces = ring.ends.size();
  const Id *corners = ring.corners.entries().data(), *ends = ring.ends.entries().data(),
           *sides = ring.sides.entries().data();
  const Vec<2>* x = ring.points.data();
  std::vector<State> q(cells), change(cells);
  std::vector<double> rate(cells);
  for (Id cell = 0; cell < cells; ++cell) q[cell] = at_start(cell);
  double residual = 0;
  const auto step = [&] {
    for (Index c = 0; c < cells; ++c)
      rate[c] = rate_of(x[corners[4 * c]], x[corners[4 * c + 1]], x[corners[4 * c + 2]],
                        x[corners[4 * c + 3]], q[c]);
    for (Index f = 0; f < faces; ++f) {
      const Id left = sides[2 * f], right = sides[2 * f + 1];
      const State out =
          flux_of(x[ends[2 * f]], x[ends[2 * f + 1]], q[left], q[right], rate[left] + rate[right]);
      change[left] -= out;
      change[right] += out;
    }
    for (Id c = 0; c < cells; ++c) residual += advance(q[c], change[c], rate[c]);
  };
  time_steps(steps, step, [&] { return residual > 0 ? q[0][0] : 0; });
}

void on_the_dsl(const Ring& ring, int steps, int some) {
  const Set nodes("nodes", std::ssize(ring.points)), cells("cells", ring.corners.size()),
      faces("faces", ring.ends.size());
  const Map corners(cells, nodes, ring.corners), ends(faces, nodes, ring.ends),
      sides(faces, cells, ring.sides);
  const Field<Vec<2>> x(nodes, "x", ring.points);
  Field<State> q(cells, "q"), change(cells, "change");
  Field<double> rate(cells, "rate");
  q.fill(at_start);

  const auto add_fluxes = [&](const auto& part) {
    for_each(part, x[ends], q[sides], rate[sides], add(change, sides),
             [](Around<Vec<2>> x, Around<State> q, Around<double> rate, RowOf<State> change) {
               const State out = flux_of(x[0], x[1], q[0], q[1], rate[0] + rate[1]);
               change[0] -= out;
               change[1] += out;
             });
  };
  std::vector<Id> first_faces(some);
  std::iota(first_faces.begin(), first_faces.end(), 0);
  const Subset few(faces, first_faces);
  Sum<double> residual;
  const auto step = [&] {
    if (some > 0) return add_fluxes(few);
    for_each(cells, x[corners], q, write(rate), [](Around<Vec<2>> x, State q, double& rate) {
      rate = rate_of(x[0], x[1], x[2], x[3], q);
    });
    add_fluxes(faces);
    for_each(
        cells, write(q), write(change), rate, residual,
        [](State& q, State& change, double rate, auto sum) { sum += advance(q, change, rate); });
  };
  Sum<double> depth;
  time_steps(steps, step, [&] {
    for_each(cells, ids(cells), q, depth,
             [](Id id, State q, auto sum) { sum += id == 0 ? q[0] : 0; });
    return depth.value();
  });
}

} // namespace

int main(int argc, char** argv) {
  int n = 600, steps = 20, some = 0;
  bool plain = false, shuffled = false;
  parse_options(argc, argv,
                {{"n", n, "cells across the ring, with twice as many around it", at_least(2)},
                 {"steps", steps, "time steps", at_least(1)},
                 {"some", some, "faces", at_least(0)},
                 {"plain", plain, "use loops over arrays"},
                 {"shuffled", shuffled, "number everything at random"}});
  const Ring ring = make_ring(2 * n, n, shuffled);
  plain ? by_hand(ring, steps) : on_the_dsl(ring, steps, some);
}
