#include <hpcweave/error.hpp>
#include <hpcweave/particle/input.hpp>

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>
#include <utility>

namespace hpcweave::particle {
namespace {

using Reader = Snapshot<3> (*)(const std::string&);
using Numbers = std::vector<double>;
using Names = std::vector<std::string>;

template <int D = 3> Snapshot<D> parse(const std::string& text, const ReadOptions& options = {}) {
  std::istringstream input(text);
  return detail::parse_particles<D>(input, "in", options);
}

// Without an extension, the first line tells the format.
Snapshot<3> data(const std::string& text) { return parse(text); }
constexpr Reader xyz = data, dump = data;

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
}

TEST(LammpsData, InfersTheStyleFromTheWholeFile) {
  const auto style = [](const std::string& text) { return data(text).info.at("atom_style"); };
  const std::string one_type = replaced(header, "2 atom types", "1 atom types");
  EXPECT_EQ(data(one_type + "Atoms\n1 1 1 1 2 3\n2 1 -1 4 5 6").columns.at("charge"),
            (Numbers{1, -1}));
  EXPECT_EQ(data(one_type + "Atoms\n1 1 1 1 2 3\n2 2 1 4 5 6").columns.at("molecule"),
            (Numbers{1, 2}));
  EXPECT_EQ(style(header + "Atoms\n1 1 1 1 2 3\n2 2 -1 4 5 6"), "charge");
  EXPECT_EQ(style(header + "Atoms\n1 1 0.5 1 2 3 0 0 1.5\n2 2 0 4 5 6 0 0 1"), "dipole");
  EXPECT_EQ(style(header + "Atoms # hybrid\n1 1 1 2 3 0.5 2 -1\n2 2 4 5 6 1.5 2 1"),
            "hybrid sphere charge");

  const std::string either = "Atoms\n1 1 2 3 1 1 1\n2 2 1 3 4 1 1\n";
  expect_refusal(data, header + either,
                 "in:7: the columns may be of style 'full' or 'sphere'; name it");
  EXPECT_EQ(parse(header + either, {.atom_style = "sphere"}).types, (std::vector{1, 2}));
  EXPECT_EQ(parse(header + either, {.atom_style = "full"}).types, (std::vector{2, 1}));
  EXPECT_EQ(style(header + either + "Masses\n1 1\n2 1\n"), "full");
  EXPECT_EQ(style(header + "1 bond types\n" + either), "full");
  EXPECT_EQ(style(header + either + "Velocities\n1 0 0 0 0 0 0\n2 0 0 0 0 0 0\n"), "sphere");
  expect_refusal(data, header + "Atoms\n1 1 0 0\n", "in:8: no common atom style fits");
}

TEST(LammpsData, TellsHybridsFromPlainStyles) {
  const auto style = [](const std::string& text) { return data(text).info.at("atom_style"); };
  const char* either = "in:7: the columns may be of style 'charge' or 'hybrid charge'";
  // As plain charges, the first would leave the box, and the second would not be neutral.
  expect_refusal(data, header + "Atoms\n1 1 1.5 2 3 -2.0\n2 2 3.5 1 4 -2.0\n", either);
  expect_refusal(data, header + "Atoms\n1 1 1.5 2 3 0.5\n2 2 3.5 1 4 -0.5\n", either);
  EXPECT_EQ(style(header + "Atoms\n1 1 0.5 1.5 2 3.0\n2 2 -0.5 3.5 1 9.0\n"), "charge");
  EXPECT_EQ(style(header + "Atoms\n1 1 1.0 1.5 2 0.0\n2 1 1.0 3.5 1 0.0\n"), "charge");
  EXPECT_EQ(style(header + "Atoms\n1 1 1.5 2.5 1 1.0 1.0\n2 1 0.5 3.5 3 1.0 1.0\n"), "sphere");

  const std::string spheres = "Atoms\n1 1 1.5 2 3 0.5 2.5 -1\n2 2 3.5 1 4 1.5 2.5 1\n";
  EXPECT_EQ(style(header + spheres), "hybrid sphere charge");
  expect_refusal(data, header + replaced(spheres, "3.5", "30"),
                 "in:7: the columns may be of style 'hybrid sphere charge'; name it");
}

TEST(LammpsData, NumbersAtomsThatHaveNoIds) {
  const std::string atoms = "Atoms\n0 2 1 2 3\n0 1 3 2 1\n";
  const Snapshot<3> read =
      data(header + atoms + "Velocities\n0 1 0 0\n0 2 0 0\nmine # q\n0 5\n0 6\n");
  EXPECT_EQ(read.ids, (std::vector<Id>{1, 2}));
  EXPECT_EQ(read.velocities, (std::vector<Vec3>{{1, 0, 0}, {2, 0, 0}}));
  EXPECT_EQ(read.columns.at("charge"), (Numbers{5, 6}));
  expect_refusal(data, header + "1 bonds\n" + atoms + "Bonds\n1 1 1 2\n",
                 "in:12: 'Bonds' needs atoms with ids");
}

TEST(LammpsData, ReadsOvitosFlagsAndNames) {
  const Snapshot<3> read =
      data(replaced(header, "title", "# LAMMPS data file written by OVITO Pro 3.18.0") +
           "Masses\n1 16.0  # O\n2 5.0  # big bead\n"
           "Atoms  # ellipsoid\n1 1 0.0 16.0 1 2 3\n2 2 0.0 5.0 3 2 1\n");
  EXPECT_EQ(read.species, (Names{"O", "big bead"}));
  EXPECT_EQ(read.masses, (Numbers{16, 5}));
}

TEST(LammpsData, TakesMassesFromDensities) {
  const Snapshot<3> read = data(header + "Atoms # sphere\n1 1 1 2 1 2 3\n2 1 0 5 4 5 6\n"
                                         "Velocities\n2 1 2 3 4 5 6\n1 0 0 0 0 0 7\n");
  EXPECT_NEAR(read.masses[0], 1.0472, 1e-4);
  EXPECT_EQ(read.masses[1], 5);
  EXPECT_EQ(read.velocities[1], (Vec3{1, 2, 3}));
  EXPECT_EQ(read.columns.at("angular_velocity"), (Numbers{0, 0, 7, 4, 5, 6}));
}

TEST(LammpsData, KeepsEverySection) {
  const Snapshot<3> read = data(
      header + "1 bonds\n2 bond types\n1 crossterms\nBond Type Labels\n1 a-a\n2 a-b\n"
               "Masses\n1 12 # C\n2 16 # O\nBond Coeffs # fene\n1 30 1.5\na-b 20 1\n"
               "Atoms # atomic\n7 1 1 2 3\n3 2 4 5 6\nBonds\n1 a-b 3 7\nMolecules\n3 9\n7 4\n"
               "mine # q d_age\n7 0.5 1\n3 -0.5 2\nspare\n3 1 2\n7 3 4\nCMAP\n1 1 7 3 7 3 7\n");
  EXPECT_EQ(read.bonds, (std::vector<Connection<2>>{{1, 2, {3, 7}}}));
  EXPECT_EQ(read.species, (Names{"C", "O"}));
  EXPECT_EQ(read.columns, (std::map<std::string, Numbers>{{"molecule", {4, 9}},
                                                          {"charge", {0.5, -0.5}},
                                                          {"d_age", {1, 2}},
                                                          {"spare", {3, 4, 1, 2}}}));
  EXPECT_EQ(read.sections.at("Bond Coeffs")[1], (Names{"a-b", "20", "1"}));
  EXPECT_EQ(read.info.at("Bond Coeffs"), "fene");
  EXPECT_EQ(read.sections.at("CMAP").size(), 1);
}

TEST(LammpsData, ReadsTriclinicBoxes) {
  const std::string atoms = "Atoms\n1 1 0 0 0\n2 1 1 1 0\n";
  const Domain<3> leaning = *data(header + "1.5 0.5 -1 xy xz yz\n" + atoms).domain;
  EXPECT_EQ(leaning.edge(1), (Vec3{1.5, 5, 0}));
  EXPECT_EQ(leaning.edge(2), (Vec3{0.5, -1, 7}));
  EXPECT_EQ(leaning.volume(), 140);
  EXPECT_EQ(parse<2>(header + "1.5 0 0 xy xz yz\n" + atoms).domain->edge(1), (Vec2{1.5, 5}));
  const Domain<3> general =
      *data("\n2 atoms\n1 atom types\n0 2 2 avec\n2 0 2 bvec\n2 2 0 cvec\n1 1 1 abc origin\n" +
            atoms)
           .domain;
  EXPECT_EQ(general.lower + general.edge(0), (Vec3{1, 3, 3}));
  EXPECT_EQ(general.volume(), 16);
}

TEST(LammpsData, RefusalsNameTheLineAndTheCause) {
  const auto refuses = [](const std::string& from, const std::string& to, const char* message) {
    expect_refusal(data, replaced(written, from, to), message);
  };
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
  refuses("# atomic", "# sphere", "in:22: expected the 7 columns of atom style 'sphere'");
  refuses("0 5 ylo", "5 5 ylo", "in:7: the upper bound is not above the lower");
  refuses("Velocities", "Velocity", "in:25: 'Velocity' is not a section");
  refuses("Velocities", "Bond list\n\n1 1 1 2\n\nVelocities",
          "in:25: 'Bond list' is not a section");
  refuses("\n", "\r", "in:1: lines end in a lone carriage return");
  refuses("helium", std::string(1 << 21, 'x'), "in:13: the line is longer than");
  expect_refusal(data, header + "Atoms\n1 1 2 0 0 0\n", "in:7: the columns may be of style");
  expect_refusal(data, std::string("\xFF\xFEL\0A\0", 6), "in:1: this is not plain text");
}

TEST(LammpsData, RefusesEveryTruncationButTheLossOfAllVelocities) {
  const std::size_t velocities = written.find("\nVelocities");
  const std::string text = replaced(written, "0.3\n", "0.375\n");
  for (std::size_t size = 0; size + 1 < text.size(); ++size)
    if (size + 1 < velocities || size > velocities + 1)
      expect_refusal(data, text.substr(0, size), "in:");
  expect_written(data(written.substr(0, written.size() - 1)));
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
  EXPECT_EQ(read.columns.at("fixed"), (Numbers{1, 0}));
  EXPECT_EQ(read.texts.at("tag"), (Names{"a", "b"}));
  EXPECT_EQ(read.info.at("Origin"), "0, 0, -1");
  EXPECT_EQ(xyz(replaced(extended, "0 5 0", "1 5 0")).domain->edge(1), (Vec3{1, 5, 0}));
}

TEST(Xyz, TakesQuotedTextAsOneColumn) {
  const Snapshot<3> read =
      xyz("2\nProperties=species:S:1:pos:R:3\n\"big  bead\" 1 2 3\n\"Ar\" 4 5 6\n");
  EXPECT_EQ(read.species, (std::vector<std::string>{"big  bead", "Ar"}));
  EXPECT_EQ(read.positions[0], (Vec3{1, 2, 3}));
}

TEST(Xyz, DividesMomentaByStandardMasses) {
  const std::string text = "1\nProperties=species:S:1:pos:R:3:momenta:R:3\nAr 0 0 0 19.974 0 0\n";
  EXPECT_EQ(xyz(text).velocities[0], (Vec3{0.5, 0, 0}));
  EXPECT_EQ(xyz(text).masses[0], 39.948);
  EXPECT_EQ(xyz(replaced(replaced(text, "species:S", "Z:I"), "Ar", "18")).masses[0], 39.948);
  expect_refusal(xyz, replaced(text, "Ar", "bead"), "in:2: there are momenta without masses");
  // This may be argon, or a type.
  expect_refusal(xyz, replaced(text, "Ar", "18"), "in:2: there are momenta without masses");
}

TEST(Xyz, NoticesACutAmongFixedDecimals) {
  const std::string start = "3\n\nH 0 0 0.50000000\nH 0 0 1.00000000\nH 0 0 ";
  EXPECT_EQ(xyz(start + "1.25000000").positions[2][2], 1.25);
  EXPECT_EQ(xyz(start + "1.2\n").positions[2][2], 1.2);
  EXPECT_EQ(xyz(replaced(start, "1.00000000", "1") + "1.2").positions[2][2], 1.2);
  expect_refusal(xyz, start + "1.2", "in:5: the file ends without a line break");
}

TEST(Xyz, TakesVectorsOfTwoInThePlane) {
  const Snapshot<2> read = parse<2>("1\nProperties=pos:R:2:velo:R:2\n1 2 3 4\n");
  EXPECT_EQ(read.positions[0], (Vec2{1, 2}));
  EXPECT_EQ(read.velocities[0], (Vec2{3, 4}));
  const std::string moving = "2\nProperties=pos:R:2:masses:R:1:momenta:R:2\n0 0 1 1 1\n1 1 2 6 8\n";
  EXPECT_EQ(parse<2>(moving).velocities[1], (Vec2{3, 4}));
}

TEST(Xyz, TakesTypesFromAnyColumn) {
  const auto expect = [](const std::string& columns, const Names& words,
                         const std::vector<int>& types, const Names& species) {
    std::string text = "3\nProperties=" + columns + ":pos:R:3\n";
    for (const std::string& word : words) text += word + " 0 0 0\n";
    EXPECT_EQ(xyz(text).types, types) << text;
    EXPECT_EQ(xyz(text).species, species) << text;
  };
  expect("Z:I:1", {"8", "1", "1"}, {1, 2, 2}, {"O", "H"});
  expect("type:I:1", {"3", "1", "1"}, {3, 1, 1}, {});
  expect("type:I:1", {"1", "0", "0"}, {1, 2, 2}, {"1", "0"});
  expect("type:S:1", {"O", "H", "H"}, {1, 2, 2}, {"O", "H"});
  expect("id:S:1", {"O", "H", "H"}, {1, 2, 2}, {"O", "H"});
  expect("species:S:1", {"2", "1", "1"}, {2, 1, 1}, {"1", "2"});
  expect("id:I:1:type:I:1:element:S:1", {"5 2 O", "4 1 H", "9 1 H"}, {2, 1, 1}, {"H", "O"});
  expect("species:S:1:type:I:1", {"O 1", "H 1", "H 1"}, {1, 2, 2}, {"O", "H"});
}

TEST(Xyz, TellsAtomsFromTheTextAfterThem) {
  const std::string pair = "2\npair\nN 0 0 0\nN 0 0 1.1\n";
  for (const std::string trailer : {"10.5 20.5 30.5 40.5 50.5\nnotes\n", "box 8 8 8\n", "end\n"})
    EXPECT_EQ(xyz(pair + trailer).info.at("trailer"), trailer);
  expect_refusal(xyz, pair + "O 1 1 1\n", "in:5: there are more particles than the count of 2");
  EXPECT_EQ(xyz(pair + "VEC1 4 0 0\nVEC2 1 5 0\n").domain->edge(1), (Vec3{1, 5, 0}));
}

TEST(Xyz, ReadsPlainFrames) {
  const std::string frames = " 3\nit's water = wet\nO 0 0 0\nH 1 0 0 extra\nH 0 1 0\n1\n\nC 7 8 9";
  const Snapshot<3> first = xyz(frames);
  EXPECT_FALSE(first.domain);
  EXPECT_EQ(first.ids, (std::vector<Id>{1, 2, 3}));
  EXPECT_EQ(first.types, (std::vector{1, 2, 2}));
  EXPECT_EQ(first.texts.at("extra"), (Names{"", "extra", ""}));
  EXPECT_EQ(xyz("1\n\nC 1.5D+00 0 0 4 5\n").columns.at("extra"), (Numbers{4, 5}));
  expect_refusal(xyz, "1\n\n7 1 0.5 0.5 0.5\n", "in:2: the lines have over four columns");
  EXPECT_EQ(parse(frames, {.frame = 1}).positions, (std::vector<Vec3>{{7, 8, 9}}));
  EXPECT_TRUE(xyz("0\n\n").ids.empty());
}

TEST(Xyz, RefusalsNameTheLineAndTheCause) {
  const auto refuses = [](const std::string& from, const std::string& to, const char* message) {
    expect_refusal(xyz, replaced(extended, from, to), message);
  };
  refuses("0 5 0", "5 0", "in:2: 'lattice' needs 9 values");
  refuses("9 3 2", "9 7 2", "in:4: id 7 is repeated; it is also on line 3");
  refuses("2\nnote", "3\nnote", "in:4: the file ends after 2 of 3 particles");
  refuses("2\nnote", "1\nnote", "in:4: there are more particles than the count of 1");
  refuses(" F b\n", "", "in:4: expected 14 columns, but the line has 12 (the file ends within");
  refuses("pos:R:3", "pos:R:2", "in:2: property 'pos' must have 3 columns");
  refuses("pos:R:3", "place:R:3", "in:2: Properties lacks pos");
  refuses("2\nnote", "99999999999999\nnote", "in:4: the file ends after 2 of");
}

const std::string dumped = R"(ITEM: TIMESTEP
100
ITEM: NUMBER OF ATOMS
2
ITEM: BOX BOUNDS pp fs pp
0 4
0 8
-1 7
ITEM: ATOMS id type xs ys zs vx c_pe
7 2 0.25 0.25 0.5 1 -nan
3 1 0 0.5 1 2 -3
)";

