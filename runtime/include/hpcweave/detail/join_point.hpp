/// Marks the functions that aspects advise. docs/architecture.md lists them.
#pragma once

// The compiled libraries are never woven. If one held a copy of a join point, the linker could pick
// that copy over the woven one, so their build refuses any code that reaches one.
#ifdef HPCWEAVE_NEVER_WOVEN
#define HPCWEAVE_JOIN_POINT                                                                        \
  __attribute__((noinline, error("aspects advise this function: call it from a header")))
#else
#define HPCWEAVE_JOIN_POINT
#endif
