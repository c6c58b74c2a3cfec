#include "attempt.hpp"

#include <hpcweave/layer/counters.hpp>

#include <unordered_map>

namespace hpcweave::gpu {
namespace {

Pages& pages_of(const SweepForm& form) {
  static auto* const pages = new std::unordered_map<const Code*, Pages>;
  return (*pages)[form.covered];
}

/// Where each owned block has its part.
std::vector<Pointer> placed(const dsl::BlockTable& wanted, const Env& env) {
  if (!wanted.addresses.empty()) return {wanted.addresses.begin(), wanted.addresses.end()};
  if (!wanted.store && !wanted.make) return std::vector<Pointer>(env.owned().size());
  std::vector<Pointer> pointers;
  if (wanted.store) {
    const DeviceStore& values = DeviceStore::of(*wanted.store);
    for (std::size_t block = 0; block < env.owned().size(); ++block)
      pointers.push_back(
          address_of(wanted.store->window_in(as_origin(values.current(block))).origin));
    return pointers;
  }
  const auto make = [&] {
    std::vector<Bytes> parts;
    for (const Block* block : env.owned()) parts.push_back(wanted.make(*block));
    return parts;
  };
  for (const Section& part : table(Key("blocks", wanted.edition, env.epoch()), make))
    pointers.push_back(part.address);
  return pointers;
}

} // namespace

Attempt::Attempt(const dsl::Launcher& launcher, const dsl::AnyKernel& kernel, const SweepForm& form)
    : launcher_(launcher), kernel_(kernel), form_(form), env_(*kernel.declared.range.env),
      pages_(pages_of(form)) {}

BlockRange Attempt::take(const BlockRange& blocks) {
  const bool is_first = !std::exchange(has_started_, true);
  try {
    if (is_first) describe();
  } catch (Obstacle& obstacle) {
    obstacle_ = std::move(obstacle);
  } catch (...) {
    obstacle_ = {"it throws"}; // It will again, in its turn.
  }
  if (obstacle_) return blocks;
  if (env_.step().failed()) return {};

  try {
    const Part part = part_of(blocks.blocks());
    if (is_first) {
      place();
      if (blocks.size() < boxes_.size()) device::fork();
      launch(part);
    } else {
      const device::Aside aside;
      launch(part);
    }
    for (const Feed& feed : feeds_) feed.note_writes(part, /*is_aside=*/!is_first);
    blocks_taken_ += blocks.size();
    if (blocks_taken_ < boxes_.size() || conclude()) return {};
  } catch (...) {
    blocks.fail();
    return {};
  }
  obstacle_ = {"it has thrown, or read beyond what the device holds"};
  for (Feed& feed : feeds_) feed.discard();
  return {env_, env_.owned(), blocks.task()};
}

void Attempt::describe() {
  const dsl::Declaration& declared = kernel_.declared;
  if (!device::computes_as_host())
    throw Obstacle{"the program has changed the floating-point mode"};
  if (pages_.are_too_many()) throw Obstacle{"it reads over 256 MiB of what it has captured"};
  if (declared.accesses.size() > form_.port_count) throw Obstacle{"it has too many accesses"};
  needs_ = form_.needs(kernel_.sweep);
  if (needs_.obstacle) throw Obstacle{needs_.obstacle};

  for (const Block* block : env_.owned()) boxes_.push_back(launcher_.piece_of(*block));
  feeds_.reserve(declared.accesses.size());
  for (std::size_t port = 0; port < declared.accesses.size(); ++port) {
    const auto first = std::ranges::find(declared.accesses, declared.accesses[port]);
    const bool is_shared = first->pattern && &*first != &declared.accesses[port];
    feed_numbers_.push_back(is_shared ? feed_numbers_[first - declared.accesses.begin()]
                                      : feeds_.size());
    if (!is_shared) feeds_.emplace_back(launcher_, declared, port, boxes_);
  }

  code_ = std::ranges::any_of(feeds_, &Feed::needs_checks) ? form_.checked : form_.covered;
  if (!code_ || !code_->ptx) throw Obstacle{"only the host can check how far it reads"};
  reads_pages_ = code_->reads_pages;
  for (const Feed& feed : feeds_)
    for (const Call& side : feed.sides()) {
      sides_may_give_up_ |= side.code && side.code->may_give_up;
      reads_pages_ |= side.code && side.code->reads_pages;
    }
}

void Attempt::place() {
  next_attempt();
  for (Feed& feed : feeds_) feed.bring();
  for (Feed& feed : feeds_) feed.place();
  may_give_up_ = code_->may_give_up;
  if (may_give_up_ && code_->is_steady) find_clearance();
  may_give_up_ |= sides_may_give_up_;
  waits_ = may_give_up_ || std::ranges::any_of(needs_.reductions, std::identity());
  open_for_writing();
  records_ = piece_records();
}

// A sweep that is cleared need not check its reads either.
void Attempt::find_clearance() {
  Key key("cleared", code_, boxes_, inputs_of(call()));
  for (std::size_t port = 0; port < feed_numbers_.size(); ++port) key.add(feed_of(port).shape());
  for (const dsl::BlockTable& table : needs_.tables)
    key.add(table.store ? DeviceStore::of(*table.store).edition() : table.edition);
  if (!remembers(key)) {
    clearance_ = std::move(key);
    return;
  }
  may_give_up_ = false;
  if (!form_.covered->reads_pages) code_ = form_.covered;
}

void Attempt::open_for_writing() {
  if (reads_pages_) pages_.refresh();
  for (Feed& feed : feeds_) feed.open_for_writing(may_give_up_, form_.is_piecewise);
}

Pointer Attempt::piece_records() const {
  std::vector<std::vector<Pointer>> tables;
  tables.reserve(needs_.tables.size());
  for (const dsl::BlockTable& table : needs_.tables) tables.push_back(placed(table, env_));
  Bytes records;
  ByteWriter writer(records);
  for (std::size_t block = 0; block < boxes_.size(); ++block) {
    writer.value(PieceRecord{boxes_[block], env_.owned()[block]});
    for (std::size_t port = 0; port < form_.port_count; ++port)
      writer.value(port < feed_numbers_.size() ? feed_of(port).record(block) : PortRecord{});
    for (const std::vector<Pointer>& table : tables) writer.value(table[block]);
  }
  return table_of(records);
}

Cutting Attempt::choose_cutting() const {
  const std::vector<dsl::Access>& accesses = kernel_.declared.accesses;
  const auto ordering = std::ranges::find_if(accesses, &dsl::Access::looks_behind);
  if (ordering != accesses.end() && !form_.is_piecewise) return Cutting(ordering->behind);
  return {kind_of_strips(), needs_.segments, boxes_};
}

Cutting::Kind Attempt::kind_of_strips() const {
  const auto has = [&](TermType::Kind kind) {
    return std::ranges::count(form_.terms, kind, &TermType::kind) > 0;
  };
  return form_.is_piecewise             ? Cutting::Kind::whole
         : has(TermType::Kind::lane)    ? Cutting::Kind::lanes
         : needs_.has_seams             ? Cutting::Kind::seams
         : has(TermType::Kind::segment) ? Cutting::Kind::segments
                                        : Cutting::Kind::any;
}

Part Attempt::part_of(std::span<Block* const> blocks) const {
  Part part;
  for (const Block* block : blocks)
    if (!boxes_[env_.index_of(*block)].empty()) part.push_back(env_.index_of(*block));
  return part;
}

void Attempt::launch(const Part& part) {
  if (part.empty()) return;
  const Cutting cutting = choose_cutting();
  const std::vector<Seam> seams = cutting.seams(part, boxes_);
  const Section strips = table(Key("strips", cutting, part, boxes_), [&] {
    std::vector<Strip> all;
    for (const std::size_t block : part)
      cutting.cut(block, boxes_[block], std::ranges::equal_range(seams, block, {}, &Seam::piece),
                  all);
    return std::vector<Bytes>{bytes_of(all)};
  })[0];
  // Each block of threads leaves results, so there are then just enough to fill the device.
  constexpr int threads_per_multiprocessor = 2048;
  Index thread_blocks = blocks_for(strips.count<Strip>());
  if (!needs_.reductions.empty())
    thread_blocks = std::min<Index>(thread_blocks, device::multiprocessors() *
                                                       threads_per_multiprocessor / block_size);

  Results& results = results_.emplace_back(Results::Launch{
      results_.size(), *code_, form_.terms, needs_, thread_blocks, boxes_.size(), seams});
  if (waits_) results.clear();
  for (Feed& feed : feeds_) feed.fill(part, {results.status(), pages_});
  // A kernel sees only true values.
  if (sides_may_give_up_ && results.fetch().gave_up) return;

  SweepJob<most_ports> job{.strips = strips.address,
                           .pieces = records_,
                           .strip_count = strips.count<Strip>(),
                           .step = cutting.step,
                           .has_edges = std::ranges::any_of(feeds_, &Feed::has_edges),
                           .host_step = &env_.step(),
                           .results = results.of_terms(),
                           .ports = {}};
  for (std::size_t port = 0; port < feed_numbers_.size(); ++port)
    job.ports[port] = feed_of(port).shape();
  start(call(), &job, thread_blocks, {results.status(), pages_, results.log_size()});
}

bool Attempt::conclude() {
  if (steps_are_timed) wait();
  if (!waits_) return true;
  constexpr int most_rounds = 64;
  for (int round = 0; round < most_rounds; ++round) {
    bool gave_up = false, has_new_pages = false;
    for (Results& results : results_) {
      const Status status = results.fetch();
      gave_up |= status.gave_up != 0;
      has_new_pages |= status.gave_up && pages_.add_missing(status, round);
    }
    if (!gave_up) return contribute();
    if (!has_new_pages) break;
    results_.clear();
    open_for_writing();
    launch(part_of(env_.owned()));
  }
  return false;
}

bool Attempt::contribute() {
  for (const Results& results : results_)
    if (!results.logs_only(kernel_.declared.reductions)) return false;
  for (const Results& results : results_) results.contribute();
  if (clearance_) remember(*clearance_);
  return true;
}

} // namespace hpcweave::gpu
