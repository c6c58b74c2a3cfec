/// Makes a program fail to link if its units that use hpcweave were not all woven alike. Such units
/// hold different bodies for one inline function, and the linker would pick among them in silence.
///
/// Each unit defines one symbol, whose name is the message, in a COMDAT group named for the unit's
/// aspects. The linker keeps one copy of each group, so only different aspects give a duplicate.
/// It does not look into shared libraries, so the units also compare their aspects at start.
/// A unit that neither holds nor calls an advised function, as those of hpcweave's own libraries
/// do not, opts out by defining HPCWEAVE_NEVER_WOVEN.
#pragma once

#include <hpcweave/detail/exact_arithmetic.hpp>

#if defined(__ELF__) && !defined(HPCWEAVE_NEVER_WOVEN) && !defined(__HPCWEAVE__)

#include <cstdio>
#include <cstdlib>

// The weaver opens each woven file with its own definition.
#ifndef HPCWEAVE_WOVEN_WITH
#define HPCWEAVE_WOVEN_WITH no_aspects
#endif

#define HPCWEAVE_QUOTE_EXPANDED(text) #text
#define HPCWEAVE_QUOTE(text) HPCWEAVE_QUOTE_EXPANDED(text)
#define HPCWEAVE_GROUP "hpcweave_woven_with_" HPCWEAVE_QUOTE(HPCWEAVE_WOVEN_WITH)
#define HPCWEAVE_MESSAGE "hpcweave_error__units_were_woven_with_different_aspects_or_not_woven"

namespace hpcweave::detail {

// Never called. At file scope, Clang's link-time optimiser would see the symbol but not its group.
[[gnu::used]] inline void HPCWEAVE_WOVEN_WITH() {
  asm(".pushsection .rodata." HPCWEAVE_GROUP ",\"aG\",%progbits," HPCWEAVE_GROUP ",comdat\n"
      ".globl " HPCWEAVE_MESSAGE "\n"
      ".hidden " HPCWEAVE_MESSAGE "\n" HPCWEAVE_GROUP ":\n" HPCWEAVE_MESSAGE ":\n"
      ".byte 0\n"
      ".popsection");
}

[[gnu::visibility("default")]] inline const char* first_units_aspects = nullptr;

[[gnu::constructor]] static void insist_on_same_aspects() {
  if (!first_units_aspects) first_units_aspects = HPCWEAVE_GROUP;
  if (__builtin_strcmp(first_units_aspects, HPCWEAVE_GROUP) == 0) return;
  std::fputs("hpcweave: error: the program and a shared library were woven with different aspects, "
             "or one was not woven; build both with the same\n",
             stderr);
  std::_Exit(1);
}

} // namespace hpcweave::detail

#undef HPCWEAVE_MESSAGE
#undef HPCWEAVE_GROUP
#undef HPCWEAVE_QUOTE
#undef HPCWEAVE_QUOTE_EXPANDED

#endif
