// A mistake gets a message that names the loop's line, and leaves everything usable.
// RUN: hpcweave-c++ %s -o %t && %t | FileCheck %s
// One that the compiler finds gets one error.
// RUN: not hpcweave-c++ -fsyntax-only -DREFUSED %s 2> %t.errors
// RUN: FileCheck %s --check-prefix=REFUSED < %t.errors
// RUN: grep -c 'error:' %t.errors | grep -x 9
#include <hpcweave/usgrid.hpp>

#include <cstdio>

using namespace hpcweave::usgrid;

namespace {

void attempt(const std::function<void()>& action) {
  try {
    action();
    std::puts("accepted");
  } catch (const Error& error) {
    std::puts(error.what());
  }
}

} // namespace

int main() {
  const Set nodes("nodes", 3), edges("edges", 2);
  Map ends(edges, nodes, Rows(2, {0, 1, 1, 2}));
  Field<double> u(nodes, "u"), w(edges, "w");
  const MapField<double> weights(ends, "weights");
  const auto nothing = [](auto) {};

  attempt([&] { for_each(edges, u, nothing); });
  // CHECK: misuse.cpp:[[@LINE-1]]: the loop is over 'edges', but field 'u' is on 'nodes'
  attempt([&] { for_each(nodes, u[ends], nothing); });
  // CHECK-NEXT: the map 'edges -> nodes' to field 'u' does not start at the loop's set, 'nodes'
  attempt([&] { for_each(edges, u[ends][ends], nothing); });
  // CHECK-NEXT: does not start at the end of the map before, 'nodes'
  attempt([&] { for_each(edges, w[ends], nothing); });
  // CHECK-NEXT: field 'w' is on 'edges', but its map leads to 'nodes'
  attempt([&] { for_each(nodes, write(u), write(u), [](double&, double&) {}); });
  // CHECK-NEXT: misuse.cpp:[[@LINE-1]]: the kernel is given 'u' to write twice

  attempt([&] { Map(edges, nodes, Rows(1, {0, 1, 2})); });
  // CHECK-NEXT: the map 'edges -> nodes' has 3 rows, but 'edges' has 2 elements
  attempt([&] { ends.assign(Rows(1, {0, 3})); });
  // CHECK-NEXT: row 1 of the map 'edges -> nodes' names 3, but 'nodes' has 3 elements
  attempt([&] { ends.set(1, 2, 0); });
  // CHECK-NEXT: row 1 of the map 'edges -> nodes' has no entry 2
  attempt([&] { u.at(3); });
  // CHECK-NEXT: set 'nodes' has no element 3
  attempt([&] { Field<double>(nodes, "v", std::vector<double>(2)); });
  // CHECK-NEXT: field 'v' is given 2 values for the 3 elements of 'nodes'
  attempt([&] { Set("huge", Index{1} << 31); });
  // CHECK-NEXT: set 'huge' cannot have 2147483648 elements

  attempt([&] { Series("unused").write(0, u); });
  // CHECK-NEXT: cannot write field 'u': its set 'nodes' belongs to no Mesh

  attempt([&] { u.update(-1, ends, [](double u, auto) { return u; }); });
  // CHECK-NEXT: cannot update field 'u' -1 times

  ends.assign(Rows(2, {0, outside(1), 1, 2}));
  for (const bool mmat : {false, true}) {
    nodes.use_mmat(mmat);
    attempt([&] { for_each(edges, u[ends], write(w), [](auto u, double& w) { w = u[1]; }); });
    attempt([&] { for_each(edges, u[ends], write(w), [](auto u, double& w) { w = u[0]; }); });
  }
  // CHECK-NEXT: misuse.cpp:[[@LINE-3]]: the kernel reads field 'u' where its map leads outside
  // CHECK-NEXT: accepted
  // CHECK-NEXT: the kernel reads field 'u' where its map leads outside
  // CHECK-NEXT: accepted
  u.set_outside(1.0);
  attempt([&] { for_each(edges, u[ends], nothing); });
  // CHECK-NEXT: names outside(1), but field 'u' has outside values only up to 0
  attempt([&] { for_each(edges, weights, nothing); });
  // CHECK-NEXT: accepted
  ends.assign(Rows(1, {0, 2}));
  attempt([&] { for_each(edges, weights, nothing); });
  // CHECK-NEXT: rows of the map 'edges -> nodes' have changed length since field 'weights' was made

#ifdef REFUSED
  for_each(nodes, write(u), [](auto u) { u += 1; });
  // REFUSED-DAG: declare the parameter for what is written as T& or auto&
  for_each(nodes, u, [](double& u) { u = 1; });
  for_each(edges, u[ends], [](double) {});
  for_each(edges, u[ends], w, [](auto) {});
  // REFUSED-DAG: takes one parameter for each argument
  for_each(nodes, 0.1, write(u), [](double dt, double& u) { u += dt; });
  // REFUSED-DAG: which captures all else
  for_each(edges, write(u[ends]), nothing);
  // REFUSED-DAG: use add(field, map)
  for_each(nodes, write(ids(nodes)), nothing);
  // REFUSED-DAG: the field is const
  u.fill([](Vec3 x) { return x[0]; });
  // REFUSED-DAG: fill takes a whole value, or a function from an Id
  u.update(1, ends, [](Around<double> around) { return around[0]; });
  // REFUSED-DAG: update takes a kernel such as
#endif

  u.fill([](Id node) { return node; });
  Field<bool> is_high(edges, "is_high");
  for_each(edges, u[ends], write(is_high), [](Around<double> u, bool& high) { high = u[0] > 1; });
  std::printf("%d %d\n", int(is_high.values()[0]), int(is_high.at(1)));
  // CHECK-NEXT: 0 1

  // The first element's term must not be left in its target, though no other block adds to that.
  const Set many("many", 1000, Storage::as_numbered), targets("targets", 1000);
  std::vector<Id> own(1000);
  std::iota(own.begin(), own.end(), 0);
  const Map to_own(many, targets, Rows(1, own));
  Field<double> sums(targets, "sums");
  attempt([&] {
    for_each(many, ids(many), add(sums, to_own), [](Id id, auto sum) {
      if (id == 999) throw Error("the last one");
      sum[0] += 1;
    });
  });
  // CHECK-NEXT: the last one
  std::printf("%g\n", sums.at(0));
  // CHECK-NEXT: {{^0$}}
}
