// Every kind of argument gives the bits of a plain loop over arrays, on any layout of tasks.
// RUN: hpcweave-c++ --aspects=mpi,omp -O1 -D_GLIBCXX_ASSERTIONS %s -o %t
// RUN: %layouts '1x2 2x3 3x1 4x2 7x1' %t | FileCheck %s
// RUN: env HPCWEAVE_MPI_MESSAGE_BYTES=1000 %layouts '3x1' %t | FileCheck %s
#include <hpcweave/usgrid.hpp>

#include <cstdio>
#include <random>
#include <utility>

using namespace hpcweave::usgrid;

namespace {

using Values = std::vector<double>;

std::mt19937 generator(1);
const Values outer = {0.25, -3};

void expect(bool holds, const char* what) {
  if (!holds) throw Error("wrong ", what);
}

Values random_values(Id size) {
  Values values(size);
  for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(generator);
  return values;
}

/// Rows of `arity` entries, or for 0 of up to five. A few are outside.
Rows random_rows(Id size, Id columns, Id arity) {
  Rows rows;
  for (Id i = 0; i < size; ++i) {
    std::vector<Id> row(arity > 0 ? arity : generator() % 6);
    for (Id& entry : row)
      entry = generator() % 8 == 0 ? outside(Id(generator() % 2)) : Id(generator() % columns);
    rows.push_back(row);
  }
  return rows;
}

/// Regular rows, which are replayed as runs, in two chains that do not meet.
Rows chains(Id size) {
  Rows rows;
  for (Id i = 0; i < size; ++i)
    rows.push_back({i < 2 ? outside() : i - 2, i + 2 < size ? i + 2 : outside(1)});
  return rows;
}

double value_at(const Values& values, Id entry) {
  return entry < 0 ? outer[-1 - entry] : values[entry];
}

/// Tells the order of its terms, and which were outside.
double fold(double sum, double term, bool is_outside) { return sum / 3 + term + is_outside; }

double fold(Around<double> around) {
  double sum = 0;
  for (int k = 0; k < around.size(); ++k) sum = fold(sum, around[k], around.is_outside(k));
  return sum;
}

double fold(const Values& values, std::span<const Id> row) {
  double sum = 0;
  for (const Id entry : row) sum = fold(sum, value_at(values, entry), entry < 0);
  return sum;
}

/// Two sets, with each map and field both in the DSL and in plain arrays.
struct Case {
  Rows ab, bb, other_bb;
  Set a, b;
  Map b_to_b, a_to_b, other_b_to_b;
  Values plain_x, plain_u;
  Field<double> x, u;

  Case(Id a_size, const Rows& neighbours, Id arity, Storage storage = Storage::renumbered)
      : ab(random_rows(a_size, neighbours.size(), arity)), bb(neighbours),
        other_bb(random_rows(bb.size(), bb.size(), 1)), a("a", a_size), b("b", bb.size(), storage),
        b_to_b(b, b, bb), a_to_b(a, b, ab), other_b_to_b(b, b, other_bb),
        plain_x(random_values(a_size)), plain_u(random_values(b.size())), x(a, "x", plain_x),
        u(b, "u") {
    u.fill([&](Id i) { return plain_u[i]; });
    u.set_outside(outer);
  }

  void update() {
    u.update(3, b_to_b, [](double u, Around<double> around) { return (u + fold(around)) / 3; });
    for (int step = 0; step < 3; ++step) {
      const Values old = plain_u;
      for (Id i = 0; i < b.size(); ++i) plain_u[i] = (old[i] + fold(old, bb[i])) / 3;
    }
    Field<double> other(b, "other");
    swap(u, other);
    expect(other.values() == plain_u && u.at(0) == 0, "update");
    swap(u, other);
  }

  void read_and_write_one_field() {
    for_each(b, u[b_to_b], u[other_b_to_b], write(u), u,
             [](Around<double> near, Around<double> far, double& next, double old) {
               next += fold(near) - fold(far);
               next -= old / 2;
             });
    const Values old = plain_u;
    for (Id i = 0; i < b.size(); ++i)
      plain_u[i] = old[i] + (fold(old, bb[i]) - fold(old, other_bb[i])) - old[i] / 2;
    expect(u.values() == plain_u, "write");
  }

