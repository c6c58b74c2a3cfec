#include "support.hpp"

#include <hpcweave/usgrid/detail/annotations.hpp>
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

MeshArrays parse(const std::string& file) {
  return detail::parse_gmsh(std::array{detail::MshFile{"f.msh", file}});
}

std::string refusal(const std::string& file) {
  return error_of([&] { parse(file); });
}

void expect_square(const std::string& file) {
  const MeshArrays mesh = parse(file);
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
    expect_square(replaced(file, "$Nodes", "costs 5 $\n$Nodes") + "the end\n");
    expect_square(replaced(file, "$Nodes", "$Mine\n$Nodes $EndMineField\n$EndMine\n$Nodes"));
  }
}

TEST(Gmsh, CountsWhatIsRepeatedOnce) {
  for (const std::string& first : files)
    for (const std::string& second : files) {
      const MeshArrays mesh = parse(first + second);
      EXPECT_EQ(mesh.points.size(), 4);
      EXPECT_EQ(mesh.cells, Rows(3, {0, 1, 2, 0, 2, 3}));
    }
  expect_square(replaced(replaced(text_2, "$Nodes\n4", "$Nodes\n2"), "900 1 1 0",
                         "$EndNodes\n$Nodes\n2\n900 1 1 0"));
}

TEST(Gmsh, TakesNamesWithoutADimension) {
  expect_square(replaced(replaced(text_2, "1 5 \"", "5 \""), "2 7 \"", "7 \""));
}

TEST(Gmsh, KeepsCurvedCellsThatShareTheirCorners) {
  const MeshArrays circle =
      parse("$NOD\n4\n1 1 0 0\n2 -1 0 0\n3 0 1 0\n4 0 -1 0\n$ENDNOD\n$ELM\n3\n"
            "1 8 1 1 3 1 2 3\n2 8 1 1 3 2 1 4\n3 8 2 1 3 2 1 3\n$ENDELM\n");
  EXPECT_EQ(circle.cells, Rows(2, {0, 1, 1, 0}));
  EXPECT_EQ(circle.all_nodes, Rows(3, {0, 1, 2, 1, 0, 3}));
}

TEST(Gmsh, KeepsSubElementsApartFromTheCells) {
  const std::string with_parts =
      replaced(replaced(text_2, "$Elements\n4", "$Elements\n6"), "$EndEl",
               "20 135 5 6 3 1 0 9 7 900 40\n21 133 2 0 4 12\n$EndEl");
  const MeshArrays two = parse(with_parts);
  EXPECT_EQ(two.cells, parse(text_2).cells);
  ASSERT_EQ(two.sub_elements.size(), 2);
  EXPECT_EQ(two.sub_elements[0].parent, 9);
  EXPECT_EQ(two.sub_elements[0].nodes, (std::vector<Id>{1, 2, 0}));
  EXPECT_EQ(two.sub_elements[0].groups, std::vector{6});
  EXPECT_FALSE(two.sub_elements[1].parent);

  const MeshArrays three =
      parse("$MeshFormat\n3 0 8\n$EndMeshFormat\n$Entities\n0 2 0 0\n1 0 0\n"
            "2 0 1 5\n$EndEntities\n$Nodes\n3\n1 0 0 0 0\n2 4 0 0 0\n3 1 0 0 0\n"
            "$EndNodes\n$Elements\n2\n7 1 1 2 1 2\n8 134 2 5 3 2 7 1 4\n"
            "$EndElements\n");
  EXPECT_EQ(three.cells, Rows(2, {0, 1}));
  ASSERT_EQ(three.sub_elements.size(), 1);
  EXPECT_EQ(three.sub_elements[0].parent, 7);
  EXPECT_EQ(three.sub_elements[0].groups, std::vector{5});
}

std::string section(const std::string& kind, int step, int components, const std::string& rows) {
  return Error('$', kind, "Data\n1\n\"u\"\n1\n", step / 2.0, "\n3\n", step, '\n', components, '\n',
               std::ranges::count(rows, '\n'), '\n', rows, "$End", kind, "Data\n")
      .what();
}