TEST(LammpsDump, ReadsAFrame) {
  const Snapshot<3> read = parse(dumped + replaced(dumped, "100", "200"), {.frame = 1});
  EXPECT_EQ(read.info.at("timestep"), "200");
  EXPECT_EQ(read.positions, (std::vector<Vec3>{{1, 2, 3}, {0, 4, 7}}));
  EXPECT_EQ(read.types, (std::vector{2, 1}));
  EXPECT_EQ(read.domain->sides[1].lower, Condition::open);
  EXPECT_EQ(read.velocities[1], (Vec3{2, 0, 0}));
  EXPECT_EQ(read.columns.at("c_pe")[1], -3);
  EXPECT_EQ(dump(replaced(dumped, "c_pe", "MyThing")).columns.at("MyThing")[1], -3);
  EXPECT_EQ(dump(replaced(replaced(dumped, "\n7 ", "\n0 "), "\n3 ", "\n0 ")).ids,
            (std::vector<Id>{1, 2}));
  EXPECT_EQ(parse<2>(replaced(dumped, "zs vx", "VX Vy")).velocities[1], (Vec2{1, 2}));
  EXPECT_EQ(parse<2>(replaced(dumped, "zs vx", "vx vy")).velocities[1], (Vec2{1, 2}));
}

TEST(LammpsDump, RefusalsNameTheLineAndTheCause) {
  expect_refusal(dump, replaced(dumped, "zs", "q"), "in:9: the columns include no position");
  expect_refusal(dump, replaced(dumped, "\n2\n", "\n1\n"), "in:11: there are more atoms");
  expect_refusal(dump, replaced(dumped, "OF ATOMS", "OF ENTRIES"), "in:3: this dump does not list");
  for (std::size_t size = 0; size + 1 < dumped.size(); ++size)
    expect_refusal(dump, dumped.substr(0, size), "in:");
}

