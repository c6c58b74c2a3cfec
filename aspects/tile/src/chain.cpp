#include "chain.hpp"

#include <ranges>

namespace hpcweave::tile {
namespace {

using Kind = SideRule::Kind;

/// How far `job` reads beyond one side of `field`; not positive if it stays inside.
Index overhang(const Job& job, const LatticeField& field, const Margin& reads, int side) {
  const Box read = reads.around(job.range()), &domain = field.store().domain();
  const int axis = side / 2;
  if (job.range().empty()) return 0;
  return side % 2 == 0 ? domain.lo[axis] - read.lo[axis] : read.hi[axis] - domain.hi[axis];
}

/// The image of what a cell reads beyond a mirror is no further from that cell, on its other side;
/// or one further, if the cell is itself beyond the mirror.
Margin with_images(const Job& job, const LatticeField& field, const Sides& sides,
                   const Margin& reads) {
  Margin needs = reads;
  for (int side = 0; side < 6; ++side) {
    if (sides.rules[side].kind != Kind::mirror || overhang(job, field, reads, side) <= 0) continue;
    const int axis = side / 2;
    const bool starts_beyond = job.range().hi[axis] > field.store().domain().hi[axis];
    if (side % 2 == 0)
      needs.hi[axis] = std::max(needs.hi[axis], reads.lo[axis]);
    else
      needs.lo[axis] = std::max(needs.lo[axis], reads.hi[axis] + starts_beyond);
  }
  return needs;
}

} // namespace

Margin Margin::of(dsl::Reach reach) {
  const Box box = dsl::grown({}, reach);
  return {Address{} - box.lo, box.hi};
}

std::optional<std::string> obstacle(const Job& job) {
  const std::vector<dsl::Access>& accesses = job.declared.accesses;
  const dsl::Footprint& footprint = job.footprint;
  // A chain leaves such a kernel in mid-cell if it reads further than before.
  if (!footprint.proved && !job.copy) return "is of unproved reach, and cannot wait";
  const auto holds_range = [&](const dsl::Access& access) {
    return access.store->domain().contains(job.range());
  };
  if (std::ranges::none_of(accesses, holds_range)) return "runs beyond all its fields";
  if (job.reduces() && job.steps > 1) return "has a reduction in each of its steps";
  // Slabs would cut the segments of a sum.
  if (job.reduces() && job.lattice().dimensions == 1) return "has a reduction in one dimension";
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    const LatticeField& field = *accesses[i].field;
    const auto name = [&] { return "field '" + field.store().name() + "'"; };
    if (footprint.reach[i] & dsl::far_reach) return "reads " + name() + " more than 8 cells away";
    for (std::size_t other = 0; other < i; ++other)
      if (accesses[i].is_written() && accesses[other].is_written() &&
          accesses[other].field == &field)
        return "writes " + name() + " twice";
    for (int side = 0; side < 6; ++side) {
      const Index beyond = overhang(job, field, Margin::of(footprint.reach[i]), side);
      const Kind kind = job.sides[i]->rules[side].kind;
      if (kind == Kind::none && beyond > 0)
        return "may read beyond the " + std::string(dsl::side_name(side)) + " side of " + name() +
               ", which has no condition";
      if (kind == Kind::mirror && beyond > job.lattice().cells[side / 2])
        return "reads further beyond " + name() + " than the grid is wide";
    }
  }
  return std::nullopt;
}

bool may_fail(const Job& job) {
  const auto side_may_throw = [](const auto& sides) {
    return std::ranges::any_of(
        sides->rules, [](const SideRule& rule) { return rule.reads_variables && rule.may_throw; });
  };
  return (job.footprint.survey.may_throw && !job.copy) || job.declared.may_throw ||
         !job.footprint.proved || std::ranges::any_of(job.sides, side_may_throw);
}

Chain::Chain(std::span<const Job* const> runs) : grid(runs.front()->lattice()) {
  for (std::size_t run = 0; run < runs.size(); ++run) {
    add_stage(*runs[run]);
    if (run + 1 == runs.size() || runs[run + 1] == runs[run]) continue;
    for (const auto& [a, b] : runs[run]->swaps) {
      const int first = track_of(a), second = track_of(b);
      std::swap(tracks[first].holder, tracks[second].holder);
      swaps.emplace_back(a, b);
    }
  }
  find_wraps();
  find_margins();
  find_lags();
}

Buffer Chain::with_copies(std::size_t index, Index slab) const {
  Buffer buffer = buffers[index];
  if (index % 2 == 0) buffer.lead -= slab;
  if (const Track& track = tracks[index / 2]; track.is_written && track.last_buffer == int(index))
    buffer.trail = std::max(buffer.trail, track.last_lag + slab);
  return buffer;
}

