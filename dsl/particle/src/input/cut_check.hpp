/// Tells a file that was cut short within its last number from one that an editor saved without the
/// last line break.
#pragma once

#include "text_lines.hpp"

namespace hpcweave::particle::detail {

class CutCheck {
public:
  /// People also type files of some formats. Those are held only to a fixed number of decimals.
  enum Writer { program, anyone };

  explicit CutCheck(Writer writer = program) : writer_(writer) {}

  /// Takes each line with words in turn. Refuses one that the file ends in, if its last word looks
  /// like the start of what the lines above have in that column.
  void see(const TextLines& lines);

private:
  bool looks_cut(std::string_view word) const;
  bool lacks_decimals(std::string_view word) const;

  Writer writer_;
  std::size_t width_ = 0;
  std::vector<std::string> above_; ///< The last words of some lines of that width.
};

} // namespace hpcweave::particle::detail
