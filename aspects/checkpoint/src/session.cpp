#include "session.hpp"

#include "save.hpp"
#include "stores.hpp"

#include <unistd.h>

#include <bit>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <utility>

namespace hpcweave::checkpoint {
namespace {

namespace fs = std::filesystem;

/// Enough to get past a program's set-up and into its loop, and little to compute again.
constexpr std::uint64_t opening_steps = 32;
constexpr double opening_seconds = 10;
constexpr double seconds_between_meetings = 0.05;

/// Good to a few milliseconds, and several times quicker to read than a precise clock.
double coarse_seconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
}

std::chrono::nanoseconds steady_time() {
  return std::chrono::steady_clock::now().time_since_epoch();
}

/// Between the steps of a DSL that interleaves several, the Stores are no state to go back to.
bool is_any_step_running() {
  return std::ranges::any_of(Env::all(), [](Env* env) { return env->step().is_running(); });
}

} // namespace

void Session::Vote::add(const Vote& other) {
  *this = {std::max(signal, other.signal), std::max(since_start, other.since_start),
           std::max(since_save, other.since_save),
           std::max(seconds_per_step, other.seconds_per_step)};
}

Session::Session(std::string path, double interval, std::string arguments, const Collectives& tasks)
    : path_(std::move(path)), interval_(interval), arguments_(std::move(arguments)), tasks_(tasks),
      log_(fs::path(path_).parent_path()), pacer_(std::min(interval, seconds_between_meetings)),
      started_(coarse_seconds()), last_save_(started_), last_step_(started_) {
  if (access(path_.c_str(), F_OK) == 0) replay_.emplace(path_, arguments_);
  if (replay_) opening_ = replay_->header().opening;

  const std::uint64_t step = replay_ ? replay_->header().step : 0;
  Sum<std::uint64_t> dissent;
  Max<std::uint64_t> latest;
  latest.contribute(hpcweave::detail::Extreme<std::uint64_t, 1>{step, {}});
  tasks_.combine(latest);
  dissent.contribute(std::uint64_t{step != latest.value()});
  tasks_.combine(dissent);
  if (dissent.value() > 0)
    throw Error("not all ranks see the same '", path_, "'; put it in a folder that they share");

  tasks_.once([&] {
    is_lead_ = true;
    if (replay_)
      std::fprintf(stderr, "hpcweave: resuming from step %" PRIu64 " of '%s'\n", step,
                   path_.c_str());
    else if (access(fs::path(path_).replace_filename(".").c_str(), W_OK) != 0)
      hpcweave::detail::cannot_write(path_);
  });
}

// A layer that defers kernels lets the program read a clock before they have run.
Tag Session::tag(Entry entry, std::uint64_t key) const {
  return make_tag(entry, entry == Entry::input ? 0 : step_, key);
}

// The opening computes for real, and so sees real values: another problem's could crash it.
std::optional<ByteView> Session::recall(Entry entry, std::uint64_t key) {
  const bool is_computed = entry == Entry::reduction || entry == Entry::cell;
  if (is_computed ? !skips_kernels() : !is_replaying()) return std::nullopt;
  const ByteView value = replay_->take(tag(entry, key), step_);
  if (is_lead_) log_.append(tag(entry, key), value);
  return value;
}

void Session::record(Entry entry, std::uint64_t key, ByteView value) {
  if (replay_) replay_->take(tag(entry, key), step_);
  if (is_lead_) log_.append(tag(entry, key), value);
}

void Session::rule_out_saves(std::string cause) {
  if (obstacle_.empty()) obstacle_ = std::move(cause);
}

void Session::settle(Reduction& reduction, std::uint64_t number) {
  const std::uint64_t key = reduction.partial().size() << 8 | number;
  if (const auto result = recall(Entry::reduction, key))
    reduction.load(*result);
  else
    record(Entry::reduction, key, reduction.save());
}

