// The communication of a step: its exchange, the agreement on its outcome, and load balancing.
#include "balancer.hpp"
#include "channel.hpp"
#include "exchange.hpp"
#include "lending.hpp"
#include "summary.hpp"

#include <hpcweave/aspects/mpi.hpp>
#include <hpcweave/detail/exceptions.hpp>
#include <hpcweave/dsl/interim.hpp>

#include <cfenv>
#include <optional>
#include <utility>

namespace hpcweave::mpi {
namespace {

/// The Env whose messages are travelling.
Env* in_flight = nullptr;

bool alone() { return task().count == 1; }

void merge_partial(Reduction& reduction) {
  const std::span<std::byte> partial = reduction.partial();
  Bytes merged(partial.begin(), partial.end());
  channel().reduce(merged,
                   [&](auto into, auto from) { reduction.merge(into.data(), from.data()); });
  std::ranges::copy(merged, partial.begin());
}

/// What follows the merging of its first partial.
void complete(Reduction& reduction) {
  while (reduction.next_round()) merge_partial(reduction);
  if (Bytes* items = reduction.items()) *items = channel().join(*items);
}

/// For a failure that nothing is there to catch.
[[noreturn]] void end_job(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (...) {
    Job::instance().fail_with_exception();
  }
}

/// Every rank gets a copy, the one that threw too, so that all go on alike.
void share_failure(Step& step) {
  detail::FirstFailure& failure = step.outcome().failure();
  Bytes packed;
  if (failure.task() == task().id) {
    if (!step.is_guarded()) end_job(failure.exception());
    packed = detail::pack_exception(failure.exception());
  }
  channel().announce(packed, failure.task());
  failure.adopt(detail::unpack_exception(packed));
}

void share_outcome(Step& step) {
  static Bytes summary;
  summarise(step, summary);
  std::optional<Lending> lending;
  if (step.imports().fills_any_pages()) lending.emplace();
  channel().reduce(summary, [&](auto into, auto from) { merge_summaries(step, into, from); });
  adopt_summary(step, summary);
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

void review_load(Env& env) {
  Env& leader = env.leader();
  const std::optional<Balancer::Measured> window = leader.load().take_window();
  if (!window) return;
  std::vector<Env*> related;
  std::ranges::copy_if(Env::all(), std::back_inserter(related),
                       [&](Env* each) { return &each->leader() == &leader; });
  if (std::ranges::any_of(related, [](Env* each) { return each->step().is_open(); })) return;

  const detail::OwnArithmetic own;
  const auto firsts = leader.attached<Balancer>().review(leader, *window, [](Reduction& reduction) {
    merge(reduction);
    reduction.finish();
  });
  if (!firsts) return;
  for (Env* each : related) move_blocks(*each, each->firsts_under(*firsts));
}

} // namespace

void start_exchange(Env& env) {
  if (alone()) return;
  finish_exchange();
  channel().begin_kernel(env.step().site());
  env.step().fetch_pages_with(fetch_page);
  auto& exchange = env.attached<Exchange>();
  exchange.pack(env.step().imports());
  channel().start(exchange.outgoing(), exchange.incoming());
  in_flight = &env;
  Job::instance().in_kernel = true;
}

void finish_exchange() {
  const std::lock_guard lock(channel().mutex());
  if (in_flight == nullptr) return;
  channel().finish();
  Env& env = *std::exchange(in_flight, nullptr);
  env.attached<Exchange>().unpack(env.step().imports());
}

Overlap::Overlap(const BlockRange& blocks) : interior_(blocks) {
  Env& env = blocks.env();
  const auto ready = [&](const Block* block) {
    return std::ranges::none_of(env.step().imports().all(), [&](const detail::Import& import) {
      return import.is_awaited_by(env.index_of(*block));
    });
  };
  if (alone() || std::ranges::all_of(blocks.blocks(), ready)) return;

  sorted_.reserve(blocks.size());
  std::ranges::copy_if(blocks.blocks(), std::back_inserter(sorted_), ready);
  const std::size_t count = sorted_.size();
  std::ranges::remove_copy_if(blocks.blocks(), std::back_inserter(sorted_), ready);
  interior_ = {env, std::span(sorted_).first(count), blocks.task()};
  rim_ = {env, std::span(sorted_).subspan(count), blocks.task()};
}

void agree(Env& env) {
  if (alone()) return;
  finish_exchange();
  Job::instance().in_kernel = false;

  Step& step = env.step();
  if (step.needs_agreement())
    share_outcome(step);
  else if (step.failed())
    end_job(step.outcome().failure().exception());
  if (!step.missed()) {
    if (step.failed()) return share_failure(step);
    for (Reduction* reduction : step.reductions()) complete(*reduction);
  }
  for (detail::Routes* routes : step.changed_routes())
    routes->serve(unpack_requests(channel().deliver(pack_requests(routes->requests()))));
}

void merge(Reduction& reduction) {
  if (alone()) return;
  channel().begin("a reduction");
  merge_partial(reduction);
  complete(reduction);
}

void merge_floating_point_flags() {
  if (!Job::in_step_with_others()) return;
  Bytes flags;
  ByteWriter(flags).value(detail::raised_flags());
  {
    const detail::OwnArithmetic own;
    channel().begin("a test of the floating-point flags");
    channel().reduce(flags, [](auto into, auto from) {
      std::ranges::transform(into, from, into.begin(), std::bit_or());
    });
  }
  fesetexcept(ByteReader(flags).value<int>());
}

void balance(Env& env) {
  static bool is_put_off = false;
  if (alone()) return;
  if (dsl::Interim::is_on())
    is_put_off = true;
  else if (std::exchange(is_put_off, false))
    for (Env* each : Env::all()) review_load(*each);
  else
    review_load(env);
}

} // namespace hpcweave::mpi
