// The communication of a step: its exchange, the agreement on its outcome, and load balancing.
#include "channel.hpp"

#include <hpcweave/aspects/mpi.hpp>

#include <utility>

namespace hpcweave::mpi {
namespace {

/// The exchange whose messages are travelling.
detail::Exchange* in_flight = nullptr;

bool alone() { return task().count == 1; }

void join_items(Reduction& reduction) {
  if (Bytes* items = reduction.items()) *items = channel().join(*items);
}

void move_blocks(Env& env, const std::vector<BlockId>& firsts) {
  std::vector<std::vector<Message>> arrived;
  for (const Store* store : env.stores()) {
    std::vector<Message> leaving;
    for (const Block* block : env.owned()) {
      const int owner = int(std::ranges::upper_bound(firsts, block->id) - firsts.begin()) - 1;
      if (owner == env.task().id) continue;
      if (leaving.empty() || leaving.back().task != owner) leaving.push_back({owner, {}});
      ByteWriter writer(leaving.back().bytes);
      writer.value(block->id);
      writer.list(store->save(*block));
    }
    arrived.push_back(channel().deliver(std::move(leaving)));
  }

  env.reassign(firsts);
  for (std::size_t store = 0; store < arrived.size(); ++store)
    for (const Message& message : std::exchange(arrived[store], {}))
      for (ByteReader reader(message.bytes); !reader.done();) {
        const Block& block = env.block(reader.value<BlockId>());
        env.stores()[store]->load(block, reader.raw(reader.value<std::size_t>()));
      }
}

} // namespace

void start_exchange(Env& env) {
  if (alone()) return;
  finish_exchange();
  channel().begin_kernel(env.step().site());
  in_flight = &env.step().exchange();
  in_flight->pack();
  channel().start(in_flight->outgoing(), in_flight->incoming());
  Job::instance().in_kernel = true;
}

void finish_exchange() {
  const std::lock_guard lock(channel().mutex());
  if (in_flight == nullptr) return;
  channel().finish();
  std::exchange(in_flight, nullptr)->unpack();
}

Overlap::Overlap(const BlockRange& blocks) : interior_(blocks) {
  Env& env = blocks.env();
  const auto ready = [&](const Block* block) { return !env.step().exchange().waits(env, *block); };
  if (alone() || std::ranges::all_of(blocks.blocks(), ready)) return;

  sorted_.reserve(blocks.size());
  std::ranges::copy_if(blocks.blocks(), std::back_inserter(sorted_), ready);
  const std::size_t count = sorted_.size();
  std::ranges::remove_copy_if(blocks.blocks(), std::back_inserter(sorted_), ready);
  interior_ = {env, std::span(sorted_).first(count), blocks.task()};
  rim_ = {env, std::span(sorted_).subspan(count), blocks.task()};
}

void kernel_threw(Env& env) {
  if (alone()) throw;
  if (!env.step().missed()) Job::instance().fail_with_exception();
}

void agree(Env& env) {
  if (alone()) return;
  finish_exchange();
  Job::instance().in_kernel = false;

  Step& step = env.step();
  if (step.needs_agreement()) {
    static Bytes summary;
    summary.clear();
    step.summarise(summary);
    channel().reduce(summary, [&](auto into, auto from) { step.merge(into, from); });
    step.adopt(summary);
    if (!step.missed())
      for (Reduction* reduction : step.reductions()) join_items(*reduction);
  }
  for (detail::Routes* routes : step.changed_routes())
    routes->serve(channel().deliver(routes->requests()));
}

void merge(Reduction& reduction) {
  if (alone()) return;
  channel().begin("a reduction");
  const std::span<std::byte> partial = reduction.partial();
  Bytes merged(partial.begin(), partial.end());
  channel().reduce(merged,
                   [&](auto into, auto from) { reduction.merge(into.data(), from.data()); });
  std::ranges::copy(merged, partial.begin());
  join_items(reduction);
}

void balance(Env& env) {
  if (alone() || !env.load().review_due()) return;
  const auto firsts = env.load().review(env, [](Reduction& reduction) {
    merge(reduction);
    reduction.finish();
  });
  if (firsts) move_blocks(env, *firsts);
}

} // namespace hpcweave::mpi
