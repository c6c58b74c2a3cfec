#include "session.hpp"

#include "refusal.hpp"
#include "save.hpp"
#include "stores.hpp"

#include <hpcweave/detail/exceptions.hpp>
#include <hpcweave/detail/own_files.hpp>
#include <hpcweave/dsl/interim.hpp>
#include <hpcweave/dsl/resumed.hpp>
#include <hpcweave/maths/functions.hpp>

#include <unistd.h>

#include <bit>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <thread>
#include <utility>

namespace hpcweave::checkpoint {
namespace {

namespace fs = std::filesystem;

/// Enough to get past a program's set-up and into its loop, and little to compute again.
constexpr std::uint64_t opening_steps = 32;
constexpr Duration longest_opening = std::chrono::seconds(10);
constexpr Duration between_meetings = std::chrono::milliseconds(50);
/// Of the clock that stamps files.
constexpr std::chrono::milliseconds longest_tick(10);

/// Good to a few milliseconds, and several times quicker to read than a precise clock.
Duration coarse_time() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

struct Flags {
  int raised = 0;

  void add(const Flags& other) { raised |= other.raised; }
  int value() const { return raised; }
};

bool is_floating_sum(Reduction& reduction) {
  return reduction.partial().size() == sizeof(hpcweave::detail::ExactSum) &&
         reduction.save().size() == sizeof(double);
}

/// Between the steps of a DSL that interleaves several, the Stores are no state to go back to.
bool is_any_step_running() {
  return std::ranges::any_of(Env::all(), [](Env* env) { return env->step().is_running(); });
}

} // namespace

void Session::Vote::add(const Vote& other) {
  *this = {std::max(signal, other.signal), std::max(since_start, other.since_start),
           std::max(since_save, other.since_save), std::max(per_step, other.per_step)};
}

Session::Session(std::string path, Duration interval, std::string arguments,
                 const Collectives& tasks)
    : path_(std::move(path)), interval_(interval), arguments_(std::move(arguments)), tasks_(tasks),
      log_(fs::path(path_).parent_path()), pacer_(std::min(interval, between_meetings)),
      started_(coarse_time()), last_save_(started_), last_step_(started_) {
  if (access(path_.c_str(), F_OK) == 0) replay_ = std::make_shared<Replay>(path_);
  has_ended_file_ = replay_ && replay_->header().ended != 0;
  if (has_ended_file_) replay_.reset();
  if (replay_) {
    replay_->check_arguments(arguments_);
    opening_ = replay_->header().opening;
    unrecorded_steps_ = replay_->header().unrecorded_steps;
    has_file_ = may_skip_output_ = true;
  }
  // The runs that wrote version 1 had the C library's maths, whose last bits the opening may show.
  if (unrecorded_steps_ > 0) hpcweave_maths_substitute = hpcweave_find_in_c_library;
  dsl::began_in_version_1 = unrecorded_steps_ > 0;
  agree_on_file();

  tasks_.once([&] {
    if (replay_)
      say("resuming from step " + std::to_string(replay_->header().step) + " of '" + path_ + "'");
    else if (access(fs::path(path_).replace_filename(".").c_str(), W_OK) != 0)
      hpcweave::detail::cannot_write(path_);
    if (has_ended_file_)
      say("starting afresh, as the run in '" + path_ +
          "' has ended; the first save will keep that "
          "file as '" +
          path_ + ".ended'");
    chronicle_ = std::make_unique<Chronicle>(path_, replay_);
  });
  if (chronicle_ && !is_unrecorded()) outside::install(*chronicle_);
}

void Session::agree_on_file() const {
  const std::uint64_t step = replay_ ? replay_->header().step : 0;
  Sum<std::uint64_t> dissent;
  Max<std::uint64_t> latest;
  latest.contribute(hpcweave::detail::Extreme<std::uint64_t, 1>{step, {}});
  tasks_.combine(latest);
  dissent.contribute(std::uint64_t{step != latest.value()});
  tasks_.combine(dissent);
  if (dissent.value() > 0)
    throw Error("not all ranks see the same '", path_, "'; put it in a folder that they share");
}

// A layer that defers kernels lets the program read a clock before they have run.
Tag Session::tag(Entry entry, std::uint64_t key) const {
  return make_tag(entry, entry == Entry::input ? 0 : step_, key);
}

// The opening computes for real, and so sees real values: another problem's could crash it.
std::optional<ByteView> Session::recall(Entry entry, std::uint64_t key) {
  const bool is_computed = entry == Entry::reduction || entry == Entry::cell;
  if (is_computed ? !skips_kernels() : !is_unrecorded()) return std::nullopt;
  return take(entry, key);
}

ByteView Session::take(Entry entry, std::uint64_t key) {
  const ByteView value = replay_->take(tag(entry, key), step_);
  if (chronicle_) log_.append(tag(entry, key), value);
  return value;
}

void Session::record(Entry entry, std::uint64_t key, ByteView value) {
  if (replay_) replay_->take(tag(entry, key), step_);
  if (chronicle_) log_.append(tag(entry, key), value);
}

void Session::rule_out_saves(std::string cause) {
  if (obstacle_.empty()) obstacle_ = std::move(cause);
}

void Session::settle(Reduction& reduction, std::uint64_t number) {
  const std::uint64_t key = reduction.partial().size() << 8 | number;
  // The runs that wrote version 1 added in another order, which the opening's fields may show.
  const bool has_other_bits = is_unrecorded() && is_floating_sum(reduction);
  if (const auto result =
          has_other_bits ? take(Entry::reduction, key) : recall(Entry::reduction, key))
    reduction.load(*result);
  else
    record(Entry::reduction, key, reduction.save());
}

void Session::write_output(const std::function<void()>& write) {
  const bool is_old = is_unrecorded() && recall(Entry::output, 0);
  if (is_frozen || is_old) return;
  std::optional<Bytes> left_out = chronicle_ ? chronicle_->begin_output() : std::nullopt;
  if (may_skip_output_)
    std::tie(left_out, may_skip_output_) =
        tasks_.from_lead([&] { return std::pair(left_out, chronicle_->is_replaying()); });
  if (left_out && left_out->empty()) return;
  if (left_out) hpcweave::detail::throw_packed(*left_out);
  try {
    const Unlogged left_out_as_a_whole;
    write();
  } catch (...) {
    if (chronicle_)
      chronicle_->end_output(hpcweave::detail::pack_exception(std::current_exception()));
    throw;
  }
  if (chronicle_) chronicle_->end_output({});
}

std::optional<Session::Failure>& Session::next_failure() {
  if (!next_failure_ && replay_ && !is_unrecorded() && replay_->next_entry() == Entry::failure) {
    ByteReader reader(replay_->take_next());
    next_failure_ = {reader.value<std::uint64_t>(), reader.value<bool>(), reader.list<std::byte>()};
  }
  return next_failure_;
}

// Warm-ups depend on the layout, so the failure of one may have to come from the step itself.
void Session::replay_failure(Step& step) {
  if (!skips_kernels()) return;
  const std::optional<Failure>& failure = next_failure();
  if (failure && failure->step == step_ && (failure->is_warm_up || !step.is_warm_up()))
    step.fail(0, hpcweave::detail::unpack_exception(failure->exception));
}

void Session::log_failure(const Step& step) {
  if (!step.failed()) return;
  next_failure().reset();
  const Bytes exception = hpcweave::detail::pack_exception(std::current_exception());
  if (!hpcweave::detail::is_portable(exception))
    rule_out_saves("the program caught a kernel's exception of a type that cannot be stored");
  Bytes entry;
  ByteWriter writer(entry);
  writer.value(step_);
  writer.value(step.is_warm_up());
  writer.list(exception);
  if (chronicle_) log_.append(tag(Entry::failure, 0), entry);
}

void Session::end_step(Env& env) {
  const Step& step = env.step();
  if (step.is_warm_up() || is_frozen) return;
  step_ += step.count() - 1; // of fused steps, only the last can have reductions
  for (std::size_t i = 0; i < step.reductions().size(); ++i) settle(*step.reductions()[i], i);
  ++step_;

  if (replay_) advance_replay();
  if (dsl::Interim::is_on()) return;
  if (opening_.steps == 0 && step_ >= opening_steps && !is_any_step_running()) end_opening();
  if (consider_saving(env)) std::exit(stopped_status);
}

bool Session::consider_saving(Env& env) {
  const hpcweave::detail::OwnFiles of_this_run_alone;
  const std::optional<Vote> vote = meet(env);
  if (!vote) return false;
  const bool is_opening_over = opening_.steps == 0 && vote->since_start >= longest_opening;
  const bool is_due = vote->signal != 0 || vote->since_save >= interval_;
  if (replay_ ? vote->signal == 0
              : !(is_due || is_opening_over) || (obstacle_.empty() && is_any_step_running()))
    return false;

  const int raised = hpcweave::detail::raised_flags();
  const hpcweave::detail::OwnArithmetic saving;
  if (opening_.steps == 0 && !replay_) end_opening();
  if (vote->signal != 0) {
    prepare_to_stop(vote->signal, env.task(), raised);
    return true;
  }
  if (!is_due) return false;
  try {
    save(env.task(), raised);
  } catch (const Error& error) {
    // The run itself is worth more than a copy of it.
    if (chronicle_)
      say("warning: step " + std::to_string(step_) + " was not saved: " + error.what());
  }
  last_save_ = last_step_ = coarse_time();
  return false;
}

void Session::advance_replay() {
  const Header& header = replay_->header();
  if (step_ == opening_.steps) {
    replay_->check_opening(tasks_);
    // From here on a ragged Store is not resized, so it may lack what the opening's plans name.
    for (Env* env : Env::all()) env->reset_mmat();
  }
  if (step_ == unrecorded_steps_ && chronicle_) outside::install(*chronicle_);
  if (step_ < header.step) return;
  if (step_ > header.step || next_failure_) went_another_way();
  replay_->restore();
  fesetexcept(int(header.raised));

  replay_.reset();
  pacer_.forget();
  last_save_ = last_step_ = coarse_time();
}

std::optional<Session::Vote> Session::meet(Env& env) {
  const Duration now = coarse_time(), taken = now - std::exchange(last_step_, now);
  Vote vote{stop_signal.load(std::memory_order_relaxed), now - started_, now - last_save_};
  if (env.task().count == 1) return vote;

  const Step& step = env.step();
  const std::uint64_t kernel =
      std::uint64_t(step.site().line()) << 8 | std::bit_width(std::uint64_t(step.cells()));
  if (!pacer_.meet_after(kernel, taken)) return std::nullopt;
  vote.per_step = pacer_.per_step();
  BasicReduction<Vote> votes;
  votes.contribute(vote);
  tasks_.combine(votes);
  pacer_.met(votes.result().per_step);
  return votes.result();
}

void Session::end_opening() { opening_ = {step_, checksum_of_stores(tasks_)}; }

std::uint64_t Session::save(Task task, int raised) {
  if (!obstacle_.empty()) throw Error("a replay could not get here, since ", obstacle_);
  BasicReduction<Flags> flags;
  flags.contribute(Flags{raised});
  tasks_.combine(flags);
  Header header{.arguments = arguments_,
                .opening = opening_,
                .step = step_,
                .raised = std::uint64_t(flags.result()),
                .unrecorded_steps = unrecorded_steps_};
  if (!chronicle_) return checkpoint::save(path_, header, {}, task, tasks_);

  const auto before_commit = [&] {
    chronicle_->sync();
    if (has_ended_file_ && std::rename(path_.c_str(), (path_ + ".ended").c_str()) != 0 &&
        errno != ENOENT)
      hpcweave::detail::cannot_write(path_ + ".ended");
    has_ended_file_ = false;
  };
  std::uint64_t bytes = 0;
  chronicle_->save([&](const Log& events, const Notes& notes) {
    header.clock = notes.clock;
    Records records{&log_, &events, {}, before_commit};
    ByteWriter writer(records.notes);
    notes.pack(writer);
    bytes = checkpoint::save(path_, header, records, task, tasks_);
  });
  has_file_ = true;
  return bytes;
}

void Session::prepare_to_stop(int signal, Task task, int raised) {
  std::ostringstream line;
  line << "stopped by " << (signal == SIGTERM ? "SIGTERM" : "SIGUSR1");
  if (replay_) {
    line << "; '" << path_ << "' still holds step " << replay_->header().step;
  } else {
    std::cout.flush();
    std::fflush(nullptr);
    try {
      const std::int64_t start = steady_time();
      const std::uint64_t bytes = save(task, raised);
      line << ", and saved step " << step_ << " in '" << path_ << "' (" << bytes << " bytes, "
           << std::fixed << std::setprecision(3) << 1e-9 * double(steady_time() - start)
           << " s); the same command resumes";
    } catch (const Error& error) {
      refuse(line.str() + ", but step " + std::to_string(step_) +
             " was not saved: " + error.what());
    }
  }
  is_frozen = true;
  if (chronicle_) say(line.str());
  // Whatever is edited next must have a later stamp than the save.
  std::this_thread::sleep_for(longest_tick);
}

void Session::end() {
  if (replay_) went_another_way();
  if (!chronicle_) return;
  const hpcweave::detail::OwnFiles of_this_run_alone;
  std::fflush(nullptr);
  try {
    if (has_file_ && access(path_.c_str(), F_OK) == 0) mark_ended(path_);
  } catch (const Error& error) {
    // The file may be read-only, or locked by a viewer.
    if (std::rename(path_.c_str(), (path_ + ".ended").c_str()) != 0)
      refuse("the run has ended and its results are complete, but the next would resume it, so "
             "move '" +
             path_ + "' away: " + error.what());
  }
  chronicle_->end();
}

} // namespace hpcweave::checkpoint
