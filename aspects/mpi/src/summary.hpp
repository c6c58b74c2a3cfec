/// What one rank knows of an attempt's end: its failure, its miss, its notes and its partial
/// reductions. A summary has as many bytes on every rank.
#pragma once

#include <hpcweave/dsl/step.hpp>

namespace hpcweave::mpi {

void summarise(Step& step, Bytes& summary);
/// Folds one summary into another. Associative and commutative.
void merge_summaries(Step& step, std::span<std::byte> into, ByteView from);
/// Has `step` take over the summary of all ranks.
void adopt_summary(Step& step, ByteView summary);

} // namespace hpcweave::mpi
