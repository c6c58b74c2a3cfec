#include "support.hpp"

#include <hpcweave/usgrid/detail/ordering.hpp>
#include <hpcweave/usgrid/detail/resolution.hpp>

#include <set>

namespace hpcweave::usgrid::testing {
namespace {

using namespace detail;

/// The address in each slot of the buffer that `transfers` fill.
std::vector<Id> buffer_of(const Resolution& resolution, const std::vector<Transfer>& transfers,
                          std::span<const Id> cuts, Stretch home) {
  std::vector<Id> buffer(resolution.inside);
  std::iota(buffer.begin(), buffer.begin() + home.size(), home.begin);
  for (const Transfer& transfer : transfers)
    for (Index i = 0; i < transfer.size(); ++i)
      buffer.at(transfer.to.x + (transfer.places.empty() ? i : transfer.places[i])) =
          Id(cuts[transfer.source] +
             (transfer.picks.empty() ? transfer.from.lo.x + i : transfer.picks[i]));
  buffer.insert(buffer.end(), resolution.outside.begin(), resolution.outside.end());
  return buffer;
}

/// Checks that replaying reads just the addresses of `rows`, and counts the rows that are in runs.
Id replay(const Rows& rows, std::span<const Id> cuts, Stretch home) {
  std::vector<Transfer> transfers;
  const Resolution resolution = resolve({rows.size(), {nullptr, rows.arity()}, rows.entries()},
                                        cuts, home, Runs::find, transfers);
  const std::vector<Id> buffer = buffer_of(resolution, transfers, cuts, home);
  std::set<Id> wanted(rows.entries().begin(), rows.entries().end());
  for (Id address = home.begin; address < home.end; ++address) wanted.insert(address);
  EXPECT_EQ(buffer.size(), wanted.size());

  Id in_runs = 0;
  std::vector<Id> read;
  for (const Segment& segment : resolution.segments)
    for (Id i = 0; i < segment.end - segment.begin; ++i) {
      const Id first = segment.first_slot + (segment.is_run ? 0 : i * rows.arity());
      for (Id k = 0; k < rows.arity(); ++k)
        read.push_back(buffer.at(resolution.slots.at(first + k) + (segment.is_run ? i : 0)));
      in_runs += segment.is_run;
    }
  EXPECT_TRUE(std::ranges::equal(read, rows.entries()));
  return in_runs;
}

TEST(Resolution, ReplaysAnyAddresses) {
  const std::vector<Id> cuts = {0, 100, 100, 4500, 9000, 20000};
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    // Stretches of all lengths, which cross blocks and run in from outside.
    std::vector<Id> addresses;
    while (addresses.size() < 2000) {
      const Id first = Id(random() % (trial % 2 ? 19000 : 200)) - 30, length = Id(random() % 150);
      for (Id i = 0; i < length; ++i) addresses.push_back(first + i);
    }
    EXPECT_GT(replay(Rows(1, addresses), cuts, trial < 10 ? Stretch{} : Stretch{100, 4500}), 0);
  }
}

TEST(Resolution, FindsTheRunsOfAShuffledGrid) {
  constexpr Id side = 300, size = side * side, block = 2048;
  const Rows graph = lattice(2, side, shuffled(size));
  const Order order = graph_order(graph, block);
  const std::vector<Id> positions = inverse(order);
  std::vector<Id> cuts;
  for (Id cut = 0; cut < size; cut += block) cuts.push_back(cut);
  cuts.push_back(size);

  Id in_runs = 0;
  for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
    const Stretch home{cuts[i], cuts[i + 1]};
    Rows rows = graph.select(std::span(order).subspan(home.begin, home.size()));
    for (Id& entry : rows.entries()) entry = entry < 0 ? entry : positions[entry];
    in_runs += replay(rows, cuts, home);
  }
  EXPECT_GT(in_runs, 0.9 * size);
}

} // namespace
} // namespace hpcweave::usgrid::testing
