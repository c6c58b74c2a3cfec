/// How a unit that is summarised but not woven, perhaps in C, tells digests what its functions
/// read.
///
/// It includes no header and needs no library. It refers weakly to these functions, and calls them
/// as it is loaded if the program has them. Their number changes with the tables of layouts.hpp.
#pragma once

#include <hpcweave/weaving/layouts.hpp>

namespace hpcweave::weaving {

/// Each variable that can change leads to it. The initialiser of a local static that is not woven
/// must not, since nothing tells when that runs.
inline constexpr Key changeable_variable = 5;

/// The node of what such units read on behalf of a function, a virtual method or a signature.
constexpr Key if_summarised(Key callee) { return callee * 0x9e3779b97f4a7c15 + 5; }

} // namespace hpcweave::weaving

extern "C" {

/// Starts a unit, to which the calls below refer. `tables` has those of Layouts in order: for each
/// its length and then its entries' members, as hexadecimal numbers between spaces.
void hpcweave_plain_unit_1(const char* tables);
/// `global` is an index into that table, and `name` is for errors.
void hpcweave_plain_variable_1(unsigned global, const char* name,
                               const volatile void* (*address)());
/// As `list_out_of_reach`.
void hpcweave_plain_out_of_reach_1(hpcweave::weaving::Key key, const char* text);
/// As `setting`.
const volatile void* hpcweave_plain_setting_1(const char* name);
void hpcweave_plain_array_1(const volatile void* first, std::size_t bytes);
/// `root` is an index into that table, and `type` is its std::type_info.
void hpcweave_plain_type_1(unsigned root, const void* type);
}