Box Chain::unwrapped(Box box) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (!wraps[axis]) continue;
    box.lo[axis] = Box::everything().lo[axis];
    box.hi[axis] = Box::everything().hi[axis];
  }
  return box;
}

Box Chain::widened(const Box& box, const Margin& by) const {
  Box cells = box;
  for (int axis = 0; axis < 3; ++axis)
    if (wraps[axis]) cells.hi[axis] = std::min(cells.hi[axis], grid.cells[axis]);
  return by.around(cells) & unwrapped(grid.env.box());
}

int Chain::track_of(LatticeField* field) {
  const auto index = std::ranges::find(tracks, field, &Track::holder) - tracks.begin();
  if (index == std::ssize(tracks)) {
    Track& track = tracks.emplace_back();
    track.holder = field;
    track.last_buffer = 2 * int(index);
  }
  return int(index);
}

void Chain::add_stage(const Job& job) {
  Stage& stage = stages.emplace_back();
  stage.job = &job;
  for (std::size_t i = 0; i < job.declared.accesses.size(); ++i) {
    LatticeField* field = job.declared.accesses[i].field;
    const bool written = job.declared.accesses[i].is_written();
    const int track = track_of(field), buffer = tracks[track].last_buffer;
    const dsl::Reach reach = job.footprint.reach[i];
    const Margin reads = Margin::of(reach);
    const Sides& sides = *job.sides[i];
    stage.accesses.push_back({field, &sides, written, buffer, buffer, reach, reads,
                              with_images(job, *field, sides, reads)});
  }
  for (Access& write : stage.accesses) {
    if (!write.written) continue;
    Track& track = tracks[write.in / 2];
    const bool is_read_around = std::ranges::any_of(stage.accesses, [&](const Access& read) {
      return read.field == write.field && read.reach != 0;
    });
    track.is_written = true;
    track.last_buffer = write.out = write.in ^ int(is_read_around);
  }
}

void Chain::find_wraps() {
  std::array<bool, 3> ends{};
  for (const Stage& stage : stages)
    for (const Access& access : stage.accesses)
      for (int side = 0; side < 6; ++side)
        if (overhang(*stage.job, *access.field, access.reads, side) > 0)
          (access.sides->rules[side].kind == Kind::periodic ? wraps : ends)[side / 2] = true;

  for (int axis = 0; axis < 3; ++axis) {
    const auto has_last_face = [&](const Track& track) {
      return track.store().domain().hi[axis] > grid.cells[axis];
    };
    if (wraps[axis] && (ends[axis] || std::ranges::any_of(tracks, has_last_face)))
      is_consistent = false;
  }
}

// From the last stage back: each computes what those after it need, and needs a little more.
void Chain::find_margins() {
  for (Stage& stage : std::views::reverse(stages)) {
    for (const Access& access : stage.accesses)
      if (access.written) stage.margin = stage.margin | tracks[access.in / 2].margin;
    for (const Access& access : stage.accesses) {
      Margin& needed = tracks[access.in / 2].margin;
      needed = needed | (stage.margin + access.needs);
      margin = margin | needed;
    }
  }
}

// Tiles are visited in ascending order. A stage lags enough to read only what has been written, and
// to overwrite only what no earlier stage will read in a later tile.
void Chain::find_lags() {
  buffers.resize(2 * tracks.size());
  std::vector<Address> written(buffers.size()), read(buffers.size());
  const auto use = [axis = last_axis()](Buffer& buffer, Address lag, const Margin& around) {
    buffer.lead = std::min(buffer.lead, (lag - around.hi)[axis]);
    buffer.trail = std::max(buffer.trail, (lag + around.lo)[axis]);
  };
  for (Stage& stage : stages) {
    for (const Access& access : stage.accesses) {
      stage.lag = upper(stage.lag, written[access.in] + access.needs.hi);
      if (access.written)
        stage.lag = upper(stage.lag, upper(read[access.out], written[access.out]));
    }
    stage.lag.x = round_up(stage.lag.x, row_unit);
    for (const Access& access : stage.accesses) {
      read[access.in] = upper(read[access.in], stage.lag + access.needs.lo);
      trail = upper(trail, read[access.in]);
      use(buffers[access.in], stage.lag, access.needs);
      if (!access.written) continue;
      use(buffers[access.out], stage.lag, {});
      written[access.out] = stage.lag;
      tracks[access.in / 2].last_lag = stage.lag[last_axis()];
    }
  }
}

} // namespace hpcweave::tile
