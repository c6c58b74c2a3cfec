// What the property test leaves out: refusals, exceptions, other elements, and several grids.
#include "../expect_error.hpp"

#include <hpcweave/coupling.hpp>

#include <gtest/gtest.h>

namespace hpcweave::coupling {
namespace {

std::vector<double> sample(Particles<2>& particles, const Field<double, 2>& field) {
  Attribute<double> seen(particles, "seen");
  for_each(particles, interpolate(field), write(seen), [](double u, double& seen) { seen = u; });
  return seen.values();
}

void deposit_ones(Particles<2>& particles, Field<double, 2>& field) {
  for_each(particles, particles.id(), deposit(field), [](Id id, double& amount) {
    if (id == 13) throw Error("unlucky");
    amount = 1;
  });
}

TEST(Coupling, RefusesFieldsThatDoNotFit) {
  const Grid<2> grid({8, 4});
  Field bare(grid, "bare"), small(Grid<2>({4, 4}), "small", periodic());
  Field large(Grid<2>({9, 4}), "large", periodic());
  Particles<2> free(over(grid)), penned(over(grid, {Condition::wall, Condition::wall}));
  expect_error("periodic along x, but field 'bare' is not", [&] { sample(free, bare); });
  expect_error("periodic along x, but field 'bare' is not", [&] { deposit_ones(free, bare); });
  expect_error("'small' from 0 to 4", [&] { deposit_ones(penned, small); });
  expect_error("'large' from 0 to 9", [&] { sample(free, large); });
  expect_error("left side read field 'bare' beyond it", [&] { sample(penned, bare); });
  Particles<1> beads({{0}, {8}}, {});
  expect_error("have 1 dimensions, but field 'bare' has 2",
               [&] { for_each(beads, interpolate(bare), [](double) {}); });
}

TEST(Coupling, NodesNeedNoConditionEvenOnTheWalls) {
  const Grid<2> grid({8, 4});
  Field u(grid, "u", Centring::node);
  u.fill([](Cell c) { return c.x + 10 * c.y; });
  Particles<2> particles(over(grid, {Condition::wall, Condition::wall}));
  particles.add({{0, 0}, {8, 4}, {2.5, 1.25}});
  const std::vector<double> seen = sample(particles, u);
  EXPECT_EQ(seen[0], 0);
  EXPECT_NEAR(seen[1], 48, 1e-13);
  EXPECT_EQ(seen[2], 15);
}

TEST(Coupling, FollowsChangesOfConditionAndTime) {
  Grid<2> grid({4, 4});
  Field u(grid, "u", dirichlet([](Cell, double time) { return time; }));
  Particles<2> particles(over(grid, {Condition::wall, Condition::wall}));
  particles.add({{0, 2}});
  for (const double time : {2, 6}) {
    grid.set_time(time);
    EXPECT_EQ(sample(particles, u)[0], time / 2);
  }
  u.set_boundary(Side::left, wall(7.0));
  EXPECT_EQ(sample(particles, u)[0], 7);
}

TEST(Coupling, ServesSeveralGridsAndOneThatIsLarger) {
  const Grid<2> fine({16, 16}, {.size = {4, 4}});
  Particles<2> particles(over(fine, {Condition::open, Condition::wall}));
  particles.add({{1.625, 2.375}, {-2, 1}});
  for (const Grid<2>& grid : {fine.coarsened(4), fine, Grid<2>({9, 9}, {.origin = {-3, -1}})}) {
    Field rho(grid, "rho");
    deposit_ones(particles, rho);
    Sum<double> charge, moment;
    for_each(
        rho.all(), rho, rho.cell(), charge, moment,
        [](double rho, Cell c, auto charge, auto moment) { charge += rho, moment += rho * c.x; });
    EXPECT_EQ(charge.value(), 2);
    EXPECT_EQ(moment.value(), 1.625 + (grid.extent(0) == 9 ? -2 : grid.spacing(0) / 2));
  }
}

TEST(Coupling, DepositsNothingIfTheKernelThrows) {
  const Grid<2> grid({4, 4});
  Field rho(grid, "rho", periodic());
  Particles<2> particles(over(grid));
  particles.add_lattice({0, 0}, {4, 4}, 1);
  expect_error("unlucky", [&] { deposit_ones(particles, rho); });
  EXPECT_EQ(rho.at(0, 0), 0);

  Field<char, 2> is_solid(grid, "solid", periodic());
  is_solid.set({0, 3}, 1);
  EXPECT_EQ(remove_if(particles, interpolate<Shape::nearest>(is_solid), [](char c) { return c; }),
            1);
  deposit_ones(particles, rho);
  EXPECT_EQ(rho.at(0, 0), 1);
  EXPECT_EQ(rho.at(0, 3), 0);
}

TEST(Coupling, ReadsOldValuesOfAStructThatItDepositsOn) {
  struct Moments {
    float mass, flux[2];
  };
  const Grid<1> grid({2});
  Field<Moments, 1> moments(grid, "moments", periodic());
  moments.set({0}, {8, {16, 24}});
  Particles<1> particles(over(grid));
  particles.add({{0.75}, {0.75}});
  for_each(particles, interpolate(moments), deposit(moments),
           [](Moments old, Moments& added) { added = old; });
  EXPECT_EQ(moments.at(0).mass, 8 + 2 * 6 * 0.75);
  EXPECT_EQ(moments.at(1).flux[1], 2 * 18 * 0.25);
}

} // namespace
} // namespace hpcweave::coupling
