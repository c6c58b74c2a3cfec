// A kernel's exception is caught on any layout, with its type and value, and the step leaves no trace.
// RUN: hpcweave-c++ %s -o %t.serial
// RUN: hpcweave-c++ --aspects=mpi,omp,tile -O1 %s -o %t
// RUN: env HPCWEAVE_TILE_DEPTH=4 %layouts '1x1 1x3 3x2 5x1' %t | FileCheck %s
// RUN: %root/test/Inputs/fails-in-time %mpirun -n 2 %t pointer | FileCheck %s --check-prefix=POINTER
#include "Inputs/every_dsl.hpp"

#include <cstdio>
#include <map>
#include <set>
#include <unordered_map>

using namespace hpcweave::sgrid;

namespace {

struct Unstable : std::runtime_error {
  Unstable(double value, std::string advice)
      : std::runtime_error("unstable"), value(value), advice(std::move(advice)) {}
  double value;
  std::string advice;
};

enum class Code { fine, negative };

struct Finding {
  int cell;
  std::vector<std::string> notes;
};

struct Report : std::runtime_error {
  Report(const char* field, std::vector<Finding> findings)
      : std::runtime_error("report"), field(field), findings(std::move(findings)) {}
  const char* field;
  std::vector<Finding> findings;
};

struct Wrapping {
  std::exception_ptr inner = std::current_exception();
};

template <class Outer, class Inner> [[noreturn]] void nest(Outer&& outer, Inner throw_inner) {
  try {
    throw_inner();
  } catch (...) {
    std::throw_with_nested(std::forward<Outer>(outer));
  }
  std::abort();
}

void print_chain(const std::exception& error) {
  std::printf("%s%s; ", error.what(), dynamic_cast<const Unstable*>(&error) ? "!" : "");
  const auto* outer = dynamic_cast<const std::nested_exception*>(&error);
  try {
    if (outer && outer->nested_ptr()) outer->rethrow_nested();
    std::puts(outer ? "empty" : "end");
  } catch (const std::exception& inner) {
    print_chain(inner);
  }
}

struct Pointing {
  const double* value;
};
const double unreachable = 0;

struct Detailed : std::exception {
  std::map<std::string, double> values;
  std::unordered_map<int, std::pair<int, std::string>> by_cell;
  std::shared_ptr<const std::set<int>> cells;
  std::optional<std::tuple<int, std::string>> cause, no_cause;
  std::vector<bool> marks;
  std::source_location where;
  const Detailed* earlier = nullptr;
};

int throw_detailed(Index cell) {
  Detailed error;
  error.values = {{"density", -1.5}, {"cell", cell}};
  for (int i = 0; i < 30; ++i) error.by_cell[i * i] = {i, std::to_string(i)};
  error.cells = std::make_shared<std::set<int>>(std::set{3, 1});
  error.cause = {7, "seven"};
  error.marks = {false, true};
  error.where = std::source_location::current();
  throw error;
}

void print_detailed(const Detailed& error) {
  std::printf("detailed %g %g %d %s %d %d %d at %u:", error.values.at("cell"),
              error.values.at("density"), *error.cells->begin(), get<1>(*error.cause).c_str(),
              bool(error.no_cause), bool(error.marks[1]), bool(error.earlier), error.where.line());
  for (const auto& entry : error.by_cell) std::printf(" %s", entry.second.second.c_str());
  std::puts("");
}

/// Throws for values from `first` on, which lie in many blocks, and else adds 1.
struct Limited {
  double first;
  double operator()(double value) const {
    if (value >= first) throw Unstable(value, "take a step that is half as long as this one");
    return value + 1;
  }
};

template <class Thrown, class Make, class Show> void carry(Make make, Show show) {
  const Grid<1> grid({60}, {.block = {10}});
  Field<int, 1> u(grid, "u");
  try {
    u.fill([make](Cell c) { return c.i >= 45 ? make(c.i) : 0; });
  } catch (const Thrown& thrown) {
    show(thrown);
  }
}

} // namespace

