// Each mistake gets one error, which says what to do.
// RUN: not hpcweave-c++ -fsyntax-only %s 2>&1 | grep error: | FileCheck %s --implicit-check-not=error:
#include <hpcweave/particle.hpp>
#include <hpcweave/particle/connections.hpp>
#include <hpcweave/particle/contact.hpp>

using namespace hpcweave::particle;

void mistakes(Particles<2>& discs, Attribute<Vec2>& v, Attribute<double>& m, double dt) {
  // CHECK-DAG: error: static assertion failed: an attribute must be plain data
  const Attribute<std::vector<int>> contacts(discs, "contacts");
  // CHECK-DAG: error: static assertion failed: the kernel must take, in order, {{.*}} write()
  for_each(discs, v, [](Vec2& v) { v *= 2; });
  // CHECK-DAG: error: static assertion failed: declare the parameter for what is written as T&
  for_each(discs, write(v), [](Vec2 v) { v *= 2; });
  // CHECK-DAG: error: static assertion failed: a pair kernel must take a Pair<D> {{.*}} .self
  for_each(discs.pairs(), m, write(v), [](Pair<2> pair, double m, Vec2& v) { v += m * pair.r; });
  // CHECK-DAG: error: static assertion failed: between the particles and the kernel, {{.*}} capture
  for_each(discs, write(v), dt, [](Vec2& v, double dt) { v *= dt; });
  // CHECK-DAG: error: static assertion failed: write() cannot take the ids
  write(discs.id());
  // CHECK-DAG: error: static assertion failed: fill takes a whole value
  v.fill(1.0);
}

void mistakes(Particles<2>& discs, Bonds<2>& bonds, Attribute<Vec2>& f, ContactState<int>& state) {
  // CHECK-DAG: error: static assertion failed: between the connections and the kernel, {{.*}} add(it)
  for_each(bonds, write(f), [](Bond<2>, Vec2& f) { f = {}; });
  // CHECK-DAG: error: static assertion failed: the kernel must take a Bond<D>
  for_each(bonds, add(f), [](Pair<2>, auto&) {});
  // CHECK-DAG: error: static assertion failed: a pair kernel can be given only one ContactState
  for_each(discs.pairs(), state, write(state), [](Pair<2>, int old, int& next) { next = old; });
}
