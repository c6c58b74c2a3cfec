#include "pacer.hpp"

#include <algorithm>

namespace hpcweave::checkpoint {

bool Pacer::meet_after(std::uint64_t kernel, double seconds) {
  last_ = &kernels_[kernel];
  last_->seconds += seconds;
  return ++last_->steps == last_->stride;
}

void Pacer::met(double seconds_per_step) {
  int stride = std::min(2 * last_->stride, longest_stride);
  if (stride * seconds_per_step >= target_)
    stride = target_ > seconds_per_step ? int(target_ / seconds_per_step) : 1;
  *last_ = {.stride = stride};
}

} // namespace hpcweave::checkpoint
