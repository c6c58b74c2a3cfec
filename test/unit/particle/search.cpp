// Neighbour lists against all pairs, with each sieve, on clouds that take each way of searching.
#include <hpcweave/particle/detail/sieve.hpp>
#include <hpcweave/random.hpp>
#include <hpcweave/vec.hpp>

#include <gtest/gtest.h>

namespace hpcweave::particle::detail {
namespace {

constexpr double cutoff = 1, skin = 0.01;

/// One bucket of own particles, with one in its ring on either side whose slots come later.
void expect_all_pairs(const std::vector<Vec3>& points, const std::vector<double>& radii = {}) {
  const auto all = Slot(points.size()), own = all / 2, left = all / 4;
  const Neighbourhood around{
      3, {1, 1, 1}, {1, 0, 0}, {{own, left}, {0, own}, {own + left, all - own - left}}};
  const Bodies bodies{points[0].begin(), radii.empty() ? nullptr : radii.data(), cutoff, skin};
  for (const Sieve* sieve : {&Sieve::portable(), &Sieve::fastest()}) {
    NeighbourList list;
    list.build(around, bodies, all, *sieve);
    ASSERT_GT(list.pairs(), 0);
    for (Slot self = 0; self < own; ++self) {
      std::vector<Slot> listed;
      for (const auto& row : list.rows(self / lanes)) listed.push_back(row[self % lanes]);
      listed.push_back(all);
      auto next = listed.begin();
      for (const SlotRange range : around.buckets)
        for (Slot other = range.first; other < range.first + range.count; ++other) {
          const double reach = skin + (radii.empty() ? cutoff : radii[self] + radii[other]);
          const double distance = norm(points[self] - points[other]) / reach;
          if (*next == other)
            ASSERT_TRUE(*next++ != self && distance < 1.002) << self << " lists " << other;
          else
            ASSERT_TRUE(other == self || distance >= 1) << self << " lacks " << other;
        }
      ASSERT_EQ(std::count(next, listed.end(), all), listed.end() - next);
    }
  }
}

std::vector<Vec3> cloud(int seed, int count, Vec3 sides) {
  Random random(seed, 0);
  std::vector<Vec3> points(count);
  for (Vec3& point : points) point = Vec3::from([&](int k) { return sides[k] * random.uniform(); });
  return points;
}

TEST(Search, FindsPairsInBucketsOfAnyWidth) {
  int seed = 0;
  for (const Vec3 sides : {Vec3{3, 1, 1}, Vec3{9, 8, 7}, Vec3{40, 30, 0}, Vec3{2000, 0, 0}, Vec3{}})
    for (const int count : {200, 1001}) expect_all_pairs(cloud(++seed, count, sides));
}

TEST(Search, IsNotMisledByParticlesFarAway) {
  std::vector<Vec3> points = cloud(1, 1000, {5, 5, 5});
  for (std::size_t i = 0; i < points.size(); i += 2) points[i][i % 3] += 1e9;
  for (std::size_t i = 0; i < 150; ++i) points[3 * i][0] = std::pow(-100.0, double(i));
  points[1][1] = 1.7e308, points[2][1] = -1.7e308;
  expect_all_pairs(points);
}

TEST(Search, ListsEachPairByItsOwnSizes) {
  for (int seed = 0; seed < 4; ++seed) {
    Random random(seed, 1);
    std::vector<double> radii(1500);
    for (double& radius : radii) radius = cutoff / 2 * std::pow(random.uniform(), 4 * seed);
    radii[0] = 0, radii[1] = cutoff / 2;
    expect_all_pairs(cloud(seed, 1500, {3, 1, 1}), radii);
  }
}

} // namespace
} // namespace hpcweave::particle::detail
