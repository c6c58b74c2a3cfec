#include "summary.hpp"

#include <hpcweave/reduction.hpp>

namespace hpcweave::mpi {

using Place = detail::FirstFailure::Place;

void summarise(Step& step, Bytes& summary) {
  summary.clear();
  ByteWriter writer(summary);
  writer.value(step.outcome().failure().place());
  writer.value(step.missed());
  writer.raw(std::as_bytes(step.outcome().notes()));
  for (Reduction* reduction : step.reductions()) writer.raw(reduction->partial());
}

void merge_summaries(Step& step, std::span<std::byte> into, ByteView from) {
  std::size_t at = sizeof(Place);
  if (ByteReader(from).value<Place>() < ByteReader(into).value<Place>())
    std::ranges::copy(from.first(at), into.begin());
  for (const auto end = at + sizeof(bool) + step.outcome().notes().size_bytes(); at < end; ++at)
    into[at] |= from[at];
  for (Reduction* reduction : step.reductions()) {
    reduction->merge(&into[at], &from[at]);
    at += reduction->partial().size();
  }
}

void adopt_summary(Step& step, ByteView summary) {
  detail::Outcome& outcome = step.outcome();
  ByteReader reader(summary);
  outcome.failure().adopt(reader.value<Place>());
  if (reader.value<bool>()) outcome.miss();
  for (std::size_t note = 0; note < outcome.notes().size(); ++note)
    outcome.note(note, reader.value<std::uint64_t>());
  for (Reduction* reduction : step.reductions()) {
    const std::span<std::byte> partial = reduction->partial();
    std::ranges::copy(reader.raw(partial.size()), partial.begin());
  }
}

} // namespace hpcweave::mpi
