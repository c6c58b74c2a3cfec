/// Device code that fills ghost rings and gathered arrays.
#pragma once

#include <hpcweave/aspects/gpu/lift.hpp>
#include <hpcweave/dsl/components.hpp>

namespace hpcweave::gpu {

/// Shares the addresses from zero up to a small `shape` among the lanes of a warp.
template <class Visit> void share_addresses(Address shape, const Visit& visit) {
  const auto width = unsigned(shape.x), height = unsigned(shape.y);
#pragma nounroll
  for (unsigned i = lane(); i < width * height * unsigned(shape.z); i += warp_size)
    visit(Address{i % width, i / width % height, i / width / height});
}

template <class Word> void copy_words(Pointer from, Pointer to, Index size) {
#pragma nounroll
  for (Index at = 0; at < size; at += sizeof(Word))
    *on_device<Word>(to + at) = *on_device<const Word>(from + at);
}

inline void copy_element(Pointer from, Pointer to, Index size) {
  if (size % 8 == 0) return copy_words<std::uint64_t>(from, to, size);
  if (size % 4 == 0) return copy_words<std::uint32_t>(from, to, size);
  copy_words<std::uint8_t>(from, to, size);
}

/// The first warps take a box each, and the lanes of the others a pick.
inline void copy_entry(const CopyJob& job, const char& /*closure*/) {
  if (warp() < job.box_count) {
    const BoxCopy box = on_device<const BoxCopy>(job.boxes)[warp()];
    share_addresses(box.shape, [&](Address at) {
      copy_element(box.from + dot(at, box.from_stride), box.to + dot(at, box.to_stride),
                   job.element_size);
    });
  } else if (const Index i = (warp() - job.box_count) * warp_size + lane(); i < job.pick_count) {
    const Pick pick = on_device<const Pick>(job.picks)[i];
    copy_element(pick.from, pick.to, job.element_size);
  }
}

inline void shift_entry(const ShiftJob& job, const char& /*closure*/) {
  if (warp() >= job.run_count) return;
  const ShiftRun& run = on_device<const ShiftRun>(job.runs)[warp()];
  share_addresses({job.dimensions, run.count, 1}, [&](Address at) {
    if (const double by = run.by.data()[at.x]; by != 0)
      on_device<double>(run.first)[at.y * job.dimensions + at.x] += by;
  });
}

template <class T, class Change>
void side_entry(const SideJob& job, const typename Closure<Change>::Type& closure) {
  if (warp() >= job.patch_count) return;
  const SidePatch patch = on_device<const SidePatch>(job.patches)[warp()];
  share_addresses(patch.box.shape(), [&](Address at) {
    dsl::Components<T>::edit(on_device<std::byte>(patch.origin + dot(at, patch.stride)),
                             patch.word_stride, Closure<Change>::open(closure), patch.box.lo + at,
                             job.time);
  });
}

} // namespace hpcweave::gpu
