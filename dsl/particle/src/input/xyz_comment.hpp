/// The second line of an XYZ frame. In extended XYZ it holds key=value pairs, of which Properties
/// names the columns and Lattice gives the cell.
#pragma once

#include "particle_rows.hpp"

namespace hpcweave::particle::detail {

class XyzComment {
public:
  /// Reads the current line.
  explicit XyzComment(const TextLines& lines);

  const std::optional<Domain<3>>& cell() const { return cell_; }
  /// Each pair, and the whole line as "comment".
  const std::map<std::string, std::string>& info() const { return info_; }
  bool names_columns() const { return keys_.contains("properties"); }
  /// Those that it names, or else a species and a position.
  std::vector<FileColumn> columns(WordSpan first_row, int dimensions) const;

private:
  static constexpr std::int64_t most_columns = 1 << 15;

  Words values(const std::string& key, std::size_t count) const;
  void read_cell();

  const TextLines& lines_;
  long line_;
  std::map<std::string, std::string> keys_; ///< In lower case.
  std::map<std::string, std::string> info_;
  std::optional<Domain<3>> cell_;
};

} // namespace hpcweave::particle::detail
