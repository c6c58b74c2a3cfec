/// How every part of the simulator fails. The driver turns an `Error` into the result of the call.
#pragma once

#include "cuda_api.hpp"

#include <string>

namespace hpcweave::simulator {

namespace cuda = gpu::cuda;
using cuda::Result;

struct Error {
  Result result;
  /// Printed. It is empty where a correct program may get the result, as when memory is full.
  std::string message = {};
};

} // namespace hpcweave::simulator
