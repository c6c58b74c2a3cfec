/// Keeps the compiler from reordering, fusing or approximating arithmetic. It would do so in one
/// way in a vectorised loop and in another at a block's edge, and the bits would depend on the
/// layout. <hpcweave/detail/exact_arithmetic.hpp> stops the builds that do not come through here.
#pragma once

#include "words.hpp"

namespace hpcweave::driver {

/// Takes the flags that allow it out of `words`, and returns them. -Ofast becomes -O3.
Words remove_inexact_flags(Words& words);

/// Prints an error at each pragma and attribute in `files` that allows it, and throws if any does.
void refuse_inexact_directives(const Words& files);

/// The flags under which `source` sees the exception flags and the rounding that it asks about.
Words floating_point_environment_flags(const std::string& source);

/// The flags under which `source`, or a header beside it, can declare or define a function of
/// <cmath> itself. `cxxflags` name the functions that hpcweave takes over.
Words maths_declaration_flags(const std::string& source, const Words& cxxflags);

/// g++ 12.1 and 12.2 fuse complex products on x86, whatever -ffp-contract says. With this flag, a
/// unit in which they did still compiles, to an output for which has_fused_products() holds.
inline constexpr const char* mark_fused_products = "-DHPCWEAVE_MARK_FUSED_PRODUCTS";
bool has_fused_products(const std::string& output);

/// Whether `compiler` is one of those two.
bool fuses_products(Words compiler);

/// The flags that stop them, at the price of AVX-512.
inline const Words without_fused_instructions{"-mno-fma", "-mno-fma4", "-mno-avx512f"};

} // namespace hpcweave::driver
