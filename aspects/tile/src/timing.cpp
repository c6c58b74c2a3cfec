#include "timing.hpp"

#include "shares.hpp"

#include <hpcweave/detail/cache.hpp>
#include <hpcweave/reduction.hpp>

#include <ctime>

namespace hpcweave::tile {
namespace {

/// The greatest `measure(block)` on any task.
template <class Measure> double greatest(Env& env, const Measure& measure) {
  Max<double> most;
  Step& step = env.begin();
  step.reduces(most);
  step.cannot_throw();
  env.run<true>([&](const Block& block) {
    most.contribute(hpcweave::detail::Extreme<double, 1>{measure(block), {}});
  });
  return most.value();
}

/// The seconds for each byte of the first few blocks.
double time_reading(const Store& store, const Share& share) {
  constexpr std::size_t enough = 4 << 20;
  const std::vector<const Block*> blocks = store.env().overlapping(share.box);
  std::size_t bytes = 0;
  const std::int64_t start = thread_nanoseconds();
  for (const Block* block : blocks) {
    const std::span<const volatile std::byte> buffer =
        store.host_buffer(store.env().index_of(*block));
    for (std::size_t i = 0; i < buffer.size() && bytes < enough;
         i += hpcweave::detail::cache_line) {
      [[maybe_unused]] const std::byte read = buffer[i];
      bytes += hpcweave::detail::cache_line;
    }
  }
  return 1e-9 * double(thread_nanoseconds() - start + 1) / double(bytes);
}

} // namespace

std::int64_t thread_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * std::int64_t{1'000'000'000} + time.tv_nsec;
}

double longest_time(Env& env, std::int64_t nanoseconds) {
  return greatest(env, [&](const Block&) { return 1e-9 * double(nanoseconds); });
}

double pace_of_memory(dsl::Lattice& grid, const Store& store) {
  const Shares& shares = Shares::of(grid);
  const double part = shares.cells_of_thread / double(grid.env.box().volume());
  return greatest(grid.env, [&](const Block& block) {
    const Share* share = shares.led_by(block);
    return share ? part * time_reading(store, *share) : 0;
  });
}

} // namespace hpcweave::tile
