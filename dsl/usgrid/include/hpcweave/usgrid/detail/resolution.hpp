/// MMAT for a mesh. The dry run turns the addresses that a block reads into offsets in one buffer,
/// and into the transfers that fill that buffer. Steps then replay both. This part is pure.
#pragma once

#include <hpcweave/dsl/transfer.hpp>
#include <hpcweave/usgrid/rows.hpp>

namespace hpcweave::usgrid::detail {

/// Consecutive positions in one block.
struct Stretch {
  Id begin = 0, end = 0;

  Id size() const { return end - begin; }
  bool contains(Id position) const { return begin <= position && position < end; }
};

/// Where the rows of one block start among its entries.
struct RowStarts {
  const Id* starts = nullptr; ///< null if all rows have `arity` entries
  Id arity = 0;

  Id operator[](Id row) const { return starts ? starts[row] : row * arity; }
  bool operator==(const RowStarts&) const = default;
};

/// The addresses that one block reads, as rows. Negative ones are outside.
struct BlockRows {
  Id size = 0;
  RowStarts starts;
  std::span<const Id> addresses;
};

/// Consecutive rows. In a run each row reads one element further than the row before, so only the
/// first has slots, and the loop over them is plain loads that vectorise.
struct Segment {
  Id begin, end;
  Id first_slot;
  bool is_run;
};

struct Resolution {
  /// The buffer holds this many values of the set, and then the values of `outside`.
  Id inside = 0;
  std::vector<Id> outside;
  /// Offsets in the buffer.
  std::vector<Id> slots;
  /// They cover the rows, in order.
  std::vector<Segment> segments;
};

enum class Runs { find, ignore };

/// Resolves `rows`, whose addresses lie in blocks that start at `cuts`, and appends to `transfers`
/// what brings in each address once. The buffer starts with all of `home`, which needs no transfer:
/// the reading block itself if it is among the sources, and otherwise nothing.
Resolution resolve(const BlockRows& rows, std::span<const Id> cuts, Stretch home, Runs runs,
                   std::vector<Transfer>& transfers);

} // namespace hpcweave::usgrid::detail
