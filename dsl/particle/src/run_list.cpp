#include "run_list.hpp"

#include <algorithm>

namespace hpcweave::particle::detail {

void RunList::end_run() {
  constexpr Slot shortest_run = 12;
  const auto [first, count] = from_;
  if (count == 0) return;
  if (count >= shortest_run) {
    runs_.push_back(Transfer::box(source_, Box::run(first, first + count), {to_, 0, 0}));
    return;
  }
  auto transfer = std::ranges::lower_bound(picks_, source_, {}, &Transfer::source);
  if (transfer == picks_.end() || transfer->source != source_) {
    constexpr std::size_t usual_most = 64;
    transfer = picks_.insert(transfer, Transfer::list(source_, {}, 0));
    transfer->picks.reserve(usual_most);
    transfer->places.reserve(usual_most);
  }
  for (Slot i = 0; i < count; ++i) {
    transfer->picks.push_back(first + i);
    transfer->places.push_back(to_ + i);
  }
}

std::vector<Transfer> RunList::finish() {
  end_run();
  std::ranges::move(picks_, std::back_inserter(runs_));
  return std::move(runs_);
}

} // namespace hpcweave::particle::detail
