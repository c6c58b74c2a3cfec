/// One kernel in every spelling, for tests of what must hold for all of them. Each model has `size`
/// values in many blocks, which start as their own numbers.
#pragma once

#include <hpcweave/particle.hpp>
#include <hpcweave/sgrid.hpp>
#include <hpcweave/sgrid/paper.hpp>
#include <hpcweave/usgrid.hpp>

#include <memory>

namespace models {

using hpcweave::Block, hpcweave::Index;

constexpr Index side = 192, size = side * side;

// `apply(change)` replaces each value with `change(value)`.

struct InPlace {
  static constexpr auto name = "grid";
  hpcweave::sgrid::Grid<2> grid{{side, side}, {.block = {32, 32}}};
  hpcweave::sgrid::Field<double, 2> u{grid, "u", hpcweave::sgrid::periodic()};

  InPlace() {
    u.fill([](hpcweave::sgrid::Cell c) { return double(c.j * side + c.i); });
  }
  template <class Change> void apply(Change change) {
    for_each(u.all(), write(u), [change](double& u) { u = change(u); });
  }
  double at(Index i) { return u.at(i % side, i / side); }
};

struct Stencil : InPlace {
  static constexpr auto name = "stencil";

  template <class Change> void apply(Change change) {
    u.update([](auto u) { return u(1, 0) == u(0, 0) ? u(1, 0) : u(0, 0); }); // waits to be tiled
    u.update([change](auto u) { return u(1, 0) < -1 ? 0 : change(u(0, 0)); });
  }
};

struct Paper : SU_Target_SGrid2D<double, 5, 6> {
  static constexpr auto name = "paper";

  Paper() {
    CreateGrid(side, side, 0.0);
    sweep([](double, Index i) { return double(i); });
  }
  void Processing() override {}
  template <class Value> void sweep(Value value) {
    env.repeat([&] {
      for (auto el : env.get_blocks<false>()) {
        InitKernelMacros(el);
        for (AddrE j = 0; j < BLK::Y; ++j)
          for (AddrE i = 0; i < BLK::X; ++i) {
            const GA_t at = ToGA(LA_t{{i, j}});
            SetD(at, value(GetDD(at), at[1] * side + at[0]));
          }
      }
      return env.refresh<false>();
    });
  }
  template <class Change> void apply(Change change) {
    sweep([change](double u, Index) { return change(u); });
  }
  double at(Index i) { return Get(GA_t{{i % side, i / side}}); }
};

struct Mesh {
  static constexpr auto name = "mesh";
  hpcweave::usgrid::Set set{"set", size};
  hpcweave::usgrid::Field<double> u{set, "u"};

  Mesh() {
    u.fill([](hpcweave::usgrid::Id i) { return double(i); });
  }
  template <class Change> void apply(Change change) {
    for_each(set, write(u), [change](double& u) { u = change(u); });
  }
  double at(Index i) { return u.at(i); }
};

struct Particles {
  static constexpr auto name = "particles";
  hpcweave::particle::Particles<2> discs{{{0, 0}, {side, side}}, {.cutoff = 1.1, .block = 32}};
  hpcweave::particle::Attribute<double> u{discs, "u"};

  Particles() {
    discs.add_lattice({0, 0}, {side, side}, 1.0);
    u.fill([](hpcweave::particle::Id id) { return double(id - 1); });
  }
  template <class Change> void apply(Change change) {
    for_each(discs, write(discs.position()), write(u), [change](auto& x, double& u) {
      x[0] += 0.25;
      u = change(u);
    });
  }
  double at(Index i) { return u.at(i + 1); }
};

struct Pairs : Particles {
  static constexpr auto name = "pairs";

  template <class Change> void apply(Change change) {
    for_each(discs.pairs(), u, write(u),
             [change](auto, auto old, double& u) { u = change(old.self); });
  }
};

/// A user's own DSL, which writes the loop over blocks itself.
struct Own {
  static constexpr auto name = "own";
  hpcweave::Env env{{size, 1, 1}, {1024, 1, 1}};
  hpcweave::Store u{env, "u", sizeof(double)};

  Own() {
    env.begin().writes(u);
    env.run([&](const Block& block) {
      double* values = u.overwrite(block).as<double>();
      for (Index i = 0; i < block.box.volume(); ++i) values[i] = double(block.box.lo.x + i);
    });
  }
  template <class Change> void apply(Change change) {
    env.begin().writes(u);
    do {
      for (const Block& block : env.get_blocks()) {
        double* values = u.modify(block).template as<double>();
        for (Index i = 0; i < block.box.volume(); ++i) values[i] = change(values[i]);
      }
    } while (!env.refresh());
  }
  double at(Index i) {
    double value = 0;
    u.get({i, 0, 0}, &value);
    return value;
  }
};

/// Calls `test(model)` for a new model of each kind, with no other alive.
template <class Test> void for_each_model(const Test& test) {
  const auto make = [&]<class... Models>() { ((void)test(*std::make_unique<Models>()), ...); };
  make.template operator()<InPlace, Stencil, Paper, Mesh, Particles, Pairs, Own>();
}

} // namespace models
