// Ordinary kernel code passes in silence.
// RUN: hpcweave --aspects=%S/Inputs/concurrent.ah %s -o %t.cpp 2>&1 | count 0

#include "Inputs/blocks.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

struct Vec {
  double x = 0, y = 0;
  Vec& operator+=(const Vec& other) { return x += other.x, y += other.y, *this; }
};

void scale(double* values, int count, const double& factor) {
  for (int i = 0; i < count; ++i) values[i] *= factor;
}

long factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

struct Model {
  double gamma = 1.4;
  Vec wind;
  std::vector<double> weights;
  std::map<int, double> table;
  std::unordered_map<std::string, double> constants;
  std::shared_ptr<std::vector<double>> profile;
  std::string name;

  double own_variables(const Block& block) {
    static const double root = std::sqrt(2.0);
    double local[4] = {root, weights[0], weights.at(1), table.at(block.id)};
    scale(local, 4, gamma);
    Vec velocity = wind;
    velocity += wind;
    auto [low, high] = std::minmax({local[0], gamma});
    std::tie(low, high) = std::pair(high, gamma);
    const auto accumulate = [&](double term) { low += gamma * term; };
    std::ranges::for_each(weights, accumulate);
    std::invoke(accumulate, 1.0);
    std::memcpy(&high, &gamma, sizeof high);
    return low + high + velocity.x + double(factorial(block.id));
  }

  double mathematics(double x) const {
    int exponent = 0;
    std::complex<double> z(x, gamma);
    z *= std::exp(z);
    std::mt19937 engine(unsigned(x * 1000));
    return std::frexp(x, &exponent) + std::pow(x, gamma) + std::hypot(x, gamma) + std::abs(z) +
           std::clamp(x, 0.0, gamma) + std::erf(x) + std::normal_distribution<>()(engine);
  }

  double containers(int id) {
    std::vector<double> copy = weights;
    copy.insert(copy.end(), weights.begin(), weights.end());
    copy.push_back(gamma);
    std::sort(copy.begin(), copy.end());
    std::array<double, 3> fixed{};
    std::copy_n(weights.begin(), 3, fixed.begin());
    std::vector<const double*> chosen{&gamma, weights.data()};
    chosen.resize(3, &gamma);
    std::map<int, double> own_table = table;
    own_table[id] += table.find(id)->second + constants.at("g");
    auto heap = std::make_unique<Vec>(wind);
    heap->x = 1;
    const auto kept = profile; // NOLINT(performance-unnecessary-copy-initialization)
    std::optional<Vec> maybe;
    maybe = wind;
    const std::variant<int, double> either = gamma;
    double sum = std::visit([](auto value) { return double(value); }, either);
    for (const double weight : weights | std::views::reverse) sum += weight;
    return sum + std::accumulate(kept->begin(), kept->end(), *chosen[0]) +
           *std::max_element(weights.begin(), weights.end());
  }

  void check(int id) const {
    assert(id >= 0);
    std::string label = name + " " + std::to_string(id);
    label += name;
    std::ostringstream text;
    text << label << ' ' << gamma << std::endl;
    char buffer[32];
    std::snprintf(buffer, sizeof buffer, "%s", name.c_str());
    if (id > 9) throw std::runtime_error(text.str());
  }

  void run() {
    for (Block& block : blocks()) {
      check(block.id);
      block.cells[0] = own_variables(block) + mathematics(block.cells[1]) + containers(block.id);
    }
    for_each_block([*this](auto& block) { block.cells[0] = mathematics(gamma); });
  }
};
