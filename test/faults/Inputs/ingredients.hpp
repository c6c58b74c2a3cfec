// What the programs of serial_code_property.py are made of.
#pragma once

#include <hpcweave/sgrid.hpp>

#include <unistd.h>

#include <cfenv>
#include <chrono>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <thread>

using namespace hpcweave::sgrid;
namespace fs = std::filesystem;

constexpr auto overwriting = fs::copy_options::overwrite_existing;

inline void mix(double& x, double news) { x = std::fmod(std::abs(1.7 * x + news) + 0.1, 1.0); }

inline void may_stop() {
  static int passed = 0;
  const char* at = std::getenv("STOP_AT");
  if (at != nullptr && ++passed == std::atoi(at)) std::raise(std::atoi(std::getenv("STOP_WITH")));
}

inline double total(const Field<double, 2>& u) {
  Sum<double> sum;
  for_each(u.all(), u, sum, [](double u, auto sum) { sum += u; });
  return sum.value();
}

/// Enough steps to be past those that a resumed run computes again.
inline void step(Field<double, 2>& u, double& x) {
  u.update(11, [x](auto u) { return (u(-1, 0) + u(0, 1)) / 2 + x; });
  mix(x, total(u));
}

inline double sum_of(const char* path) {
  std::ifstream file(path);
  double sum = 0;
  for (double number = 0; file >> number;) sum += number;
  return sum;
}

inline double output_of(const char* command) {
  std::FILE* pipe = popen(command, "r");
  double number = 0;
  const int found = std::fscanf(pipe, "%lf", &number);
  return number + found + pclose(pipe);
}

inline fs::path new_folder() {
  int number = 0;
  while (fs::exists("run" + std::to_string(number))) ++number;
  fs::create_directory("run" + std::to_string(number));
  return "run" + std::to_string(number);
}

inline int count_up(const char* path) {
  std::fstream file(path);
  int count = 0;
  file >> count;
  file.seekp(0) << count + 1;
  return count;
}

inline int nameless_file() {
  std::string name = "scratch-XXXXXX";
  const int descriptor = mkstemp(name.data());
  unlink(name.c_str());
  return descriptor;
}

inline double swap_with(int descriptor, double value) {
  double earlier = 0;
  const auto got = pread(descriptor, &earlier, sizeof earlier, 0);
  return earlier + double(got + pwrite(descriptor, &value, sizeof value, 0));
}

/// The first value that is too large, which leaves the field as it was.
inline double fail_above(Field<double, 2>& u, double limit) {
  try {
    u.update([limit](auto u) {
      if (u(0, 0) > limit) throw std::range_error(std::to_string(u(0, 0)));
      return u(0, 0) / 2;
    });
    return 0;
  } catch (const std::range_error& error) {
    return std::atof(error.what());
  }
}

inline bool overflows(Field<double, 2>& u, bool is_meant_to) {
  std::feclearexcept(FE_ALL_EXCEPT);
  Max<double> most;
  for_each(u.all(), u.cell(), most, [scale = is_meant_to ? 1e300 : 1](Cell cell, auto most) {
    most.offer(cell.i == 11 && cell.j == 11 ? scale * scale : 0);
  });
  return std::fetestexcept(FE_OVERFLOW) != 0;
}

/// Clocks and entropy differ from the serial build's, but not between ranks or replays.
inline bool agrees_with_itself(const Grid<2>& grid) {
  unsigned char noise = 0;
  std::ifstream("/dev/urandom") >> std::noskipws >> noise;
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  const auto value = double(now % 1000 + std::random_device()() % 1000 + noise);
  Field<double, 2> v(grid, "v");
  v.fill(value);
  return total(v) == 12 * 12 * value;
}

struct Ingredients {
  Ingredients() = default;
  Ingredients(const Ingredients&) = delete;
  ~Ingredients() {
    std::fclose(table);
    pclose(piped);
    close(scratch);
  }

  double x = 0.25, time = 0;
  Grid<2> grid{{12, 12}, {.block = {4, 6}}};
  Field<double, 2> u{grid, "u", dirichlet(1.0)};
  Series series{"series"};
  std::ofstream log{"log.txt", std::ios::app};
  std::string table_name = "table";
  std::FILE* table = std::fopen(table_name.c_str(), "w");
  // The command's file is there before the program looks, and stays when the command starts again.
  std::FILE* piped = (std::ofstream("piped.txt"), popen("cat > piped.txt", "w"));
  int scratch = nameless_file();
};
