/// Lets weaves with the same flags share the parsing of system headers.
#pragma once

#include "weaver/request.hpp"

namespace hpcweave::weaver {

/// Writes a precompiled header of `text`, unless that has errors or includes more than system
/// headers, and gives the files that it has read. A request with the same `parser_flags` may add
/// `-include-pch OUTPUT` to them, which is ignored if Clang cannot load it.
std::vector<std::string> precompile(const WeaveRequest& request, const std::string& text,
                                    const std::string& output);

} // namespace hpcweave::weaver
