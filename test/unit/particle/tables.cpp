// test/dsl/particle/eam.test compares whole runs with LAMMPS.
#include "../expect_error.hpp"

#include <hpcweave/particle/eam.hpp>

#include <gtest/gtest.h>

#include <fstream>

namespace hpcweave::particle {
namespace {

TEST(Spline, ConvergesAtFourthOrder) {
  const auto worst_error = [](int count) {
    const Spline spline = Spline::of([](double x) { return std::sin(x); }, -1, 3, count);
    double worst = 0;
    for (int i = 0; i < 1000; ++i) {
      const double x = i / 500.0;
      worst = std::max(worst, std::abs(spline(x).value - std::sin(x)));
      EXPECT_NEAR(spline(x).slope, std::cos(x), 2e-5);
    }
    return worst;
  };
  EXPECT_NEAR(worst_error(41) / worst_error(81), 16, 1);
}

TEST(Spline, HasAValueAnywhere) {
  const Spline line(std::array{1.0, 3.0}, 0.5, 10);
  EXPECT_EQ(line(9).value, -3);
  EXPECT_EQ(line(1e300).value, 3);
  EXPECT_EQ(line(INFINITY).slope, 4);
  EXPECT_TRUE(std::isnan(line(NAN).value));
  EXPECT_EQ((Embedding{line, 11}(12).value), 7);
}

TEST(Spline, RefusesTablesThatMakeNoSense) {
  const std::array samples{1.0, 2.0};
  const Spline a(samples, 1), b(samples, 2);
  expect_error("not 1", [&] { Spline::of([](double x) { return x; }, 0, 1, 1); });
  expect_error("the spacing positive", [&] { Spline(samples, 0); });
  expect_error("at 0 is not finite", [] { Spline::of([](double r) { return 1 / r; }, 0, 1, 9); });
  expect_error("as many in each row, not 1", [&] { PairSplines({{a, a}, {a}}); });
  expect_error("at the same distances", [&] { PairSplines({{a, a}, {a, b}}); });
}

TEST(Spline, IsLookedUpForEachPair) {
  Particles<2> discs({{0, 0}, {8, 4}}, {.cutoff = 2});
  Attribute<double> sum(discs, "sum");
  Attribute<int> type(discs, "type", 1);
  discs.add({{0.25, 1}, {7.75, 1}, {6.25, 1}});
  const Spline square = Spline::of([](double r) { return r * r; }, -1, 3, 17);
  for_each(discs.pairs(), at_distance(square), from_zero(sum),
           [](Pair<2>, Tangent at, double& sum) { sum += at.value + 10 * at.slope; });
  EXPECT_EQ(sum.values(), (std::vector{10.25, 42.5, 32.25}));

  const PairSplines one({std::vector{square}});
  type.set(3, 2);
  expect_error("of type 2, but the tables are for types 1 to 1",
               [&] { for_each(discs.pairs(), at_distance(one, type), [](Pair<2>, auto) {}); });
}

std::string saved(const std::string& text) {
  std::string path = testing::TempDir() + "hpcweave_" +
                     testing::UnitTest::GetInstance()->current_test_info()->name();
  std::ofstream(path) << text;
  return path;
}

const std::string funcfl =
    "29 63.55 3.615 FCC\n4 0.5 5 1.0 2.5\n0 -1 -2 -3\n4 3 2 1 0\n9 8 7 6 5\n";
const std::string head = "2 Ni Al\n3 0.5 3 1.0 2.0\n", nickel = "28 58.71 3.52 fcc\n0 -1 -2\n",
                  aluminium = "13 26.98 4.05 fcc\n0 -3 -6\n", pairs = "1 1 1\n2 2 2\n3 3 3\n";
const std::string setfl = head + nickel + "4 4 4\n" + aluminium + "5 5 5\n" + pairs;

TEST(EamFile, ReadsFuncflHoweverItIsLaidOut) {
  for (const std::string& text :
       {"copper\n" + funcfl, funcfl, "\n\na title\n\n" + funcfl + "\nfrom a paper\n",
        std::string("\xEF\xBB\xBF#\r\n29\t63.55\r\n4 5D-1 5 1. 2.5 # grid\r\n0. -1 -2\r\n\r\n"
                    "-3 4 3\r\n2 1 0\r\n9 8 7\r\n6 +5"),
        std::string(
            "padded\n29 63.55\n4 .5 5 1 2.5\n0 -1 -2\n-3 0 0\n4 3 2\n1 0 0\n9 8 7\n6 5 0\n")}) {
    const Eam eam = read_eam(saved(text));
    EXPECT_EQ(eam.cutoff, 2.5);
    EXPECT_EQ(eam.elements, std::vector<std::string>{"Cu"});
    EXPECT_EQ(eam.masses, std::vector{63.55});
    EXPECT_EQ(eam.embedding(1, 0.75).value, -1.5);
    EXPECT_EQ(eam.density(1, 1, 1.5).value, 7.5);
    EXPECT_DOUBLE_EQ(eam.r_times_pair(1, 1, 2).value, 27.2 * 0.529 * 4);
  }
}

TEST(EamFile, ReadsSetflAndItsFinnisSinclairForm) {
  const Eam alloy = read_eam(saved("from funcfl\n29 63.55\n4 0.5 5 1 2.5\n" + setfl), {"al", "Ni"});
  EXPECT_EQ(alloy.masses, (std::vector{26.98, 58.71}));
  EXPECT_EQ(alloy.embedding(1, 0.5).value, -3);
  EXPECT_EQ(alloy.density(1, 2, 1).value, 4);
  EXPECT_EQ(alloy.density(2, 1, 1).value, 5);
  EXPECT_EQ(alloy.r_times_pair(1, 1, 1).value, 3);
  EXPECT_EQ(alloy.r_times_pair(1, 2, 1).value, 2);

  const Eam fs = read_eam(
      saved("\n\n\n" + head + nickel + "4 4 4\n6 6 6\n" + aluminium + "5 5 5\n7 7 7\n" + pairs));
  EXPECT_EQ(fs.density(2, 1, 1).value, 6);
  EXPECT_EQ(fs.density(1, 2, 1).value, 5);
}

TEST(EamFile, NamesWhatIsWrong) {
  const auto refuses = [](const std::string& text, const char* part) {
    expect_error(part, [&] { read_eam(saved(text)); });
  };
  refuses("", ":1: this is no funcfl or setfl file");
  refuses("DATE: 2020 UNITS: real\n" + funcfl, ":1: the units are 'real'");
  refuses(funcfl.substr(0, funcfl.size() - 4),
          ":5: the file ends after 3 of the 5 values of the density");
  refuses(funcfl + "1 2 3\n", ":6: there are more numbers than Nrho and Nr call for");
  refuses("29 63.55\n4 0.5 5 0 2.5\n", ":2: dr is '0'");
  refuses("29 63.55\n4 0.5 5 1 2.5\n0 nan", ":3: a value of the embedding energy is 'nan'");
  refuses("1 He\n3 0.5 3 1.0 2.0 0.7\n", ":2: a sixth number");
  refuses(setfl + std::string(1, '\0'), ":12: this is not plain text");
  refuses("3 Ni Al\n3 0.5 3 1.0 2.0\n", ":1: there are 2 names for 3 elements");
  refuses(head + nickel + "4 4\n" + aluminium + "5 5 5\n" + pairs, ":6: ");
  expect_error("has no element 'Cu', only Ni Al", [] { read_eam(saved(setfl), {"Cu"}); });
  expect_error("has no element 'Ni', only Cu", [] { read_eam(saved(funcfl), {"Ni"}); });
}

TEST(EamFile, FindsTheElementsOfAtoms) {
  using Names = std::vector<std::string>;
  const auto elements_of = [](std::vector<int> types, std::vector<double> masses, Names species) {
    Snapshot<3> atoms;
    atoms.types = std::move(types), atoms.masses = std::move(masses);
    atoms.species = std::move(species);
    const Eam eam = read_eam_for(atoms, saved(setfl));
    EXPECT_EQ(atoms.masses[0], eam.masses[0]);
    return eam.elements;
  };
  EXPECT_EQ(elements_of({1, 2}, {58.7, 27}, {"Al", "Al"}), (Names{"Al", "Al"}));
  EXPECT_EQ(elements_of({1, 2}, {26.982, 58.69}, {}), (Names{"Al", "Ni"}));
  EXPECT_EQ(elements_of({1}, {26.982}, {}), Names{"Al"});
  EXPECT_EQ(elements_of({1, 2}, {1, 1}, {}), (Names{"Ni", "Al"}));
  expect_error("name the element of each type", [&] { elements_of({1}, {1}, {}); });
}

} // namespace
} // namespace hpcweave::particle
