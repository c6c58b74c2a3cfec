#include "driver/streams.hpp"

namespace hpcweave::simulator {
namespace {

void include(Streams::Mark& mark, const Streams::Mark& other) {
  if (mark.size() < other.size()) mark.resize(other.size());
  for (std::size_t id = 0; id < other.size(); ++id) mark[id] = std::max(mark[id], other[id]);
}

} // namespace

Streams::Id Streams::create(bool blocking) {
  Stream& stream = streams_.emplace_back();
  stream.blocking = blocking;
  stream.end.resize(streams_.size());
  return streams_.size() - 1;
}

void Streams::submit(Id id, std::function<void()> work) {
  Stream& stream = streams_[id];
  stream.end = end_of(id);
  stream.pending.push_back({stream.end, std::move(work)});
  ++stream.end[id];
}

void Streams::order_after(Id id, const Mark& mark) { include(streams_[id].end, mark); }

Streams::Mark Streams::end_of(Id id) const {
  Mark mark = streams_[id].end;
  if (id == default_stream) {
    for (const Stream& other : streams_)
      if (other.blocking) include(mark, other.end);
  } else if (streams_[id].blocking) {
    include(mark, streams_[default_stream].end);
  }
  return mark;
}

Streams::Mark Streams::end_of_all() const {
  Mark mark;
  for (const Stream& stream : streams_) include(mark, stream.end);
  return mark;
}

bool Streams::has_reached(const Mark& mark) const {
  for (Id id = 0; id < mark.size(); ++id)
    if (streams_[id].done < mark[id]) return false;
  return true;
}

void Streams::advance_towards(const Mark& mark) {
  std::vector<Stream*> ready;
  for (Id id = 0; id < mark.size(); ++id)
    if (streams_[id].done < mark[id] && has_reached(streams_[id].pending.front().after))
      ready.push_back(&streams_[id]);
  Stream& chosen = *ready[random_.below(ready.size())];
  const Work work = std::move(chosen.pending.front());
  chosen.pending.pop_front();
  ++chosen.done;
  work.run();
}

} // namespace hpcweave::simulator
