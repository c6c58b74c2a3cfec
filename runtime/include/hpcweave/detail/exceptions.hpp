/// Exceptions as bytes, for other tasks and for later runs of the same program.
///
/// docs/kernels.md lists the types that can be carried.
#pragma once

#include <hpcweave/dsl/bytes.hpp>

#include <exception>

namespace hpcweave::detail {

/// The bytes hold no address. For a type that cannot be carried, they hold its name and message.
Bytes pack_exception(const std::exception_ptr& exception);
/// Whether `unpack_exception` will return.
bool is_portable(ByteView packed);
/// An exception of the same type and value. Ends the program, saying why, if there can be none.
std::exception_ptr unpack_exception(ByteView packed);

[[noreturn]] inline void throw_packed(ByteView packed) {
  std::rethrow_exception(unpack_exception(packed));
}

/// False if the weaver has seen the whole program, and no handler in it.
bool program_may_catch();

} // namespace hpcweave::detail
