/// The summary of a unit that is compiled without being woven, so that kernels may call into it.
#pragma once

#include <string>
#include <vector>

namespace hpcweave::safety {

/// What to compile after `text`, the C or C++ source at `path`. Empty if Clang cannot read it; the
/// link-time check then refuses the calls that lead there.
std::string summary_text_of_plain_unit(const std::string& text, const std::string& path,
                                       std::vector<std::string> parser_flags);

} // namespace hpcweave::safety
