/// Has each compiler put a whole kernel into one function, where its optimiser can see all of it.
#pragma once

// Clang's `flatten` inlines one level of calls. GCC's inlines all, the user's helpers included, but
// stops at a function that is `always_inline`. One copy serves all callers, whatever their
// constants.
#ifdef __clang__
#define HPCWEAVE_WHOLE_SWEEP __attribute__((noinline, flatten))
#define HPCWEAVE_PART_OF_SWEEP [[gnu::always_inline]]
#define HPCWEAVE_INLINE_CALLS [[clang::always_inline]]
#else
#define HPCWEAVE_WHOLE_SWEEP __attribute__((noipa, flatten))
#define HPCWEAVE_PART_OF_SWEEP
#define HPCWEAVE_INLINE_CALLS
#endif
