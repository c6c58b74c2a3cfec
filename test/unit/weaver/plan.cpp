#include "weaver/plan/order.hpp"
#include "weaver/plan/selection.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace hpcweave::weaver {
namespace {

TEST(Order, IsFoundExactlyWhenSomePermutationObeys) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Order> orders(random() % 6);
    std::vector<const Order*> pointers;
    for (Order& order : orders) {
      const size_t outer = random() % 4, inner = (outer + 1 + random() % 3) % 4;
      order.ranks = {{outer}, {inner}};
      pointers.push_back(&order);
    }
    const auto obeys = [&](const std::vector<size_t>& nesting) {
      return llvm::all_of(orders, [&](const Order& order) {
        return llvm::find(nesting, order.ranks[0][0]) < llvm::find(nesting, order.ranks[1][0]);
      });
    };
    std::vector<size_t> permutation{0, 1, 2, 3};
    bool is_possible = obeys(permutation);
    while (!is_possible && std::ranges::next_permutation(permutation).found)
      is_possible = obeys(permutation);

    const auto nesting = nest_aspects(4, pointers);
    ASSERT_EQ(nesting.has_value(), is_possible);
    EXPECT_TRUE(!nesting ||
                (obeys(*nesting) && std::ranges::is_permutation(*nesting, permutation)));
  }
}

Instance instance_with(const std::string& name, const std::string& arguments) {
  Instance instance;
  instance.columns = {{"Shared", {"int;", "int;", "int;"}},
                      {"T", {name + ";", name + arguments + ";", name + arguments + ";"}}};
  return instance;
}

TEST(Selection, TakesTheLeastThatTellsVariantsApart) {
  const std::vector instances{instance_with("Box", "<int>"), instance_with("Box", "<long>"),
                              instance_with("Bag", "<int>")};
  const Selection by_name =
      select_variants(instances, {0, 0, 1}, Means::names).value_or(Selection());
  EXPECT_EQ(by_name.detail, 0);
  EXPECT_EQ(by_name.types, std::vector<std::string>{"T"});
  EXPECT_EQ(select_variants(instances, {0, 1, 1}, Means::names).value_or(Selection()).detail, 1);
  EXPECT_FALSE(select_variants({instances[0], instances[0]}, {0, 1}, Means::names));
}

} // namespace
} // namespace hpcweave::weaver
