// Plans are pure, so one process plays every task and carries their messages by hand.
#include "exchange.hpp"
#include "summary.hpp"

#include <hpcweave/plan.hpp>
#include <hpcweave/region.hpp>
#include <hpcweave/store.hpp>

#include <gtest/gtest.h>

#include <deque>

namespace hpcweave::mpi {
namespace {

constexpr Index side = 8, cells = 16 * side;

Index value_at(Address a) { return 1000 * a.y + a.x; }

struct Rank {
  explicit Rank(Task task) : env(regular_cuts({cells, cells, 1}, {side, side, 1}), task) {
    for (const Block* block : env.owned())
      for_each_address(block->box, [&](Address a) {
        *store.current(*block).as<Index>(a - block->box.lo) = value_at(a);
      });
  }

  Env env;
  Exchange exchange;
  Store store{env, "u", sizeof(Index), Layout::dense, 16};
};

class ManyRanks : public testing::Test {
protected:
  static constexpr int count = 64;

  ManyRanks() {
    for (int id = 0; id < count; ++id) ranks.emplace_back(Task{id, count});
  }

  /// Starts an attempt on every rank and delivers its messages. Returns the most that one sent.
  std::pair<std::size_t, std::size_t> exchange() {
    std::size_t most_messages = 0, most_bytes = 0;
    for (Rank& rank : ranks) {
      rank.env.get_blocks();
      rank.exchange.pack(rank.env.step().imports());
    }
    for (int id = 0; id < count; ++id) {
      std::size_t bytes = 0;
      const std::span<const Message> outgoing = ranks[id].exchange.outgoing();
      for (const Message& message : outgoing) {
        const auto incoming = ranks[message.task].exchange.incoming();
        Bytes& slot = std::ranges::find(incoming, id, &Message::task)->bytes;
        EXPECT_EQ(slot.size(), message.bytes.size());
        slot = message.bytes;
        bytes += slot.size();
      }
      most_messages = std::max(most_messages, outgoing.size());
      most_bytes = std::max(most_bytes, bytes);
    }
    for (Rank& rank : ranks) rank.exchange.unpack(rank.env.step().imports());
    return {most_messages, most_bytes};
  }

  void deliver_requests(const std::vector<detail::Routes*>& routes) {
    std::vector<std::vector<Message>> asked(count);
    for (int id = 0; id < count; ++id)
      for (Message& request : pack_requests(routes[id]->requests()))
        asked[request.task].push_back({id, std::move(request.bytes)});
    for (int id = 0; id < count; ++id) routes[id]->serve(unpack_requests(asked[id]));
  }

  std::deque<Rank> ranks;
};

TEST_F(ManyRanks, AMissedCellIsFetchedAloneAndNeverMissesAgain) {
  const auto partner = [](const Block& block) {
    return Address{(block.box.lo.x + 5 * side + 3) % cells, (block.box.lo.y + 2) % cells, 0};
  };
  for (Rank& rank : ranks) rank.env.begin().reads(rank.store);
  for (int attempt = 0; attempt < 3; ++attempt) {
    const std::size_t bytes = exchange().second;
    EXPECT_EQ(bytes, attempt == 0 ? 0 : 4 * sizeof(Index));
    std::vector<detail::Routes*> changed;
    for (Rank& rank : ranks) {
      for (const Block* block : rank.env.owned()) {
        Index value = -1;
        rank.store.read(rank.env.step(), *block, partner(*block), &value);
        ASSERT_EQ(value, attempt == 0 ? -1 : value_at(partner(*block)));
        const Block& source = *rank.env.find(partner(*block));
        EXPECT_EQ(rank.store.page_state(source, 1).valid, attempt > 0);
        EXPECT_FALSE(rank.store.page_state(source, 0).valid);
      }
      if (attempt == 0) changed.push_back(rank.env.step().changed_routes().at(0));
    }
    if (attempt == 0) deliver_requests(changed);
    for (Rank& rank : ranks) {
      ASSERT_EQ(rank.env.refresh(), attempt > 0);
      if (attempt > 0) rank.env.begin().reads(rank.store);
    }
  }
}

TEST_F(ManyRanks, RoutesBringEachBlockItsRingInOneMessagePerPeer) {
  std::deque<detail::Routes> routes(count);
  std::vector<detail::Routes*> all;
  const auto ring_of = [](const Block& block) {
    return Box{block.box.lo - Address{1, 1, 0}, block.box.hi + Address{1, 1, 0}};
  };
  for (int id = 0; id < count; ++id) {
    Rank& rank = ranks[id];
    routes[id].reset(rank.env, rank.env.owned().size());
    for (std::size_t list = 0; list < rank.env.owned().size(); ++list) {
      const Box ring = ring_of(*rank.env.owned()[list]);
      std::vector<Transfer> transfers;
      Patches patches;
      resolve(rank.store, ring, ring.lo, transfers, patches);
      routes[id].set(list, transfers);
    }
    all.push_back(&routes[id]);
    rank.env.begin().imports().add({&routes[id], &rank.store});
  }
  deliver_requests(all);

  const auto [messages, bytes] = exchange();
  EXPECT_EQ(messages, 8);
  EXPECT_EQ(bytes, 4 * (2 * side + 3) * sizeof(Index));
  for (int id = 0; id < count; ++id)
    for (std::size_t list = 0; list < ranks[id].env.owned().size(); ++list) {
      Rank& rank = ranks[id];
      const Box ring = ring_of(*rank.env.owned()[list]);
      std::vector<Index> values(ring.volume());
      routes[id].gather(list, rank.store, rank.env.step().imports().arrived(routes[id], rank.store),
                        Window::dense(values.data(), sizeof(Index), ring.shape()));
      for_each_address(ring & rank.env.box(),
                       [&](Address a) { ASSERT_EQ(values[ring.offset_of(a)], value_at(a)); });
    }
}

TEST_F(ManyRanks, MergedSummariesHoldEveryNoteTheSumAndTheFirstFailure) {
  std::deque<Sum<Index>> sums(count);
  Bytes all, one;
  for (int id = 0; id < count; ++id) {
    Step& step = ranks[id].env.begin();
    step.add_notes(1);
    step.reduces(sums[id]);
    ranks[id].env.get_blocks();
    step.note(0, std::uint64_t{1} << id);
    sums[id].contribute(std::uint64_t(id));
    if (id % 20 == 17) step.fail(ranks[id].env.owned().front()->id, nullptr);
    summarise(step, id == 0 ? all : one);
    if (id > 0) merge_summaries(step, all, one);
  }
  Step& step = ranks[5].env.step();
  adopt_summary(step, all);
  sums[5].finish();
  EXPECT_EQ(step.noted(0), ~std::uint64_t{0});
  EXPECT_EQ(sums[5].value(), count * (count - 1) / 2);
  EXPECT_EQ(step.outcome().failure().task(), 17);
  EXPECT_FALSE(step.missed());
}

} // namespace
} // namespace hpcweave::mpi
