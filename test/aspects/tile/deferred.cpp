// A kernel that waits sees the values that it was called with, and profile says why others do not.
// RUN: hpcweave-c++ %s -o %t.serial
// RUN: hpcweave-c++ --aspects=tile,profile -O2 -Wall -Wextra -Werror %s -o %t
// RUN: env HPCWEAVE_TILE_DEPTH=8 %layouts 1x1 %t 2>%t.profile | FileCheck %s --check-prefix=OUT
// RUN: FileCheck %s < %t.profile
// RUN: %t 2>&1 | FileCheck %s --check-prefix=SMALL
// SMALL: tile: plain, since the grid fits in cache
// RUN: not env HPCWEAVE_TILE_SHAPE=4x0 %t 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: HPCWEAVE_TILE_SHAPE is '4x0', but must be like 256x4
// RUN: %rest-if-thorough
// RUN: env HPCWEAVE_CXX="%clangxx" hpcweave-c++ --aspects=tile,profile -O2 %s -o %t
// RUN: env HPCWEAVE_TILE_DEPTH=8 %layouts 1x1 %t 2>&1 >/dev/null | FileCheck %s
#include <hpcweave/sgrid.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <functional>
#include <thread>
#include <vector>

using namespace hpcweave::sgrid;

namespace {

double global = 0;

template <class Step> void print_after_steps(const char* name, const Step& step) {
  Grid<2> grid({40, 30}, {.block = {16, 16}});
  Field u(grid, "u", dirichlet(1.0));
  u.fill([](Cell c) { return c.x * c.y; });
  try {
    for (int number = 0; number < 16; ++number) step(u, global = number);
  } catch (const int number) {
    std::printf("caught %d at step %g\n", number, global);
  }
  std::printf("%s %a %a\n", name, u.at(0, 0), u.at(17, 15));
}

} // namespace

int main() {
  // CHECK-DAG: deferred.cpp:[[#@LINE+2]]{{[[:space:]]+}}tile: 8 steps at a time
  print_after_steps("by value", [](auto& u, double t) {
    u.update([t](auto u) { return t + u(1, 0) - u(0, -1); });
  });
  // CHECK-DAG: deferred.cpp:[[#@LINE+2]]{{[[:space:]]+}}tile: 8 steps at a time
  print_after_steps("by reference", [](auto& u, const double& t) {
    u.update([&t](auto u) { return t + u(1, 0) - u(0, -1); });
  });
  // CHECK-DAG: deferred.cpp:[[#@LINE+7]]{{[[:space:]]+}}tile: 8 steps at a time
  print_after_steps("helpers", [](auto& u, double t) {
    const int most = 9;
    const float weights[] = {float(t), 0.5F};
    const char sign = int(t) % 2 == 0 ? 1 : -1;
    const auto weighed = [&](auto value) { return sign * weights[1] * value; };
    const auto next = [&](auto u) { return weighed(u(1, 0)) + std::min(most, int(weights[0])); };
    u.update(next);
  });
  // CHECK-DAG: plain, since few steps pass before a kernel may throw, or read a global
  print_after_steps("global", [](auto& u, double) {
    u.update([](auto u) { return global + u(1, 0) - u(0, -1); });
  });
  print_after_steps("pointer", [](auto& u, double t) {
    const std::vector<double> table{t, 2 * t};
    u.update([at = table.data()](auto u) { return at[1] + u(1, 0) - u(0, -1); });
  });
  // CHECK-DAG: a boundary function of field 'u' may throw, or read a variable
  print_after_steps("boundary", [](auto& u, double t) {
    if (t == 0) u.set_boundary(Side::all, dirichlet([](Cell) { return global; }));
    u.update([](auto u) { return u(1, 0) - u(0, -1); });
  });
  // CHECK-DAG: tile: 2 steps at a time
  print_after_steps("reduction", [](auto& u, double) {
    Max<double> most;
    for_each(u.all(), u, most, [](double u, auto most) { most.offer(u); });
    u.update([scale = most.value()](auto u) { return u(1, 1) / scale; });
  });
  // CHECK-DAG: tile: plain, since it reads field 'u' more than 8 cells away
  print_after_steps("far", [](auto& u, double) { u.update([](auto u) { return u(9, 0) + 1; }); });
  print_after_steps("cells", [](auto& u, double t) {
    u.update([](auto u) { return u(1, 0) / 2; });
    if (int(t) % 5 == 0) u.set({18, 15}, u.at(3, 3));
  });
  print_after_steps("conversions", [](auto& u, double t) {
    if (t == 0) u.set_boundary(Side::all, dirichlet(std::cref(global)));
    if (t == 9) u.fill(std::cref(global));
    u.update([](auto u) { return u(1, 0) - u(0, -1); });
  });
  // CHECK-DAG: deferred.cpp:[[#@LINE+2]]{{[[:space:]]+}}tile: 8 steps at a time
  print_after_steps("another thread's clock", [](auto& u, double) {
    u.update([](auto u) { return u(0, 1) / 2; });
    std::thread([] { static_cast<void>(std::chrono::steady_clock::now()); }).join();
  });
  print_after_steps("fork", [](auto& u, double t) {
    std::fflush(stdout);
    const bool is_child = t == 1 && fork() == 0;
    u.update(t == 1 ? 20'000 : 8,
             [is_child](auto u) { return u(0, 0) + u(1, 0) / 1e6 + is_child; });
    if (is_child) _exit(0);
    wait(nullptr);
  });
  // OUT: caught 7 at step 5
  print_after_steps("throws", [](auto& u, double t) {
    u.update([t](auto u) { return t == 5 ? throw 7 : u(1, 0) + 1; });
  });
}
