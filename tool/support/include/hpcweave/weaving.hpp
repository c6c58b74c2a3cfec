/// What woven code needs. Only the weaver's output includes it.
#pragma once

#include <hpcweave/weaving/call.hpp>
#include <hpcweave/weaving/execution.hpp>
#include <hpcweave/weaving/instantiation.hpp>
#include <hpcweave/weaving/lifetime.hpp>

namespace weave_ = ::hpcweave::weaving;

/// Advances __COUNTER__ in place of a macro that the weaver has expanded.
#define HPCWEAVE_CONSUME(counter) HPCWEAVE_DISCARD(counter)
#define HPCWEAVE_DISCARD(counter)

// These warnings tell a main file from its headers, and woven code has both in one file.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunneeded-internal-declaration"
#pragma clang diagnostic ignored "-Wunused-const-variable"
#pragma clang diagnostic ignored "-Wunused-function"
#else
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif
