#include <hpcweave/error.hpp>
#include <hpcweave/particle/input.hpp>

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>
#include <utility>

namespace hpcweave::particle {
namespace {

using Reader = Snapshot<3> (*)(const std::string&);

Snapshot<3> data(const std::string& text) {
  std::istringstream input(text);
  return detail::read_lammps_data(input, "in");
}

Snapshot<3> xyz(const std::string& text) {
  std::istringstream input(text);
  return detail::read_xyz(input, "in", 0);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

void expect_refusal(Reader read, const std::string& text, const std::string& start) {
  try {
    read(text);
    ADD_FAILURE() << "accepted, instead of: " << start;
  } catch (const Error& error) {
    EXPECT_EQ(std::string(error.what()).substr(0, start.size()), start);
  }
}

const std::string header = "title\n2 atoms\n2 atom types\n0 4 xlo xhi\n0 5 ylo yhi\n-1 6 zlo zhi\n";

const std::string written = R"(LAMMPS data file via write_data, version 29 Sep 2021, timestep = 0

2 atoms
2 atom types

0 4 xlo xhi
0 5 ylo yhi
-1 6 zlo zhi

Masses

1 1.5
2 4 # helium

Pair Coeffs # lj/cut

1 1 1
2 1 1

Atoms # atomic

7 2 1 2 3 0 0 -1
3 1 -0.5 +2.5e0 9 1 0 0

Velocities

3 0.1 0.2 0.3
7 -1 -2 -3.25
)";

void expect_written(const Snapshot<3>& read) {
  EXPECT_EQ(read.domain->lower, (Vec3{0, 0, -1}));
  EXPECT_EQ(read.domain->upper, (Vec3{4, 5, 6}));
  EXPECT_EQ(read.ids, (std::vector<Id>{7, 3}));
  EXPECT_EQ(read.masses, (std::vector{4.0, 1.5}));
  EXPECT_EQ(read.positions, (std::vector<Vec3>{{1, 2, 3}, {-0.5, 2.5, 9}}));
  EXPECT_EQ(read.velocities, (std::vector<Vec3>{{-1, -2, -3.25}, {0.1, 0.2, 0.3}}));
  EXPECT_EQ(read.columns.at("image"), (std::vector<double>{0, 0, -1, 1, 0, 0}));
}

TEST(LammpsData, ReadsWhatWriteDataAndPeopleWrite) {
  expect_written(data(written));
  EXPECT_EQ(data(written).types, (std::vector{2, 1}));
  expect_written(data("\xEF\xBB\xBF" + replaced(written, "\n", " \r\n")));
  expect_written(data(replaced(written, " ", "\t ")));
  expect_written(data(replaced(written, "\n\n", "\n")));
  expect_written(data(replaced(written, "\n3 ", "\n\n# a remark\n  3 ")));
  expect_written(data(replaced(written, "Atoms # atomic", "ATOMS # id type x y z")));
  expect_written(data(replaced(written, "zhi\n", "zhi\n0 0 0 xy xz yz\n0 bonds\n3 bond types\n")));
}

TEST(LammpsData, FindsThePositionInEachStyle) {
  for (const char* atoms :
       {"Atoms # charge\n1 2 1 1 2 3\n2 1 -1 4 5 6", "Atoms\n1 2 0.5 1 2 3\n2 1 -0.5 4 5 6",
        "Atoms # molecular\n1 1 2 1 2 3 0 0 0\n2 9 1 4 5 6 0 0 0",
        "Atoms # full\n1 9 2 0.5 1 2 3\n2 9 1 0 4 5 6",
        "Atoms\n1 9 2 0.5 1 2 3 0 0 0\n2 9 1 0 4 5 6 0 0 0",
        "Atom Type Labels\n1 C\n2 O\nMasses\nO 16\nC 12\nAtoms\n1 O 1 2 3\n2 C 4 5 6"}) {
    const Snapshot<3> read = data(header + atoms);
    EXPECT_EQ(read.positions, (std::vector<Vec3>{{1, 2, 3}, {4, 5, 6}})) << atoms;
    EXPECT_EQ(read.types, (std::vector{2, 1})) << atoms;
    EXPECT_EQ(read.velocities, std::vector<Vec3>(2)) << atoms;
  }
  const std::string one_type = replaced(header, "2 atom types", "1 atom types");
  EXPECT_EQ(data(one_type + "Atoms\n1 1 1 1 2 3\n2 2 1 4 5 6").positions[1], (Vec3{4, 5, 6}));
}

TEST(LammpsData, RefusalsNameTheLineAndTheCause) {
  const auto refuses = [](const std::string& from, const std::string& to, const char* message) {
    expect_refusal(data, replaced(written, from, to), message);
  };
  refuses("zhi\n", "zhi\n0.5 0 0 xy xz yz\n", "in:9: the cell is triclinic");
  refuses("3 1 -0.5", "7 1 -0.5", "in:23: id 7 is repeated; it is also on line 22");
  refuses("3 0.1", "7 0.1", "in:28: id 7 is repeated");
  refuses("3 0.1", "4 0.1", "in:27: no atom has id 4");
  refuses("2 atoms", "3 atoms", "in:25: section 'Atoms # atomic' has only 2 of its 3 lines");
  refuses("2 atoms", "1 atoms", "in:23: section 'Atoms # atomic' has more than its 1 lines");
  refuses("2 atoms", "2 atoms\n1 bonds", "in:29: the header promises 1 bonds");
  refuses("2 atoms", "", "in:10: the header ends at 'Masses' without its 'atoms' line");
  refuses("-0.5", "-0,5", "in:23: a coordinate is '-0,5'");
  refuses("-0.5", "nan", "in:23: a coordinate is 'nan'");
  refuses("7 2 1", "7 3 1", "in:22: the atom type is '3'");
  refuses(" 9 1 0 0", " 9", "in:23: expected the 5 columns of atom style 'atomic' and 3 image");
  refuses("# atomic", "# sphere", "in:20: atom style 'sphere' cannot be read");
  refuses("0 5 ylo", "5 5 ylo", "in:7: the upper bound is not above the lower");
  refuses("Velocities", "Velocity", "in:25: 'Velocity' is not a section");
  refuses("\n", "\r", "in:1: lines end in a lone carriage return");
  refuses("helium", std::string(1 << 17, 'x'), "in:13: the line is longer than");
  expect_refusal(data, header + "Atoms\n1 1 2 0 0 0\n", "in:8: the columns may be of style");
  expect_refusal(data, std::string("\xFF\xFEL\0A\0", 6), "in:1: this is not plain text");
}

TEST(LammpsData, RefusesEveryTruncationButTheLossOfAllVelocities) {
  const std::size_t velocities = written.find("\nVelocities");
  for (std::size_t size = 0; size < written.size(); ++size)
    if (size != velocities && size != velocities + 1)
      expect_refusal(data, written.substr(0, size), "in:");
}

const std::string extended =
    "2\nnote=\"a \\\" pbc=x\" Lattice=\"4 0 0 0 5 0 0 0 7\" flag Origin = [0, 0, -1] pbc=\"T F T\" "
    "Properties=species:S:1:pos:R:3:id:I:1:masses:R:1:momenta:R:3:image:I:3:fixed:L:1:tag:S:1\n"
    "He 1 2 3 7 4 -4 -8 -13 0 0 -1 T a\n"
    "X -0.5 2.5 9 3 2 0.2 0.4 0.6 1 0 0 F b\n";

TEST(Xyz, ReadsExtendedColumnsAndTheCell) {
  Snapshot<3> read = xyz(replaced(extended, "\n", "\r\n"));
  EXPECT_EQ(std::exchange(read.masses[1], 1.5), 2);
  expect_written(read);
  EXPECT_EQ(read.domain->sides[0].upper, Condition::periodic);
  EXPECT_EQ(read.domain->sides[1].upper, Condition::open);
  EXPECT_EQ(read.species, (std::vector<std::string>{"He", "X"}));
  EXPECT_EQ(read.columns.at("fixed"), (std::vector<double>{1, 0}));
}

TEST(Xyz, ReadsPlainFrames) {
  const std::string frames = " 3\nit's water = wet\nO 0 0 0\nH 1 0 0 extra\nH 0 1 0\n1\n\nC 7 8 9";
  const Snapshot<3> first = xyz(frames);
  EXPECT_FALSE(first.domain);
  EXPECT_EQ(first.ids, (std::vector<Id>{1, 2, 3}));
  EXPECT_EQ(first.types, (std::vector{1, 2, 2}));
  std::istringstream input(frames);
  EXPECT_EQ(detail::read_xyz(input, "in", 1).positions, (std::vector<Vec3>{{7, 8, 9}}));
  EXPECT_TRUE(xyz("0\n\n").ids.empty());
}

TEST(Xyz, RefusalsNameTheLineAndTheCause) {
  const auto refuses = [](const std::string& from, const std::string& to, const char* message) {
    expect_refusal(xyz, replaced(extended, from, to), message);
  };
  refuses("0 5 0", "1 5 0", "in:2: the cell is triclinic");
  refuses("0 5 0", "5 0", "in:2: 'lattice' needs 9 values");
  refuses("9 3 2", "9 7 2", "in:4: id 7 is repeated; it is also on line 3");
  refuses("2\nnote", "3\nnote", "in:4: the file ends after 2 of 3 particles");
  refuses("2\nnote", "1\nnote", "in:4: there are more particles than the count of 1");
  refuses(" F b\n", "", "in:4: expected 14 columns, but the line has 12 (the file ends within");
  refuses("pos:R:3", "pos:R:2", "in:2: property 'pos' must have 3 columns");
  refuses("pos:R:3", "place:R:3", "in:2: Properties lacks pos");
  refuses("2\nnote", "99999999999999\nnote", "in:4: the file ends after 2 of");
  expect_refusal(xyz, "", "in:1: the file has 0 frames");
}

TEST(ReadParticles, FlattensOnlyAFlatFile) {
  const std::string path = testing::TempDir() + "hpcweave_flat.XYZ";
  std::ofstream(path) << "2\n\nA 1 2 5\nA 3 4 5\n";
  EXPECT_EQ(read_particles<2>(path).positions, (std::vector<Vec2>{{1, 2}, {3, 4}}));
  std::ofstream(path) << "2\n\nA 1 2 5\nA 3 4 6\n";
  EXPECT_THROW(read_particles<2>(path), Error);
  std::filesystem::remove(path);
  EXPECT_THROW(read_particles<3>(path), Error);
}

} // namespace
} // namespace hpcweave::particle
