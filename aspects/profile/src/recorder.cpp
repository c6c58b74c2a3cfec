#include "recorder.hpp"

#include <hpcweave/pool.hpp>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <utility>

namespace hpcweave::profile {
namespace {

void add(Lookups& total, const Lookups& more) {
  total.mmat_hits += more.mmat_hits;
  total.searches += more.searches;
}

std::uint64_t peak_of_pools() {
  std::uint64_t bytes = 0;
  for (const auto& pool : pools()) bytes += pool->peak();
  return bytes;
}

} // namespace

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Recorder::Thread& Recorder::this_thread() {
  thread_local Thread* own = nullptr;
  if (own) return *own;
  const std::lock_guard lock(mutex_);
  own = &threads_.emplace_back();
  own->number = std::int32_t(threads_.size() - 1);
  return *own;
}

// An attempt whose `refresh` has thrown is over too, though `end_attempt` has not seen it.
bool Recorder::is_in_step() const {
  return open_attempts_ > 0 && std::ranges::any_of(Env::all(), [](Env* it) {
           return it->step().is_running() || it->step().is_interrupted();
         });
}

void Recorder::begin_attempt() {
  const std::lock_guard lock(mutex_);
  if (open_attempts_++ > 0) return;
  mark_ = now();
  traffic_mark_ = traffic;
}

// No step ends while a thread computes, so the thread's own record needs no lock.
void Recorder::add_computing(double start, Lookups lookups) {
  Thread& thread = this_thread();
  const double seconds = now() - start;
  thread.seconds += seconds;
  add(thread.lookups, lookups);
  if (most_spans_ > 0) thread.spans.push_back({start, seconds, 0, thread.number});
}

void Recorder::end_attempt(Env& env, bool committed, bool replayed) {
  const std::lock_guard lock(mutex_);
  const Step& step = env.step();
  const double start = std::exchange(mark_, now());
  const Traffic before = std::exchange(traffic_mark_, traffic);
  task_ = env.task();
  open_attempts_ =
      int(std::ranges::count_if(Env::all(), [](Env* it) { return it->step().is_running(); }));
  pending_.seconds += mark_ - start;
  pending_.traffic.bytes_sent += traffic.bytes_sent - before.bytes_sent;
  pending_.traffic.seconds_waited += traffic.seconds_waited - before.seconds_waited;
  if (step.is_warm_up() || step.is_between_rounds()) return;
  pending_.repeats += !committed;
  if (!committed) return;

  const Totals spent = std::exchange(pending_, {});
  if (replayed) {
    for (Thread& thread : threads_) thread = {.number = thread.number, .lookups = {}, .spans = {}};
    return;
  }
  const auto kernel = std::int32_t(index_of(step.site()));
  Totals& totals = entries_[kernel].totals;
  if (!step.is_assisting()) {
    totals.calls += step.count();
    totals.cells += double(step.cells());
  }
  totals.repeats += spent.repeats;
  totals.seconds += spent.seconds;
  totals.traffic.bytes_sent += spent.traffic.bytes_sent;
  totals.traffic.seconds_waited += spent.traffic.seconds_waited;
  totals.pool_bytes = peak_of_pools();
  keep({mark_ - spent.seconds, spent.seconds, 0, Span::whole_step, kernel});
  take_from_threads(entries_[kernel], kernel);
}

std::size_t Recorder::index_of(const std::source_location& site) {
  const auto [known, is_new] = known_sites_.try_emplace({site.file_name(), site.line()});
  if (!is_new) return known->second;
  const auto is_same = [&](const Entry& entry) { return is_same_line(entry.site, site); };
  known->second = std::ranges::find_if(entries_, is_same) - entries_.begin();
  if (known->second == entries_.size()) entries_.push_back({{site, {}}, {}});
  return known->second;
}

void Recorder::take_from_threads(Entry& entry, std::int32_t kernel) {
  entry.thread_seconds.resize(threads_.size());
  for (Thread& thread : threads_) {
    entry.thread_seconds[thread.number] += std::exchange(thread.seconds, 0);
    add(entry.totals.lookups, std::exchange(thread.lookups, {}));
    for (const Span& span : thread.spans) keep({span.start, span.seconds, 0, span.thread, kernel});
    thread.spans.clear();
  }
}

void Recorder::keep(Span span) {
  if (spans_.size() >= most_spans_ / task_.count) {
    has_dropped_spans_ = true;
    return;
  }
  span.start -= started_;
  span.task = task_.id;
  spans_.push_back(span);
}

std::vector<Kernel> Recorder::kernels() const {
  const std::lock_guard lock(mutex_);
  std::vector<Kernel> all;
  for (const Entry& entry : entries_) {
    Totals& totals = all.emplace_back(entry).totals;
    const std::vector<double>& seconds = entry.thread_seconds;
    if (seconds.empty()) continue;
    totals.busiest_thread = std::ranges::max(seconds);
    totals.mean_thread = std::reduce(seconds.begin(), seconds.end()) / double(seconds.size());
  }
  return all;
}

} // namespace hpcweave::profile
