/// Settings from the environment, whose names start with HPCWEAVE_.
#pragma once

#include <optional>
#include <string>

namespace hpcweave {

/// Nothing if the variable is unset or empty.
std::optional<std::string> text_setting(const char* name);
/// Likewise. Throws unless the value is a finite number of at least `least`.
std::optional<double> number_setting(const char* name, double least = 0);

} // namespace hpcweave
