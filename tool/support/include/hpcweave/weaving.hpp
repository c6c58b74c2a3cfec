/// What woven code needs. Only the weaver's output includes it.
#pragma once
// A program's own choice of warnings is not meant for this.
#pragma GCC system_header

// A program may be built with -DT=double.
#pragma push_macro("C")
#pragma push_macro("P")
#pragma push_macro("R")
#pragma push_macro("T")
#undef C
#undef P
#undef R
#undef T

#include <hpcweave/weaving/access.hpp>
#include <hpcweave/weaving/call.hpp>
#include <hpcweave/weaving/execution.hpp>
#include <hpcweave/weaving/instantiation.hpp>
#include <hpcweave/weaving/lifetime.hpp>
#if __cplusplus >= 202002L // as the runtime needs, which reads the list
#include <hpcweave/weaving/thrown.hpp>
#endif

#pragma pop_macro("C")
#pragma pop_macro("P")
#pragma pop_macro("R")
#pragma pop_macro("T")

namespace weave_ = ::hpcweave::weaving;

/// Advances __COUNTER__ in place of a macro that the weaver has expanded.
#define HPCWEAVE_CONSUME(counter) HPCWEAVE_DISCARD(counter)
#define HPCWEAVE_DISCARD(counter)

/// Between these, a body's own copies take the names of its parameters.
#ifdef __clang__
#define HPCWEAVE_SHADOW_ON                                                                         \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow-all\"")
#else
#define HPCWEAVE_SHADOW_ON                                                                         \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"")                    \
      _Pragma("GCC diagnostic ignored \"-Wshadow=local\"")                                         \
          _Pragma("GCC diagnostic ignored \"-Wshadow=compatible-local\"")
#endif
#define HPCWEAVE_SHADOW_OFF _Pragma("GCC diagnostic pop")

// These warnings tell a main file from its headers, and woven code has both in one file.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunneeded-internal-declaration"
#pragma clang diagnostic ignored "-Wunused-const-variable"
#pragma clang diagnostic ignored "-Wunused-function"
#else
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif
