// I/O, random numbers, clocks and leaving the loop are errors.
// RUN: %diagnose %S/Inputs/concurrent.ah
// RUN: grep -x 1 %t.status && not test -e %t.cpp
// RUN: FileCheck %s --check-prefix=NOTE < %t.err

#include "Inputs/blocks.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <random>
#include <sstream>

void effects(std::ofstream& log) {
  for (Block& block : blocks()) {
    std::printf("%d\n", block.id); // CHECK: [[@LINE]]:[[#]]: error: 'printf' does I/O inside a kernel
    // NOTE-DAG: note: keep the value in a field or a reduction
    std::cout << block.id << std::endl; // CHECK: [[@LINE]]:[[#]]: error: 'cout' does I/O
    log << "text"; // CHECK: [[@LINE]]:[[#]]: error: 'log' does I/O
    std::cin >> block.id; // CHECK: [[@LINE]]:[[#]]: error: 'cin' does I/O
    std::ofstream file("out"); // CHECK: [[@LINE]]:[[#]]: error: '{{.*}}basic_ofstream{{.*}}' does I/O
    block.id = std::rand(); // CHECK: [[@LINE]]:[[#]]: error: 'rand' draws random numbers
    block.cells[0] = drand48(); // CHECK: [[@LINE]]:[[#]]: error: 'drand48' draws random numbers
    std::random_device device; // CHECK: [[@LINE]]:[[#]]: error: '{{.*}}random_device' draws random numbers
    std::chrono::steady_clock::now(); // CHECK: [[@LINE]]:[[#]]: error: '{{.*}}now' reads a clock
    setenv("BLOCK", "1", 1); // CHECK: [[@LINE]]:[[#]]: error: 'setenv' changes the C library's own state
    if (block.id < 0) std::exit(1); // CHECK: [[@LINE]]:[[#]]: error: 'exit' leaves the loop early
  }
}

void near_misses(const std::chrono::steady_clock::time_point start) {
  for (Block& block : blocks()) {
    char text[16];
    std::snprintf(text, sizeof text, "%d", block.id);
    std::istringstream(text) >> block.id;
    unsigned seed = block.id;
    block.id = rand_r(&seed) + std::minstd_rand(seed)() + start.time_since_epoch().count();
    if (!std::getenv("HOME")) throw std::runtime_error("no home");
  }
  for (Block& block : std::span<Block>()) std::printf("%d\n", block.id + std::rand());
}

void exits() {
  for (Block& block : blocks()) {
    if (block.id == 1) break; // CHECK: [[@LINE]]:[[#]]: error: this leaves the loop early
    if (block.id == 2) return; // CHECK: [[@LINE]]:[[#]]: error: this leaves the loop early
    if (block.id == 3) goto done; // CHECK: [[@LINE]]:[[#]]: error: this leaves the loop early
    if (block.id == 4) continue;
    if (block.id == 5) goto next;
    while (block.id > 6) break;
    [] { return; }();
  next:;
  }
done:;
}
