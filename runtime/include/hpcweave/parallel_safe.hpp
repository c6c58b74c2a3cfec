/// Vouching for code that the parallel-safety check would refuse or cannot see into.
///
///   HPCWEAVE_PARALLEL_SAFE double& cell(int i) const { return data_[i]; }   // a function
///   HPCWEAVE_PARALLEL_SAFE cache[block.id()] = value;                       // a statement
///   HPCWEAVE_PARALLEL_SAFE { ... }                                          // several
///
/// A vouched function's own writes and unseen calls are trusted, and what it returns may be written
/// through. The vouch never covers a callable that it is handed: a user's lambda is checked even
/// when a vouched function invokes it. On a function, the macro goes after any [[attributes]].
///
/// HPCWEAVE_RUNS_IN_KERNELS is the converse. It marks a function or lambda that kernels reach from
/// a DSL's compiled code, and has it checked like a kernel that may write through its parameters.
///
/// HPCWEAVE_SELF_CONTAINED vouches that a function reads only through its arguments and throws
/// nothing, for the pointcut `self_contained`.
///
/// HPCWEAVE_KEEPS_CALLABLES marks a DSL's function that gives the runtime copies of the callables
/// that it is handed. Aspects know it as the attribute `hpcweave::keeps_callables`, and tell the
/// DSL through `dsl::is_self_contained` when those copies could as well be called later.
#pragma once

// Only the weaver's parser defines __HPCWEAVE__. `suppress` is the one attribute with a free-form
// argument that Clang 19 accepts on both declarations and statements.
#ifdef __HPCWEAVE__
#define HPCWEAVE_PARALLEL_SAFE __attribute__((suppress("hpcweave.parallel_safe")))
#define HPCWEAVE_RUNS_IN_KERNELS __attribute__((suppress("hpcweave.runs_in_kernels")))
#define HPCWEAVE_SELF_CONTAINED __attribute__((suppress("hpcweave.self_contained")))
#define HPCWEAVE_KEEPS_CALLABLES __attribute__((suppress("hpcweave.keeps_callables")))
#else
#define HPCWEAVE_KEEPS_CALLABLES
#define HPCWEAVE_SELF_CONTAINED
#define HPCWEAVE_PARALLEL_SAFE
#define HPCWEAVE_RUNS_IN_KERNELS
#endif
