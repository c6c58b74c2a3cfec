#include "weaver/language/aspect_file.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <fnmatch.h>
#include <random>

namespace hpcweave::weaver {
namespace {

AspectFile parse(const std::string& text) {
  Diagnostics diagnostics(llvm::errs());
  return parse_aspect_file("a.ah", text, diagnostics).value_or(AspectFile());
}

BodyFacts facts_of(const std::string& around) {
  const std::string text = "aspect A { advice everywhere() : around() { " + around + " } };";
  return parse(text).declarations.advice.at(0).body;
}

TEST(Language, GlobsAgreeWithTheShell) {
  std::mt19937 random(1);
  const auto word = [&](llvm::StringRef letters) {
    std::string text(random() % 6, ' ');
    for (char& letter : text) letter = letters[random() % letters.size()];
    return text;
  };
  for (int trial = 0; trial < 500; ++trial) {
    const std::string glob = word("ab%"), name = word("ab");
    std::string starred = glob;
    std::ranges::replace(starred, '%', '*');
    EXPECT_EQ(fits_glob(glob, name), fnmatch(starred.c_str(), name.c_str(), 0) == 0)
        << glob << " " << name;
  }
}

TEST(Language, NotBindsTighterThanAndThanOr) {
  const AspectFile file =
      parse(R"x(aspect A { advice call("% f()") || !within("B") && that("C") : before() {} };)x");
  EXPECT_EQ(file.declarations.advice.at(0).pointcut.spelling(),
            R"x((call("% f()") || (!within("B") && that("C"))))x");
}

TEST(Language, TranslationKeepsEveryLineInPlace) {
  const std::string text =
      "aspect A {\n  advice\n    everywhere() :\n  before() {\n    work();\n}};";
  const std::string translation = parse(text).translation;
  EXPECT_EQ(llvm::StringRef(translation).split("work()").first.count('\n'), 4U);
}

TEST(Language, BodyFactsFollowTheUseOfTheJoinPoint) {
  EXPECT_FALSE(facts_of("tjp->proceed();").needs_arguments_kept);
  EXPECT_TRUE(facts_of("while (again()) tjp->proceed();").needs_arguments_kept);
  EXPECT_TRUE(facts_of("tjp->proceed(); use(tjp->arg<0>());").needs_arguments_kept);
  EXPECT_FALSE(facts_of("tjp->proceed(); use(tjp->result());").has_early_result);
  EXPECT_TRUE(facts_of("use(tjp->result()); tjp->proceed();").has_early_result);
  EXPECT_TRUE(facts_of("use(tjp); tjp->proceed();").hands_on);
}

TEST(Language, MistakeIsReportedAtItsLine) {
  std::string messages;
  llvm::raw_string_ostream out(messages);
  Diagnostics diagnostics(out);
  EXPECT_FALSE(parse_aspect_file(
      "a.ah", "aspect A {\nadvice everywhere() : before() {\ntjp->proceed(); } };", diagnostics));
  EXPECT_EQ(messages, "a.ah:3:6: error: only around advice can proceed\n");
}

} // namespace
} // namespace hpcweave::weaver
