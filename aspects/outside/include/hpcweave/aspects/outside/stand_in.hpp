/// What it takes to define a function of the C library anew. The program's definition comes first
/// in every search, so its shared libraries call it too. The C library's own insides do not.
#pragma once

#include <dlfcn.h>
#include <sys/types.h>

#include <type_traits>

static_assert(std::is_same_v<off_t, off64_t>, "each function also serves under its name with 64");

/// The definition that `name` would have had otherwise.
#define HPCWEAVE_NEXT(name)                                                                        \
  ([] {                                                                                            \
    static const auto next = reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name));         \
    return next;                                                                                   \
  }())

/// Gives the definition of `name` a second symbol.
#define HPCWEAVE_ALSO_AS(name, symbol)                                                             \
  decltype(name) hpcweave_##symbol __asm__(#symbol) __attribute__((weak, alias(#name)))