void Session::end_step(Env& env) {
  const Step& step = env.step();
  if (step.is_warm_up()) return;
  for (std::size_t i = 0; i < step.reductions().size(); ++i) settle(*step.reductions()[i], i);
  step_ += step.count();

  if (replay_)
    advance_replay();
  else if (opening_.steps == 0 && step_ >= opening_steps && !is_any_step_running())
    end_opening();

  const std::optional<Vote> vote = meet(env);
  if (!vote) return;
  if (vote->signal != 0 && replay_) stop(vote->signal, env.task());
  const bool is_opening_over = opening_.steps == 0 && vote->since_start >= opening_seconds;
  const bool is_due = vote->signal != 0 || vote->since_save >= interval_;
  if (replay_ || !(is_due || is_opening_over) || (obstacle_.empty() && is_any_step_running()))
    return;

  if (opening_.steps == 0) end_opening();
  if (vote->signal != 0) stop(vote->signal, env.task());
  if (!is_due) return;
  try {
    save(env.task());
  } catch (const Error& error) {
    // The run itself is worth more than a copy of it.
    if (is_lead_)
      std::fprintf(stderr, "hpcweave: warning: step %" PRIu64 " was not saved: %s\n", step_,
                   error.what());
  }
  last_save_ = last_step_ = coarse_seconds();
}

void Session::advance_replay() {
  const Header& header = replay_->header();
  if (step_ == opening_.steps) replay_->check_opening(tasks_);
  if (step_ < header.step) return;
  if (step_ > header.step) went_another_way();
  replay_->restore();

  Sum<std::int64_t> shift;
  if (is_lead_) shift.contribute(header.clock - steady_time().count());
  tasks_.combine(shift);
  clock_shift_ = std::chrono::nanoseconds(shift.value());
  replay_.reset();
  pacer_.forget();
  last_save_ = last_step_ = coarse_seconds();
}

std::optional<Session::Vote> Session::meet(Env& env) {
  const double now = coarse_seconds(), seconds = now - std::exchange(last_step_, now);
  Vote vote{stop_signal.load(std::memory_order_relaxed), now - started_, now - last_save_};
  if (env.task().count == 1) return vote;

  const Step& step = env.step();
  const std::uint64_t kernel =
      std::uint64_t(step.site().line()) << 8 | std::bit_width(std::uint64_t(step.cells()));
  if (!pacer_.meet_after(kernel, seconds)) return std::nullopt;
  vote.seconds_per_step = pacer_.seconds_per_step();
  BasicReduction<Vote> votes;
  votes.contribute(vote);
  tasks_.combine(votes);
  pacer_.met(votes.result().seconds_per_step);
  return votes.result();
}

void Session::end_opening() { opening_ = {step_, checksum_of_stores(tasks_)}; }

std::uint64_t Session::save(Task task) {
  if (!obstacle_.empty()) throw Error("a replay could not get here, since ", obstacle_);
  const auto clock = std::uint64_t((steady_time() + clock_shift_).count());
  return checkpoint::save(path_, {arguments_, opening_, step_, clock, {}, {}}, log_, task, tasks_);
}

void Session::stop(int signal, Task task) {
  const char* name = signal == SIGTERM ? "SIGTERM" : "SIGUSR1";
  if (replay_) {
    if (is_lead_)
      std::fprintf(stderr, "hpcweave: stopped by %s; '%s' still holds step %" PRIu64 "\n", name,
                   path_.c_str(), replay_->header().step);
    std::exit(stopped_status);
  }
  try {
    const auto start = steady_time();
    const std::uint64_t bytes = save(task);
    const std::chrono::duration<double> time = steady_time() - start;
    if (is_lead_)
      std::fprintf(stderr,
                   "hpcweave: stopped by %s, and saved step %" PRIu64 " in '%s' (%" PRIu64
                   " bytes, %.3f s); the same command resumes\n",
                   name, step_, path_.c_str(), bytes, time.count());
  } catch (const Error& error) {
    stop_with(Error("stopped by ", name, ", but step ", step_, " was not saved: ", error.what()));
  }
  std::exit(stopped_status);
}

} // namespace hpcweave::checkpoint
