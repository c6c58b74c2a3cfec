#include <hpcweave/detail/hdf5.hpp>

#include <hdf5.h>

#include <cstdlib>
#include <utility>

namespace hpcweave::detail::hdf5 {
namespace {

/// After a file has failed to close, as on a full disk, HDF5's shutdown would crash on it.
bool can_shut_down = true;

[[gnu::constructor(101)]] void take_over_shutdown() {
  if (H5dont_atexit() < 0) return;
  std::atexit([] {
    if (can_shut_down) H5close();
  });
}

} // namespace

Quiet::Quiet() {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &stream_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Quiet::~Quiet() { H5Eset_auto2(H5E_DEFAULT, printer_, stream_); }

int Handle::reset(Id id) {
  const Id old = std::exchange(id_, id);
  const int status = old < 0 ? 0 : H5Idec_ref(old);
  if (status < 0) can_shut_down = false;
  return status;
}

} // namespace hpcweave::detail::hdf5
