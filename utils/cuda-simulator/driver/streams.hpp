/// Work on streams, done as late as CUDA allows: only when the host waits, and then only the work
/// that the wait covers. Streams that nothing orders take turns at random.
#pragma once

#include "machine/random.hpp"

#include <deque>
#include <functional>
#include <vector>

namespace hpcweave::simulator {

class Streams {
public:
  using Id = std::size_t;
  static constexpr Id default_stream = 0;

  /// A point in time: how much of each stream's work lies before it.
  using Mark = std::vector<std::uint64_t>;

  explicit Streams(Random& random) : random_(random) { create(/*blocking=*/true); }

  /// A blocking stream is ordered with the default stream.
  Id create(bool blocking);
  void submit(Id stream, std::function<void()> work);
  /// The stream's later work will come after `mark`.
  void order_after(Id stream, const Mark& mark);

  /// What the next work of `stream` will come after.
  Mark end_of(Id stream) const;
  Mark end_of_all() const;

  bool has_reached(const Mark& mark) const;
  /// Does one piece of the work before `mark`, which must not have been reached.
  void advance_towards(const Mark& mark);

private:
  struct Work {
    Mark after;
    std::function<void()> run;
  };
  struct Stream {
    bool blocking = false;
    Mark end;
    std::deque<Work> pending;
    std::uint64_t done = 0;
  };

  Random& random_;
  std::deque<Stream> streams_;
};

} // namespace hpcweave::simulator