TEST(Gmsh, GivesDataByTagOrSaysWhyNot) {
  using enum detail::DataPlace;
  using Values = std::vector<double>;
  const MeshArrays mesh =
      parse(text_2 + section("Node", 0, 1, "7 1\n40 2\n") + section("Node", 1, 1, "900 9\n") +
            section("Node", 0, 1, "12 3\n900 4\n7 1\n") + section("Node", 2, 1, "7 1\n7 2\n") +
            section("Element", 0, 1, "11 5\n9 6\n3 7\n") +
            section("ElementNode", 1, 1, "9 3 1 2 3\n2 3 4 5 6\n"));
  const auto values = [&](detail::DataPlace place, const DataOptions& options, int components = 1) {
    return detail::data_values(mesh, mesh.data, place, "u", options, components);
  };
  EXPECT_EQ(values(nodes, {.step = 0}), (Values{2, 1, 4, 3}));
  EXPECT_EQ(values(nodes, {.time = 0.5, .missing = -1}), (Values{-1, -1, 9, -1}));
  EXPECT_EQ(values(cells, {.step = 0}), (Values{6, 5}));
  EXPECT_EQ(values(faces, {.step = 0, .missing = 0}), (Values{0, 0, 0, 0, 7}));
  EXPECT_EQ(values(cells, {.step = 1}, 3), (Values{1, 2, 3, 4, 5, 6}));

  EXPECT_EQ(error_of([&] { values(cells, {}); }),
            "f.msh: 'u' has step 0 at time 0, step 1 at time 0.5; choose one with {.step = ...} or "
            "{.time = ...}");
  EXPECT_EQ(error_of([&] { values(nodes, {.step = 1}); }),
            "f.msh: 'u' has no value for 3 of the 4 nodes; give them one with {.missing = ...}");
  EXPECT_EQ(error_of([&] { values(nodes, {.step = 2}); }),
            "f.msh: 'u' has two different values for the node with the tag 7");
  EXPECT_EQ(error_of([&] { values(cells, {.step = 1}); }),
            "f.msh: 'u' has 3 numbers for the cell with the tag 9, but the field's type has 1");
  EXPECT_EQ(error_of([&] { detail::data_values(mesh, mesh.data, nodes, "v", {}, 1); }),
            "f.msh: no values on nodes are called 'v'; it has 'u' on elements, 'u' on nodes");
}

TEST(Gmsh, NamesThePlaceAndTheCause) {
  EXPECT_EQ(refusal(replaced(text_2, "7 900\n", "7 901\n")),
            "f.msh:19: in $Elements: element 9 names node 901, which is not in $Nodes");
  EXPECT_EQ(refusal(replaced(text_2, "7 900\n", "7\n")),
            "f.msh:19: in $Elements: expected a node's tag, but the line ends");
  EXPECT_EQ(refusal(replaced(text_2, "7 900\n", "7 900 12\n")),
            "f.msh:19: in $Elements: expected the end of the line, found '12'");
  EXPECT_EQ(refusal(replaced(text_2, "9 2 2", "9 34 2")),
            "f.msh:19: in $Elements: element type 34 is not supported; points, lines, triangles, "
            "quadrangles, tetrahedra, pyramids, prisms and hexahedra of any order are");
  EXPECT_EQ(refusal(replaced(text_2, "7 1 0 0", "7 1,5 0 0")),
            "f.msh:12: in $Nodes: expected a coordinate, found '1,5'");
  EXPECT_EQ(refusal(replaced(text_2, "7 1 0 0", "7 nan 0 0")),
            "f.msh:12: in $Nodes: a coordinate is nan");
  EXPECT_EQ(refusal(replaced(text_2, "7 1 0 0", "40 1 0 0")),
            "f.msh:12: in $Nodes: two nodes in different places have the tag 40");
  EXPECT_EQ(
      refusal(replaced(text_2, "$Elements\n4", "$Elements\n3")),
      "f.msh:21: in $Elements: expected $EndElements, found '11'; is a count above too small?");
  EXPECT_EQ(refusal(replaced(text_4, "4.1", "5")),
            "f.msh:2: in $MeshFormat: version 5 is not supported; save with -format msh41");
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
    EXPECT_NO_THROW(detail::validate(parse(file)));
  }
}

} // namespace
} // namespace hpcweave::usgrid::testing
