#include <hpcweave/detail/flag_calls.hpp>

#include <hpcweave/detail/floating_point.hpp>

namespace hpcweave::detail {

thread_local void (*finish_kernels)() = nullptr;
void (*merge_flags)(const void* caller) = nullptr;

} // namespace hpcweave::detail

using namespace hpcweave::detail;

extern "C" int fetestexcept(int flags) noexcept {
  if (finish_kernels != nullptr) finish_kernels();
  if (merge_flags != nullptr) merge_flags(__builtin_return_address(0));
  return raised_flags() & flags;
}

extern "C" int feclearexcept(int flags) noexcept {
  if (finish_kernels != nullptr) finish_kernels();
  const std::fexcept_t none = 0;
  return std::fesetexceptflag(&none, flags);
}
