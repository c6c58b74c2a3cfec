#include "weaver/output/edits.hpp"

#include <gtest/gtest.h>

namespace hpcweave::weaver {
namespace {

/// Each character but a space or a line break is a token.
Unit unit_of(llvm::StringRef text) {
  Unit unit;
  unit.files.push_back({"a.cpp", text, {}, {}});
  for (unsigned at = 0; at < text.size(); ++at)
    if (text[at] != ' ' && text[at] != '\n')
      unit.tokens.push_back({text.substr(at, 1), 0, at, at + 1, 1, false, false, true});
  return unit;
}

TEST(Edits, WrapsNestByLengthAndThenByLayer) {
  Edits edits;
  edits.wrap({0, 0}, "[", "]");
  edits.wrap({0, 2}, "(", ")");
  edits.wrap({0, 2}, "{", "}", Edits::operand);
  EXPECT_EQ(edits.apply(unit_of("a + b;\n")).at("a.cpp"), "{([a] + b)};\n");
}

TEST(Edits, ErasingKeepsLineBreaks) {
  Edits edits;
  edits.erase({1, 3});
  EXPECT_EQ(edits.apply(unit_of("f(\nx\n);\n")).at("a.cpp"), "f\n\n;\n");
}

TEST(Edits, InsertedTextDoesNotJoinItsNeighbours) {
  Edits edits;
  edits.insert_before(1, "-");
  edits.insert_after(1, "y");
  EXPECT_EQ(edits.apply(unit_of("-x\n")).at("a.cpp"), "- -x y\n");
}

TEST(Edits, MacroIsExpandedOnlyIfItHoldsAnEdit) {
  Unit unit;
  unit.files.push_back({"a.cpp", "ONE TWO\n", {}, {}});
  unit.tokens = {{"1", 0, 0, 3, 1, true, false, true},
                 {"-", 0, 4, 7, 1, true, false, true},
                 {"x", 0, 4, 7, 1, true, false, false}};
  Edits edits;
  edits.wrap({2, 2}, "(", ")");
  EXPECT_EQ(edits.apply(unit).at("a.cpp"), "ONE -(x)\n");
}

} // namespace
} // namespace hpcweave::weaver
