/// Vouching for code that the parallel-safety check would refuse or cannot see into.
///
///   HPCWEAVE_PARALLEL_SAFE double& cell(int i) const { return data_[i]; }   // a function
///   HPCWEAVE_PARALLEL_SAFE cache[block.id()] = value;                       // a statement
///   HPCWEAVE_PARALLEL_SAFE { ... }                                          // several
///
/// A vouched function's own writes and unseen calls are trusted, and what it returns may be written
/// through. The vouch never covers a callable that it is handed: a user's lambda is checked even
/// when a vouched function invokes it.
#pragma once

// Only the weaver's parser defines __HPCWEAVE__. `suppress` is the one attribute with a free-form
// argument that Clang 19 accepts on both declarations and statements.
#ifdef __HPCWEAVE__
#define HPCWEAVE_PARALLEL_SAFE __attribute__((suppress("hpcweave.parallel_safe")))
#else
#define HPCWEAVE_PARALLEL_SAFE
#endif