  void hop_twice() {
    for_each(a, u[a_to_b][b_to_b], write(x), [](TwoHops<double> far, double& x) {
      for (const Around<double> row : far) x = x / 2 + fold(row);
    });
    for (Id i = 0; i < a.size(); ++i)
      for (const Id middle : ab[i]) {
        const std::vector<Id> beyond(bb.arity(), middle);
        const auto row = middle < 0 ? std::span(beyond) : std::as_const(bb)[middle];
        plain_x[i] = plain_x[i] / 2 + fold(plain_u, row);
      }
    expect(x.values() == plain_x, "two hops");
  }

  void add_from(const auto& part, const std::vector<Id>& members) {
    for_each(part, x, u[a_to_b], add(u, a_to_b),
             [](double x, Around<double> old, std::span<double> terms) {
               for (int k = 0; k < old.size(); ++k) terms[k] += x * old[k] / (k + 7);
             });
    const Values old = plain_u;
    for (const Id i : members)
      for (int k = 0; k < std::ssize(ab[i]); ++k)
        if (const Id to = ab[i][k]; to >= 0) plain_u[to] += plain_x[i] * old[to] / (k + 7);
    expect(u.values() == plain_u, "add");
  }

  void add_and_reduce() {
    std::vector<Id> all(a.size()), some, rest;
    std::iota(all.begin(), all.end(), 0);
    for (const Id i : all) (i % 5 == 0 ? some : rest).push_back(i);
    const Subset fifth(a, some);
    expect((fifth | ~fifth).ids() == all, "subsets");
    add_from(a, all);
    add_from(fifth, some);
    add_from(~fifth, rest);

    Sum<Index> total;
    Max<double> greatest;
    for_each(a, ids(a), x, total, greatest, [](Id i, double x, auto total, auto greatest) {
      total += i;
      greatest.offer(x);
    });
    expect(total.value() == Index{a.size()} * (a.size() - 1) / 2, "sum");
    expect(a.size() == 0 ? !greatest.found()
                         : plain_x[greatest.location().x] == std::ranges::max(plain_x),
           "maximum");
  }

  void weigh_entries() {
    MapField<double> weights(b_to_b, "weights");
    for_each(b, u[b_to_b], write(weights), [](Around<double> around, std::span<double> weights) {
      for (int k = 0; k < around.size(); ++k) weights[k] += around[k] / 4;
    });
    for_each(b, weights, add(u, b_to_b), [](std::span<const double> weights, std::span<double> to) {
      for (std::size_t k = 0; k < to.size(); ++k) to[k] = weights[k];
    });
    const Values old = plain_u;
    for (const Id to : bb.entries())
      if (to >= 0) plain_u[to] += old[to] / 4;
    expect(u.values() == plain_u, "field on a map");
  }

  void run_loops() {
    update();
    read_and_write_one_field();
    hop_twice();
    add_and_reduce();
    weigh_entries();
  }

  void change_entries() {
    for (Id i = 0; i < b.size(); i += 97)
      if (!bb[i].empty()) b_to_b.set(i, 0, bb[i][0] = b.size() - 1 - i);
    u.set(0, plain_u[0] = 5);
    expect(b_to_b.rows() == bb && u.at(b.size() - 1) == plain_u.back(), "set");
  }

  /// Makes the first blocks of each set look costly, until load balancing moves them.
  void move_blocks() const {
    for (const Set& set : {a, b}) {
      hpcweave::Env& env = set.placed()->env();
      const auto before = env.firsts();
      for (int step = 0; step < 300 && env.task().count > 1 && env.firsts() == before; ++step)
        env.run([&](const hpcweave::Block& block) { env.charge(block, block.id < 3 ? 100 : 1); });
      expect(env.firsts() != before || env.task().count == 1 || set == a, "owners");
    }
  }

  void run(const char* name) {
    run_loops();
    change_entries();
    run_loops();
    if (b.size() > 1000) move_blocks();
    run_loops();
    a_to_b.assign(ab = random_rows(a.size(), b.size(), 0));
    run_loops();
    b.use_mmat(false);
    run_loops();
    Sum<double> total;
    for_each(b, u, total, [](double u, auto total) { total += u; });
    std::printf("%s %a\n", name, total.value());
  }
};

} // namespace

int main() {
  Case(900, chains(2500), 2).run("regular");
  // CHECK: regular
  Case(1500, random_rows(700, 700, 0), 0).run("irregular");
  // CHECK: irregular
  Case(300, random_rows(500, 500, 3), 2, Storage::as_numbered).run("scattered");
  // CHECK: scattered
  Case(2, chains(3), 3).run("tiny");
  // CHECK: tiny
  Case(0, chains(1), 1).run("empty");
  // CHECK: empty
}
