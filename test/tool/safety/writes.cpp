// Each way to write what blocks share is an error at its line.
// RUN: %diagnose %S/Inputs/concurrent.ah
// RUN: grep -x 1 %t.status && not test -e %t.cpp
// RUN: FileCheck %s --check-prefix=NOTE < %t.err

#include "Inputs/blocks.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <map>
#include <memory>
#include <random>
#include <tuple>
#include <vector>

int global;
thread_local int per_thread;

struct Point {
  double x, y;
};

struct Solver {
  double total = 0;

  void run() {
    for (Block& block : blocks()) total += block.id;
    // CHECK: writes.cpp:[[@LINE-1]]:[[#]]: error: 'total' is written inside a kernel, where blocks run concurrently
    // NOTE-DAG: writes.cpp:[[@LINE-5]]:[[#]]: note: declared here; make it a local of the kernel, a field, or a reduction
  }
};

void directly(double* pointer, Point& point) {
  int outer = 0;
  double table[4];
  for (Block& block : blocks()) {
    static int calls = 0;
    ++calls; // CHECK: [[@LINE]]:[[#]]: error: 'calls' is written
    global = block.id; // CHECK: [[@LINE]]:[[#]]: error: 'global' is written
    per_thread--; // CHECK: [[@LINE]]:[[#]]: error: 'per_thread' is written
    outer |= 1; // CHECK: [[@LINE]]:[[#]]: error: 'outer' is written
    table[block.id] = 1; // CHECK: [[@LINE]]:[[#]]: error: 'table' is written
    pointer[block.id] = 1; // CHECK: [[@LINE]]:[[#]]: error: what 'pointer' points to is written
    point.x = 1; // CHECK: [[@LINE]]:[[#]]: error: 'point' is written
    point = {1, 2}; // CHECK: [[@LINE]]:[[#]]: error: 'point' is written
    delete pointer; // CHECK: [[@LINE]]:[[#]]: error: what 'pointer' points to is written
  }
}

double scaled(double x) {
  constexpr int digits = 3;
  static const double unit = std::pow(10.0, digits) * sizeof x;
  static const double first = x; // CHECK: [[@LINE]]:[[#]]: error: 'first' is set by whichever block comes first
  return x / first * unit;
}

void in_a_static() {
  for (Block& block : blocks()) block.cells[0] = scaled(block.cells[0]);
}

void through_aliases(int outer, Point point, std::vector<double>& values) {
  for (Block& block : blocks()) {
    int own = 0;
    int& either = block.id > 0 ? own : outer;
    either = 1; // CHECK: [[@LINE]]:[[#]]: error: 'outer' is written

    auto& [x, y] = point;
    y = x; // CHECK: [[@LINE]]:[[#]]: error: 'point' is written

    const struct {
      int *mine, *theirs;
    } both{&own, &outer};
    *both.mine = 1;
    *both.theirs = 1; // CHECK: [[@LINE]]:[[#]]: error: 'outer' is written

    for (double& value : values) value = 0; // CHECK: [[@LINE]]:[[#]]: error: 'values' is written

    const std::span<double> view(values);
    view[0] = 1; // CHECK: [[@LINE]]:[[#]]: error: 'values' is written

    int* later = &own;
    for (int i = 0; i < 2; ++i) {
      *later = 1; // CHECK: [[@LINE]]:[[#]]: error: 'global' is written
      later = &global;
    }
  }
}

void add_to(double& sum, double term) { sum += term; }
// CHECK: [[@LINE-1]]:[[#]]: error: 'outer' is written

struct Counted {
  Counted() { ++global; } // CHECK: [[@LINE]]:[[#]]: error: 'global' is written
  ~Counted() { --global; } // CHECK: [[@LINE]]:[[#]]: error: 'global' is written
};

struct Cache {
  mutable double last = 0;
  double look_up(double key) const { return last = key; } // CHECK: [[@LINE]]:[[#]]: error: 'cache' is written
};

void descend(int depth, int& leaves) {
  int unused = 0;
  if (depth == 0) ++leaves; // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
  if (depth > 0) descend(depth - 1, depth % 2 ? leaves : unused);
}

void in_callees(double outer, const Cache& cache, int count) {
  for (Block& block : blocks()) {
    double own = 0;
    add_to(own, 1);
    add_to(outer, own); // NOTE-DAG: [[@LINE]]:[[#]]: note: called from here
    const Counted counted;
    cache.look_up(block.id);
    descend(3, count);
  }
}

void in_the_library(std::vector<int>& list, std::map<int, int>& map, std::mt19937& engine,
                    std::atomic<int>& hits, int outer, const std::unique_ptr<int>& owned) {
  for (Block& block : blocks()) {
    int own = 0;
    list.push_back(block.id); // CHECK: [[@LINE]]:[[#]]: error: 'list' is written
    std::sort(list.begin(), list.end()); // CHECK: [[@LINE]]:[[#]]: error: 'list' is written
    map[block.id]; // CHECK: [[@LINE]]:[[#]]: error: 'map' is written
    engine(); // CHECK: [[@LINE]]:[[#]]: error: 'engine' is written
    std::swap(own, outer); // CHECK: [[@LINE]]:[[#]]: error: 'outer' is written
    std::memset(&outer, 0, sizeof own); // CHECK: [[@LINE]]:[[#]]: error: 'outer' is written
    own = std::frexp(1.0, &outer); // CHECK: [[@LINE]]:[[#]]: error: 'outer' is written
    std::tie(own, outer) = std::pair(1, 2); // CHECK: [[@LINE]]:[[#]]: error: 'outer' is written
    *owned = 1; // CHECK: [[@LINE]]:[[#]]: error: 'owned' is written
    ++hits; // CHECK: [[@LINE]]:[[#]]: error: 'hits' is written
    // NOTE-DAG: note: declared here; an atomic is no remedy
    std::for_each(list.begin(), list.end(), [&](int item) { outer += item; });
    // CHECK: [[@LINE-1]]:[[#]]: error: 'outer' is written
  }
}

void with_openmp(int outer) {
  for (Block& block : blocks()) {
#pragma omp simd
    for (int i = 0; i < 4; ++i)
      outer += block.id; // CHECK: [[@LINE]]:[[#]]: error: 'outer' is written
  }
}

struct Model {
  long steps = 0;

  void run(double* pointer) {
    double total = 0;
    for_each_block([&](Block& block) { total += block.id; });
    // CHECK: [[@LINE-1]]:[[#]]: error: 'total' is written
    for_each_block([=](auto& block) { pointer[block.id] = 0; });
    // CHECK: [[@LINE-1]]:[[#]]: error: what 'pointer' points to is written
    for_each_block([this](Block&) { ++steps; });
    // CHECK: [[@LINE-1]]:[[#]]: error: 'steps' is written
    for_each_block([seen = 0](Block&) mutable { ++seen; });
    // CHECK: [[@LINE-1]]:[[#]]: error: 'seen' is written
  }
};