int main(int argc, char** /*argv*/) {
  if (argc > 1)
    carry<Pointing>([](Index) -> int { throw Pointing{&unreachable}; },
                    [](auto) { std::puts("caught"); });
  // POINTER: hpcweave: error: an exception of type '{{.*}}Pointing' cannot be carried

  carry<Detailed>([](Index cell) { return throw_detailed(cell); }, print_detailed);
  // CHECK: detailed 45 -1.5 1 seven 0 1 0 at [[#]]: 29

  models::for_each_model([](auto& model) {
    for (const double first : {30'000., 5'000., 1e9}) try {
        model.apply(Limited{first});
        std::printf("%s passes: %g %g\n", model.name, model.at(1), model.at(models::size - 1));
      } catch (const Unstable& error) {
        std::printf("%s %s %d: %g %g; %s %g\n", model.name, error.what(), error.value >= first,
                    model.at(1), model.at(models::size - 1), error.advice.c_str(), error.value);
      }
  });
  // CHECK-COUNT-2: grid unstable 1: 1 36863; take a step that is half as long as this one
  // CHECK-NEXT: grid passes: 2 36864
  // CHECK-COUNT-2: stencil unstable 1: 1 36863;
  // CHECK-NEXT: stencil passes: 2 36864
  // CHECK-COUNT-2: paper unstable 1: 1 36863;
  // CHECK-NEXT: paper passes: 2 36864
  // CHECK-COUNT-2: mesh unstable 1: 1 36863;
  // CHECK-NEXT: mesh passes: 2 36864
  // CHECK-COUNT-2: particles unstable 1: 1 36863;
  // CHECK-NEXT: particles passes: 2 36864
  // CHECK-COUNT-2: pairs unstable 1: 1 36863;
  // CHECK-NEXT: pairs passes: 2 36864
  // CHECK-COUNT-2: own unstable 1: 1 36863;
  // CHECK-NEXT: own passes: 2 36864

  // The steps of a call that come before the failure stay, and so does a reduction's last result.
  {
    models::InPlace model;
    Sum<double> total;
    for_each(model.u.all(), total, [](auto total) { total += 1; });
    try {
      model.u.update(20, [](auto u) { return Limited{models::size + 5}(u(0, 0)) + 0 * u(1, 1); });
    } catch (const std::exception&) {
      std::printf("after six steps %g\n", model.at(0));
    }
    try {
      for_each(model.u.all(), model.u, total, [](double u, auto total) { total += Limited{9}(u); });
    } catch (...) {
      std::printf("total %g\n", total.value());
    }
    model.u.set_boundary(Side::bottom | Side::top,
                         dirichlet([](Cell c) { return Limited{9}(c.y); }));
    try {
      model.u.update(3, [](auto u) { return u(0, 1) + u(0, -1); });
    } catch (const Unstable& error) {
      std::printf("boundary %g, still %g\n", error.value, model.at(0));
    }
  }
  // CHECK-NEXT: after six steps 6
  // CHECK-NEXT: total 36864
  // CHECK-NEXT: boundary 192.5, still 6

  {
    using namespace hpcweave::particle;
    Particles<2> discs({{0, 0}, {20, 20}, {Condition::periodic, Condition::wall}},
                       {.cutoff = 1.1, .wall_spacing = 1, .block = 4});
    discs.add_lattice({0, 0}, {20, 20}, 1.0);
    Attribute<double> u(discs, "u", 1), sum(discs, "sum");
    discs.on_walls(u, [](Vec2 x) { return Limited{20}(x[1]); });
    try {
      for_each(discs.pairs(), u, write(sum), [](auto, auto u, double& sum) { sum += u.other; });
    } catch (const Unstable& error) {
      std::printf("wall %g, still %g\n", error.value, sum.at(1));
    }
  }
  // CHECK-NEXT: wall 20.5, still 0

  const auto what = [](const std::exception& error) { std::puts(error.what()); };
  carry<long>([](Index i) -> int { throw long(i); }, [](long i) { std::printf("%ld\n", i); });
  carry<Code>([](Index) -> int { throw Code::negative; },
              [](Code code) { std::printf("code %d\n", int(code)); });
  carry<const char*>([](Index) -> int { throw "text"; }, std::puts);
  carry<std::out_of_range>([](Index i) { return std::array<int, 2>{}.at(i); }, what);
  carry<std::bad_optional_access>([](Index) { return std::optional<int>().value(); }, what);
  carry<hpcweave::Error>([](Index i) -> int { throw hpcweave::Error("cell ", i); }, what);
  // CHECK-NEXT: 45
  // CHECK-NEXT: code 1
  // CHECK-NEXT: text
  // CHECK-NEXT: array::at: {{.*}}45
  // CHECK-NEXT: bad optional access
  // CHECK-NEXT: cell 45

  carry<Report>(
      [](Index i) -> int {
        throw Report("rho", {{0, {}}, {int(i), {"short", "too long to lie within a string"}}});
      },
      [](const Report& report) {
        const auto& [cell, notes] = report.findings.at(1);
        std::printf("%s %d: %s, %s\n", report.field, cell, notes.at(0).c_str(),
                    notes.at(1).c_str());
      });
  // CHECK-NEXT: rho 45: short, too long to lie within a string

  carry<std::exception>(
      [](Index i) -> int {
        const std::runtime_error outermost("out");
        nest(outermost, [i] { nest(Unstable(i, ""), [] { throw std::domain_error("in"); }); });
      },
      print_chain);
  carry<std::exception>([](Index) -> int { std::throw_with_nested(std::runtime_error("alone")); },
                        print_chain);
  carry<Wrapping>(
      [](Index) -> int {
        try {
          throw std::range_error("wrapped");
        } catch (...) {
          throw Wrapping();
        }
      },
      [](const Wrapping& outer) {
        try {
          std::rethrow_exception(outer.inner);
        } catch (const std::range_error& inner) {
          print_chain(inner);
        }
      });
  // CHECK-NEXT: out; unstable!; in; end
  // CHECK-NEXT: alone; empty
  // CHECK-NEXT: wrapped; end
}
