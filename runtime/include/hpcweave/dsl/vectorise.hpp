/// Has Clang vectorise the loop that follows, whose iterations call a kernel and are independent.
#pragma once

// Told that they are, Clang lets all lanes share the kernel's local arrays. The wrapper's plug-in
// prevents that. Without it, Clang must test for itself that memory does not overlap.
#ifdef HPCWEAVE_HAS_VECTORISE_PLUGIN
#define HPCWEAVE_CLANG_VECTORISE _Pragma("clang loop vectorize(assume_safety)")
#else
#define HPCWEAVE_CLANG_VECTORISE _Pragma("clang loop vectorize(enable)")
#endif
