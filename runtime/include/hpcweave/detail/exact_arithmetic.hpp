/// Stops a build in which the compiler may reorder or fuse arithmetic, since the bits would then
/// depend on where blocks end. hpcweave-c++ removes the flags that allow it; this is for woven
/// files that are compiled by hand, and for flags that hide in a compiler's own wrapper.
#pragma once

#if !defined(HPCWEAVE_NEVER_WOVEN) && !defined(__HPCWEAVE__)

#ifdef HPCWEAVE_WOVEN_WITH

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) ||     \
    defined(__NO_SIGNED_ZEROS__) || __FINITE_MATH_ONLY__
#error "hpcweave: results would depend on the layout; remove -ffast-math, -Ofast and their parts"
#elif __FLT_EVAL_METHOD__ == 2 || __FLT_EVAL_METHOD__ == -1
#error "hpcweave: with x87 arithmetic, results would depend on the layout; use -msse2 -mfpmath=sse"
#endif

#include <cstdio>
#include <cstdlib>

namespace hpcweave::detail {

/// No macro tells of contraction, nor of Clang's reordering, so each woven unit tries them at
/// start.
[[gnu::constructor]] static void insist_on_exact_arithmetic() {
  const volatile double operands[] = {1 + 0x1p-30, 1 - 0x1p-30, 0x1p60, 3};
  const double above = operands[0], below = operands[1], large = operands[2], three = operands[3];
  const volatile double unfused = above * below - 1, in_order = above + large - large,
                        divided = three / 10;
  if (unfused == 0 && in_order == 0 && divided == 0x1.3333333333333p-2) return;
  std::fputs("hpcweave: error: the compiler fused or reordered arithmetic, so results would depend "
             "on the layout; end its flags with -fno-fast-math -ffp-contract=off\n",
             stderr);
  std::_Exit(1);
}

} // namespace hpcweave::detail

#endif

// g++ 12.1 and 12.2 fuse complex products in spite of -ffp-contract=off. These assembler macros
// take the place of the instructions that they do it with.
#if __GNUC__ == 12 && __GNUC_MINOR__ < 3 && defined(__x86_64__)

#ifdef HPCWEAVE_MARK_FUSED_PRODUCTS // The wrapper finds the mark, and compiles the unit again.
#define HPCWEAVE_IF_FUSED ".ident \"hpcweave: fused by \\name\"\n ud2\n"
#else
#define HPCWEAVE_IF_FUSED                                                                          \
  ".error \"hpcweave: this g++ fused a complex product, so results would depend on the layout; "   \
  "add -mno-fma -mno-fma4 -mno-avx512f, or use hpcweave-c++\"\n"
#endif

asm(".ifndef .Lhpcweave_traps_fusion\n"
    ".set .Lhpcweave_traps_fusion, 1\n"
    ".irp stem, vfmaddsub, vfmsubadd\n"
    ".irp form, pd, ps, 132pd, 132ps, 213pd, 213ps, 231pd, 231ps\n"
    ".macro \\stem\\form operands:vararg\n"
    "hpcweave_fused \\stem\n"
    ".endm\n"
    ".endr\n"
    ".endr\n"
    ".macro hpcweave_fused name\n" HPCWEAVE_IF_FUSED ".endm\n"
    ".endif");

#undef HPCWEAVE_IF_FUSED
#endif

#endif
