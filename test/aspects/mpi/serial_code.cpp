// Every rank runs the code between kernels, yet it behaves as one program.
// RUN: hpcweave-c++ --aspects=mpi,omp -Wall -Wextra -Werror %s -o %t
// RUN: rm -rf %t.dir && mkdir %t.dir && cd %t.dir
// RUN: printf '12 abc\n7\n3.5\n' > input
// RUN: env OMP_NUM_THREADS=2 %mpirun -n 3 %t < input > output 2> errors || echo status $? >> output
// RUN: FileCheck %s --match-full-lines < output
// RUN: FileCheck %s --check-prefix=ERRORS < errors
// RUN: cat moved/log.txt c.txt posix.txt both.txt shell.txt once.txt | FileCheck %s --check-prefix=FILES
// RUN: %mpirun -n 2 %t whole-input < input | FileCheck %s --check-prefix=WHOLE
// RUN: %mpirun -n 2 %t entropy-file | FileCheck %s --check-prefix=ENTROPY
#include <hpcweave/sgrid.hpp>
#include <hpcweave/tasks.hpp>

#include <fcntl.h>
#include <sys/time.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>

using namespace hpcweave::sgrid;
namespace fs = std::filesystem;

namespace {

/// Each rank brings its own `value` to its own blocks.
void expect_same(const char* name, double value) {
  const Grid<1> grid({12}, {.block = {2}});
  Field<double, 1> u(grid, "u");
  u.fill(value);
  std::cout << name << (u.at(0) == u.at(5) && u.at(0) == u.at(11) ? " same\n" : " differs\n");
}

void read_outside() {
  expect_same("steady", double(std::chrono::steady_clock::now().time_since_epoch().count()));
  expect_same("system", double(std::chrono::system_clock::now().time_since_epoch().count() % 1000));
  expect_same("clock", double(std::clock()));
  timeval day{};
  gettimeofday(&day, nullptr);
  expect_same("day", double(day.tv_usec));
  expect_same("entropy", double(std::mt19937(std::random_device()())()));
  // CHECK:      steady same
  // CHECK-NEXT: system same
  // CHECK-NEXT: clock same
  // CHECK-NEXT: day same
  // CHECK-NEXT: entropy same

  int first = 0, second = 0;
  std::string word;
  double third = 0;
  std::cin >> first >> word;
  if (std::scanf("%d", &second) != 1) return;
  std::cin >> third;
  std::cout << first << word << second << ' ' << third << '\n';
  expect_same("input", first + second + third);
  // CHECK-NEXT: 12abc7 3.5
  // CHECK-NEXT: input same
}

void write_files() {
  expect_same("made", fs::create_directory("folder"));
  for (int line = 1; line <= 2; ++line)
    *std::make_unique<std::ofstream>("folder/log.txt", std::ios::app) << line << '\n';
  int sum = 0;
  std::ifstream log("folder/log.txt");
  for (int number = 0; log >> number;) sum += number;
  expect_same("read back", sum);
  fs::rename("folder", "moved");
  // CHECK-NEXT: made same
  // CHECK-NEXT: read back same
  // FILES:      1
  // FILES-NEXT: 2

  std::FILE* file = std::fopen("c.txt", "wx");
  std::fputs("from C\n", file);
  std::fclose(file);
  const int descriptor = open("posix.txt", O_WRONLY | O_CREAT | O_EXCL | O_APPEND, 0644);
  expect_same("written", double(write(descriptor, "from POSIX\n", 11)));
  close(descriptor);
  // CHECK-NEXT: written same
  // FILES-NEXT: from C
  // FILES-NEXT: from POSIX

  std::ofstream("both.txt") << "41\n";
  std::fstream both("both.txt");
  both >> sum;
  both.seekp(0) << sum + 1 << '\n' << std::flush;
  expect_same("updated", sum);
  expect_same("shell", std::system("echo shell >> shell.txt; exit 2"));
  hpcweave::once([] { std::ofstream("once.txt", std::ios::app) << "once\n"; });
  // CHECK-NEXT: updated same
  // CHECK-NEXT: shell same
  // FILES-NEXT: 42
  // FILES-NEXT: shell
  // FILES-NEXT: once
  // FILES-NOT:  {{.}}

  expect_same("refused", std::fopen("absent/c.txt", "w") == nullptr ? errno : 0);
  try {
    fs::rename("absent", "other");
  } catch (const fs::filesystem_error& error) {
    expect_same("thrown", error.code().value());
  }
  // CHECK-NEXT: refused same
  // CHECK-NEXT: thrown same
}

} // namespace

int main(int argc, char** argv) {
  if (argc > 1) {
    int number = std::ifstream("/dev/urandom").get();
    if (argv[1][0] == 'w') std::ifstream("/dev/stdin") >> number;
    expect_same(std::to_string(number).c_str(), number);
    // WHOLE: 12 same
    // ENTROPY: {{[0-9]+}} same
    return 0;
  }
  read_outside();
  write_files();
  std::cerr << "a warning" << '\n' << std::flush;
  // ERRORS: a warning
  // ERRORS-NOT: a warning
  return 5;
  // CHECK-NEXT: status 5
}
