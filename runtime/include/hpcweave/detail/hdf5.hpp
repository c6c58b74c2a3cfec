/// What all compiled code that calls the HDF5 library needs. Absent in a build without HDF5.
#pragma once

#include <cstdint>

namespace hpcweave::detail::hdf5 {

/// The library's `hid_t`.
using Id = std::int64_t;

/// Keeps HDF5 from printing its error stack, without changing that for the program's own calls.
class Quiet {
public:
  Quiet();
  Quiet(const Quiet&) = delete;
  ~Quiet();

private:
  int (*printer_)(Id, void*) = nullptr;
  void* stream_ = nullptr;
};

/// Owns an object of any kind.
class Handle {
public:
  Handle(Id id = -1) : id_(id) {}
  Handle(const Handle&) = delete;
  ~Handle() { reset(); }

  operator Id() const { return id_; }
  /// Negative if the old object failed to close.
  int reset(Id id = -1);

private:
  Id id_;
};

} // namespace hpcweave::detail::hdf5