TEST(LammpsDump, TellsACutFileFromOneWithoutItsLastLineBreak) {
  for (const auto& [above, last] : {std::array<std::string, 2>{"3.96415", "0.262453"},
                                    {"1.500000e+00", "-2.500000e-11"},
                                    {"0.125", "0.125"},
                                    {"-1", "2"}}) {
    const std::string start = replaced(replaced(dumped, "-nan", above), "-3\n", "");
    EXPECT_EQ(dump(start + last).columns.at("c_pe")[1], std::stod(last));
    for (std::size_t size = 0; size < last.size(); ++size)
      expect_refusal(dump, start + last.substr(0, size), "in:11:");
    EXPECT_EQ(dump(start + "3 ").columns.at("c_pe")[1], 3);
  }
}

TEST(LammpsData, ReadsTheRarerThingsThatLammpsWrites) {
  EXPECT_EQ(data(header + "Atoms # template\n1 1 1 1 2 0 0 0\n2 1 1 2 1 1 1 1\n").types,
            (std::vector{2, 1}));
  const Snapshot<3> fixed =
      data(header + "Atoms\n1 1 0 0 0\n2 1 1 1 1\n1 # mol d_v rmass\n" + "1 4 1 2 7\n2 0 3 4 8\n");
  EXPECT_EQ(fixed.masses, (Numbers{7, 8}));
  EXPECT_EQ(fixed.columns.at("d_v"), (Numbers{1, 2, 3, 4}));
  EXPECT_EQ(data(replaced(header, "title", "LAMMPS data file via write_data") + "0 ellipsoids\n" +
                 "Atoms # hybrid\n1 1 1.5 2 3 -1 0 2\n2 2 4 5.5 6 -1 0 2\n")
                .info.at("atom_style"),
            "hybrid charge ellipsoid");
  expect_refusal(data, header + "Atoms\n1 1 0.5 1 2 3 0 0 1\n2 2 -0.5 4 5 6 0 0 -1\n",
                 "in:7: the columns may be of style 'charge' or 'dipole'");
}

TEST(Xyz, TellsTheCellFromOtherKeys) {
  EXPECT_FALSE(xyz("1\nargon, lattice = 5.26 A\nAr 0 0 0\n").domain);
  const Snapshot<3> read =
      xyz("1\nLattice=\"5 0 0 0 5 0 0 0 5\" lattice=fcc origin=DFT e= pbc=F\nAr 0 0 0\n42\ntext\n");
  EXPECT_EQ(read.domain->upper, (Vec3{5, 5, 5}));
  EXPECT_EQ(read.domain->sides[2].lower, Condition::open);
  EXPECT_EQ(read.info.at("trailer"), "42\ntext\n");
}

TEST(LammpsDump, TakesEachAxisByItself) {
  const Snapshot<3> read = dump("ITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS\n0 4\n0 4\n0 4\n"
                                "ITEM: ATOMS x y zu vx vz\n1 2 7 4 5\n");
  EXPECT_EQ(read.positions[0], (Vec3{1, 2, 7}));
  EXPECT_EQ(read.velocities[0], (Vec3{4, 0, 5}));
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
