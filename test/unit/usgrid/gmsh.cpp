#include "support.hpp"

#include <hpcweave/usgrid/detail/topology.hpp>

#include <bit>

namespace hpcweave::usgrid::testing {
namespace {

// One square of two triangles, with sparse tags out of order and a cell that is in two groups.
const std::string names = "$PhysicalNames\n2\n1 5 \"left wall\"\n2 7 \"all\"\n$EndPhysicalNames\n";

const std::string text_2 = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" + names + R"($Nodes
4
40 0 0 0
7 1 0 0
900 1 1 0
12 0 1 0
$EndNodes
$Elements
4
3 1 2 5 1 40 12
9 2 2 7 1 40 7 900
2 2 4 7 2 1 3 40 900 12
11 2 2 8 2 40 900 12
$EndElements
)";

const std::string text_4 = "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n" + names + R"($Entities
0 1 2 0
1 0 0 0 0 1 0 1 -5 0
1 0 0 0 1 1 0 1 7 1 1
2 0 0 0 1 1 0 2 7 8 0
$EndEntities
$Nodes
2 4 7 900
1 1 1 1
40
0 0 0 0.5
2 1 0 3
7 900
12
1 0 0
+1 1e0 0
0 1 0
$EndNodes
$Elements
3 3 2 9
1 1 1 1
3 40 12
2 1 2 1
9 40 7 900
2 2 2 1
2 40 900 12
$EndElements
)";

template <class Size> std::string binary_4(std::endian order) {
  std::string file = "$MeshFormat\n4.1 1 " + std::to_string(sizeof(Size)) + "\n";
  const auto put = [&]<class T>(std::initializer_list<T> values) {
    for (const T value : values) {
      auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
      if (order != std::endian::native) std::ranges::reverse(bytes);
      file.append(bytes.begin(), bytes.end());
    }
  };
  const auto ints = [&](std::initializer_list<int> values) { put(values); };
  const auto sizes = [&](std::initializer_list<Size> values) { put(values); };
  const auto reals = [&](std::initializer_list<double> values) { put(values); };
  const auto entity = [&](int tag, std::initializer_list<int> groups) {
    ints({tag}), reals({0, 0, 0, 1, 1, 0}), sizes({Size(groups.size())}), ints(groups), sizes({0});
  };
  ints({1});
  file += "\n$EndMeshFormat\n" + names + "$Entities\n";
  sizes({0, 1, 2, 0}), entity(1, {5}), entity(1, {7}), entity(2, {7, 8});
  file += "\n$EndEntities\n$Nodes\n";
  sizes({1, 4, 7, 900}), ints({2, 1, 0}), sizes({4, 40, 7, 900, 12});
  reals({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0});
  file += "\n$EndNodes\n$Elements\n";
  sizes({3, 3, 2, 9}), ints({1, 1, 1}), sizes({1, 3, 40, 12});
  ints({2, 1, 2}), sizes({1, 9, 40, 7, 900}), ints({2, 2, 2}), sizes({1, 2, 40, 900, 12});
  return file + "\n$EndElements\n";
}

const std::vector<std::string> files = {text_2, text_4,
                                        binary_4<std::uint64_t>(std::endian::little),
                                        binary_4<std::uint32_t>(std::endian::big)};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string refusal(const std::string& file) {
  return error_of([&] { detail::parse_gmsh(file, "f.msh"); });
}

void expect_square(const std::string& file) {
  const MeshArrays mesh = detail::parse_gmsh(file, "f.msh");
  EXPECT_EQ(mesh.dimension, 2);
  EXPECT_EQ(mesh.points, (std::vector<Vec3>{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}));
  EXPECT_EQ(mesh.cells, Rows(3, {0, 1, 2, 0, 2, 3}));
  EXPECT_EQ(mesh.node_tags, (std::vector<std::int64_t>{40, 7, 900, 12}));
  EXPECT_EQ(mesh.cell_tags, (std::vector<std::int64_t>{9, 2}));
  EXPECT_EQ(detail::find_group(mesh, "left wall").elements, Rows(2, {0, 3}));
  EXPECT_EQ(detail::find_group(mesh, "all").cells, (std::vector<Id>{0, 1}));
  EXPECT_EQ(detail::find_group(mesh, "8").cells, std::vector<Id>{1});
}

TEST(Gmsh, ReadsEveryFormat) {
  for (const std::string& file : files) expect_square(file);
}

TEST(Gmsh, ReadsTextAsEditorsSaveIt) {
  for (const std::string& file : {text_2, text_4}) {
    expect_square("\xef\xbb\xbf" + replaced(file, "\n", "\r\n"));
    expect_square(replaced(file, "\n", " \t\n\n  "));
    expect_square(replaced(file, " 0", "\t0"));
    expect_square(file.substr(0, file.size() - 1));
    expect_square(replaced(file, "$Nodes", "$Mine\n$Nodes $EndMineField\n$EndMine\n$Nodes"));
  }
}

TEST(Gmsh, NamesThePlaceAndTheCause) {
  EXPECT_EQ(refusal(replaced(text_2, "7 900\n", "7 901\n")),
            "f.msh:19: in $Elements: element 9 names node 901, which is not in $Nodes");
  EXPECT_EQ(refusal(replaced(text_2, "7 900\n", "7\n")),
            "f.msh:19: in $Elements: expected a node's tag, but the line ends");
  EXPECT_EQ(refusal(replaced(text_2, "7 900\n", "7 900 12\n")),
            "f.msh:19: in $Elements: expected the end of the line, found '12'");
  EXPECT_EQ(refusal(replaced(text_2, "9 2 2", "9 9 2")),
            "f.msh:19: in $Elements: element type 9 is of order 2 or more; mesh with -order 1");
  EXPECT_EQ(refusal(replaced(text_2, "7 1 0 0", "7 1,5 0 0")),
            "f.msh:12: in $Nodes: expected a coordinate, found '1,5'");
  EXPECT_EQ(refusal(replaced(text_2, "7 1 0 0", "7 nan 0 0")),
            "f.msh:12: in $Nodes: a coordinate is nan");
  EXPECT_EQ(refusal(replaced(text_2, "7 1 0 0", "40 1 0 0")),
            "f.msh:14: in $Nodes: two nodes have the tag 40");
  EXPECT_EQ(
      refusal(replaced(text_2, "$Elements\n4", "$Elements\n3")),
      "f.msh:21: in $Elements: expected $EndElements, found '11'; is a count above too small?");
  EXPECT_EQ(refusal(replaced(text_4, "4.1", "4")),
            "f.msh:2: in $MeshFormat: version 4 is not supported; save with -format msh41 or "
            "-format msh22");
  EXPECT_EQ(refusal(replaced(text_4, "2 4 7 900", "2 5 7 900")),
            "f.msh:25: in $Nodes: the blocks hold 4 nodes instead of 5");
  EXPECT_EQ(refusal(replaced(text_4, "3 3 2 9", "3 2000000000 2 9")),
            "f.msh:28: in $Elements: 2000000000 elements cannot fit in the 73 bytes that are left; "
            "the count is wrong or the file is cut short");
  EXPECT_EQ(refusal(files[2].substr(0, files[2].size() - 20)),
            "f.msh: byte 757: in $Elements: expected a node's tag, but the file ends");
  EXPECT_EQ(refusal("solid cube\n"),
            "f.msh:1: expected a section such as $MeshFormat or $Nodes, found 'solid'");
}

TEST(Gmsh, RefusesEveryTruncation) {
  for (const std::string& file : files)
    for (std::size_t size = 0; size + 1 < file.size(); ++size)
      EXPECT_TRUE(refusal(file.substr(0, size)).starts_with("f.msh:")) << size;
}

TEST(Gmsh, GivesAValidMeshOrAnErrorForAnyDamage) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 4000; ++trial) {
    std::string file = files[trial % files.size()];
    for (int change = 0; change <= trial % 3; ++change)
      file[random() % file.size()] = "0123456789 \n-$\0\1\377"[random() % 17];
    if (refusal(file).starts_with("f.msh:")) continue;
    EXPECT_NO_THROW(detail::validate(detail::parse_gmsh(file, "f.msh")));
  }
}

} // namespace
} // namespace hpcweave::usgrid::testing
