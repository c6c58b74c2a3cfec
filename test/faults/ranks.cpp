// The code between kernels gives the serial result on several ranks, or an error at a kernel's line.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: cc -shared -fPIC %S/Inputs/library.c -lm -o library.so
// DEFINE: %{strictly} = -O2 -Wall -Wextra -pedantic -Werror
// RUN: hpcweave-c++ --summary-only cc -std=c89 %{strictly} -c %S/Inputs/gas.c
// RUN: hpcweave-c++ --summary-only c++ -std=c++11 %{strictly} -shared -fPIC %S/Inputs/laws.cpp -o laws.so
// RUN: hpcweave-c++ -isystem %S/Inputs %s gas.o %t/laws.so %t/library.so -o serial
// RUN: hpcweave-c++ --aspects=mpi,omp -fno-rtti -isystem %S/Inputs %s gas.o %t/laws.so %t/library.so -o woven
// DEFINE: %{compare} = %S/Inputs/as-serial
// DEFINE: %{fails} = %root/test/Inputs/fails-in-time %mpirun -n 3 ./woven
// DEFINE: %{no-result} = FileCheck %s --implicit-check-not=mean --implicit-check-not=uniform
#include "Inputs/cases.hpp"
#include "Inputs/laws.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cfenv>
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <random>
#include <unordered_set>

extern "C" {
double wall_time();
int append_line(const char* path, const char* line);
int first_byte(const char* path);
int has_divided_by_zero();
const double* new_table();
#include <gas.h>
}

