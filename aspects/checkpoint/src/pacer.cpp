#include "pacer.hpp"

#include <algorithm>

namespace hpcweave::checkpoint {

bool Pacer::meet_after(std::uint64_t kernel, Duration time) {
  last_ = &kernels_[kernel];
  last_->time += time;
  return ++last_->steps == last_->stride;
}

void Pacer::met(Duration per_step) {
  int stride = std::min(2 * last_->stride, longest_stride);
  if (stride * per_step >= target_) stride = target_ > per_step ? int(target_ / per_step) : 1;
  *last_ = {.stride = stride};
}

} // namespace hpcweave::checkpoint
