/// Command lines, held as words and never as shell text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hpcweave::driver {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

/// Splits at white space, with the quotes and backslashes of a response file.
Words split_quoted(std::string_view text);

/// Splits at `separator`, dropping empty parts.
Words split_list(std::string_view text, char separator);

/// Replaces each `@file` by the words in that file.
Words expand_response_files(const Words& words);

/// One line from which a POSIX shell gets `words` back.
std::string shell_line(const Words& words);

/// Empty if the variable is not set.
std::string environment_value(const char* name);

} // namespace hpcweave::driver