namespace {

namespace fs = std::filesystem;

double sum_of(std::istream&& file) {
  double sum = 0;
  for (double number = 0; file >> number;) sum += number;
  return sum;
}

// RUN: %{compare} background-writer '$ranks $app; cat sums.txt' | count 3
void background_writer() {
  const Grid<2> grid = small_grid();
  Field u(grid, "u", neumann());
  for (int step = 0; step < 3; ++step) {
    u.update([](auto u) { return u(0, 0) + 1; });
    auto writing = std::async(std::launch::async, [step, sum = total(u)] {
      std::ofstream("sums.txt", std::ios::app) << step << ' ' << sum << '\n';
    });
    writing.get();
  }
}

// RUN: %{compare} file-position '$ranks $app' | grep 'value 42 mean 42'
void file_position() {
  std::vector<long> starts;
  std::ofstream out("history.txt");
  for (int i = 0; i < 5; ++i) {
    starts.push_back(out.tellp());
    out << 10.5 * (i + 1) << '\n';
  }
  out.close();
  double value = 0;
  std::ifstream("history.txt").seekg(starts[3]) >> value;
  print_filled(value);

  std::FILE* file = std::fopen("history.txt", "a");
  std::fputs("more\n", file);
  print_filled(double(std::ftell(file)));
  std::fclose(file);
}

// The launcher gives rank 0 a terminal, and the others none.
// RUN: %{compare} isatty '$ranks $app' | grep 'value 0'
// RUN: %{compare} isatty 'script -qec "$ranks $app" /dev/null | grep -o "value ."' | grep 'value 1'
void is_terminal() { print_filled(isatty(STDOUT_FILENO)); }

// RUN: %{compare} pipe-input 'mkfifo in; seq 100000 > in & $ranks $app; rm in' | grep 'mean 5000050000'
void pipe_input() { print_filled(sum_of(std::ifstream("in"))); }

// RUN: %{compare} standard-input 'seq 100000 | $ranks $app' | grep 'mean 5000050000'
void standard_input() {
  std::ios::sync_with_stdio(false);
  print_filled(sum_of(std::move(std::cin)));
}

// RUN: %{compare} readback-race '$ranks $app' | grep 'mean 200000'
void readback_race() {
  fs::create_directory("run7");
  fs::create_directory_symlink("run7", "latest");
  std::ofstream out("run7/table.txt");
  for (int i = 0; i < 200'000; ++i) out << "1\n" << std::flush;
  for (const auto& entry : fs::directory_iterator("latest"))
    print_filled(sum_of(std::ifstream(entry.path())));
}

// RUN: %{compare} mapped-file '$ranks $app' | grep 'value 98'
void mapped_file() {
  std::FILE* file = std::fopen("mapped.txt", "w+");
  std::fputs("abc", file);
  std::fflush(file);
  auto* text =
      static_cast<char*>(mmap(nullptr, 3, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0));
  print_filled(++text[0]);
  munmap(text, 3);
  std::fclose(file);
}

// RUN: %{compare} redirected '$ranks $app; cat out.txt' | grep 'value 3'
void redirected() {
  if (std::freopen("out.txt", "a", stdout) != nullptr) print_filled(3);
  std::cout << "and through C++\n";
}

// RUN: %{compare} library-file '$ranks $app' | grep 'value 108'
void library_file() {
  print_filled(append_line("library.txt", "kept") + first_byte("library.txt"));
}

double rate_from_command() {
  std::FILE* pipe = popen("echo 2.5", "r");
  double rate = 0;
  return std::fscanf(pipe, "%lf", &rate) + pclose(pipe) == 1 ? rate : -1;
}

// RUN: %{compare} once-result '$ranks $app' | grep -c 'mean 2.5' | grep 3
void once_result() {
  print_filled(rate_from_command());
  print_filled(once(rate_from_command));
  print_filled(
      once([] { return std::map<std::string, std::vector<double>>{{"rate", {2.5}}}; })["rate"][0]);
}

// RUN: %{compare} once-rounding '$ranks $app' | grep '0x1.5555555555556p-2 0x1.5555555555556p-2'
void once_rounding() {
  const Grid<2> grid = small_grid();
  Field u(grid, "u");
  u.fill(1);
  once([] { std::fesetround(FE_UPWARD); });
  u.update([](auto u) { return u(0, 0) / 3; });
  std::printf("%a %a\n", u.at(0, 0), u.at(63, 63));
}

// RUN: %{fails} once-value | %{no-result} --check-prefix=ONCE
void once_value() {
  double rate = 0;
  once([&] { rate = rate_from_command(); });
  const Grid<2> grid = small_grid();
  Field u(grid, "u");
  // ONCE: error: {{.*}}ranks.cpp:[[#@LINE+1]]: ranks 0 and {{[12]}} bring different values
  u.fill(rate);
  std::printf("mean %g\n", mean(u));
}

// RUN: %{fails} once-element | %{no-result} --check-prefix=ELEMENT
void once_element() {
  const Grid<2> grid = small_grid();
  Field u(grid, "u");
  const auto owner = std::make_unique<double[]>(1 << 20);
  double* table = owner.get();
  for (int step = 0; step < 100; ++step) {
    if (step == 99) once([&] { table[5] = 1; });
    // ELEMENT: error: {{.*}}ranks.cpp:[[#@LINE+1]]: ranks {{.}} and {{.}} bring different values
    u.fill([table](Cell cell) { return table[cell.i]; });
  }
  std::printf("mean %g\n", mean(u));
}

// The ranks differ for one step, in one element.
// RUN: %{fails} passing-change | %{no-result} --check-prefix=PASSING
void passing_change() {
  const Grid<2> grid = small_grid();
  Field u(grid, "u");
  std::vector<double> table(1 << 20);
  for (int step = 0; step < 100; ++step) {
    table[5000] = step == 70 ? wall_time() : 0;
    // PASSING: error: {{.*}}ranks.cpp:[[#@LINE+1]]: ranks {{.}} and {{.}} bring different values
    u.update([&](auto u) { return u(0, 0) + table[5000]; });
  }
  std::printf("mean %g\n", mean(u));
}

// RUN: %{fails} library-array | %{no-result} --check-prefix=ARRAY
void library_array() {
  const Grid<2> grid = small_grid();
  Field u(grid, "u");
  const double* table = new_table();
  // ARRAY: error: {{.*}}ranks.cpp:[[#@LINE+1]]: {{.*}} an array of unknown length{{.*}} use a std::span
  u.fill([table](Cell cell) { return table[cell.i]; });
  std::printf("mean %g\n", mean(u));
}

template <class Value> void print_mean_of(Value value_of_cell) {
  const Grid<2> grid = small_grid();
  Field u(grid, "u");
  // STATE: error: {{.*}}ranks.cpp:[[#@LINE+3]]: ranks {{.}} and {{.}} bring different values
  // FIRST: error: {{.*}}ranks.cpp:[[#@LINE+2]]: {{.*}} 'first' ({{.*}}laws.cpp:{{.*}} remove 'static'
  // LOCAL: error: {{.*}}ranks.cpp:[[#@LINE+1]]: {{.*}} 'kept' ({{.*}}laws.cpp:{{.*}} weave that source, or vouch
  u.fill([&](Cell cell) { return value_of_cell(int(cell.i)); });
  std::printf("mean %.17g\n", mean(u));
}

/// The value at `odd` differs between ranks. The first is given to no library.
void use_libraries(int odd) {
  double values[7] = {1.4, 2, 3, 4, 5, 6, 7};
  once([&] { values[odd] += 1; });
  gas_init(values[1], values[2]);
  gas_note_time(wall_time());
  const mixture* air = mixture_new(values[3]);
  Law::set_scale(values[4]);
  const std::unique_ptr<Law> law = linear_law(values[5]);
  const vessel tank{{values[6]}};
  print_mean_of(
      [&](int i) { return gas_pressure(i) + mixture_share(air) + law->at(i) + gas_force(&tank); });
}

// What kernels read of sources that are summarised, but not woven.
// RUN: %{compare} library-state '$ranks $app' | grep -c mean | grep 2
void library_state() {
  use_libraries(0);
  print_mean_of([](int i) {
    HPCWEAVE_PARALLEL_SAFE const double value = gas_counted(i);
    return value;
  });
}
// RUN: %{fails} library-variable | %{no-result} --check-prefix=STATE
// RUN: %{fails} library-table | %{no-result} --check-prefix=STATE
// RUN: %{fails} library-handle | %{no-result} --check-prefix=STATE
// RUN: %{fails} library-private | %{no-result} --check-prefix=STATE
// RUN: %{fails} library-override | %{no-result} --check-prefix=STATE
// RUN: %{fails} library-member | %{no-result} --check-prefix=STATE
// RUN: %{fails} library-setting | %{no-result} --check-prefix=STATE
// RUN: %{fails} library-local | %{no-result} --check-prefix=LOCAL
// RUN: %{fails} library-first | %{no-result} --check-prefix=FIRST

// RUN: %{compare} shared-closure '$ranks $app' | grep 'value 1152'
void shared_closure() {
  print_mean_of(parabola(1));
  print_filled(parabola_at(2, 3));
}

// RUN: %{compare} library-flags '$ranks $app' | grep 'before 0 after 1'
void library_flags() {
  const Grid<2> grid = small_grid();
  Field u(grid, "u");
  u.fill([](Cell cell) { return cell.i + cell.j - 126.0; });
  const int before = has_divided_by_zero();
  u.update([](auto u) { return 1 / u(0, 0); });
  std::printf("before %d after %d\n", before, has_divided_by_zero());
}

// RUN: %{compare} quick-exit '$ranks $app' | grep 'leaving'
void leave_quickly() {
  print_filled(1);
  std::at_quick_exit([] { std::cout << "leaving\n" << std::flush; });
  std::quick_exit(0);
}

// RUN: %{fails} unshared-clock | %{no-result} --check-prefix=CLOCK
void unshared_clock() {
  std::mt19937_64 engine(std::uint64_t(wall_time() * 1e6));
  const Grid<2> grid = small_grid();
  Field u(grid, "u");
  // CLOCK: error: {{.*}}ranks.cpp:[[#@LINE+1]]: ranks {{.}} and {{.}} bring different values
  u.fill(std::uniform_real_distribution<>(1, 2)(engine));
  std::puts(u.at(0, 0) == u.at(63, 63) ? "uniform" : "not uniform");
}

// Where the system gives all ranks the same addresses, the serial result is as good as the error.
// RUN: timeout 60 %mpirun -n 3 ./woven pointer-order > order 2>&1 || true
// RUN: FileCheck %s --check-prefix=ORDER --implicit-check-not='not uniform' < order
void pointer_order() {
  struct Pulse {
    double gain, add;
  };
  std::vector<std::unique_ptr<Pulse>> owners;
  std::unordered_set<const Pulse*> pulses;
  for (int i = 0; i < 200; ++i)
    pulses.insert(owners.emplace_back(new Pulse{1 + 0.001 * i, 1.0 * i}).get());
  const Grid<2> grid = small_grid();
  Field u(grid, "u", neumann());
  for (const Pulse* pulse : pulses)
    // ORDER: {{^uniform|ranks.cpp:[0-9]+: ranks . and . bring different values}}
    u.update([pulse = *pulse](auto u) { return pulse.gain * u(0, 0) + pulse.add; });
  std::puts(u.at(0, 0) == u.at(63, 63) ? "uniform" : "not uniform");
}

} // namespace

int main(int /*argc*/, char** argv) {
  const Cases cases{
      {"background-writer", background_writer},
      {"file-position", file_position},
      {"isatty", is_terminal},
      {"pipe-input", pipe_input},
      {"standard-input", standard_input},
      {"readback-race", readback_race},
      {"mapped-file", mapped_file},
      {"redirected", redirected},
      {"library-file", library_file},
      {"once-result", once_result},
      {"once-value", once_value},
      {"once-rounding", once_rounding},
      {"once-element", once_element},
      {"passing-change", passing_change},
      {"library-array", library_array},
      {"library-state", library_state},
      {"library-variable", [] { use_libraries(1); }},
      {"library-table", [] { use_libraries(2); }},
      {"library-handle", [] { use_libraries(3); }},
      {"library-private", [] { use_libraries(4); }},
      {"library-override", [] { use_libraries(5); }},
      {"library-member", [] { use_libraries(6); }},
      {"library-setting", [] { once([] { setenv("GAS_IS_REAL", "", 1); }), use_libraries(0); }},
      {"library-local", [] { print_mean_of([](int i) { return offset() + i; }); }},
      {"library-first", [] { print_mean_of([](int i) { return first_scale() + i; }); }},
      {"shared-closure", shared_closure},
      {"library-flags", library_flags},
      {"quick-exit", leave_quickly},
      {"unshared-clock", unshared_clock},
      {"pointer-order", pointer_order},
  };
  cases.at(argv[1])();
}
