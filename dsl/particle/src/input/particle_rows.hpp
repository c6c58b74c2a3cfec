/// Fills a Snapshot from lines that each describe a particle, in columns that the file has named.
#pragma once

#include "id_index.hpp"

#include <hpcweave/particle/input.hpp>

namespace hpcweave::particle::detail {

/// The greatest number of a type.
inline constexpr std::int64_t most_types = 1 << 20;

/// What one word of each line means.
struct FileColumn {
  enum Role { number, logical, text, position, velocity, mass, id, type, species, atomic_number };

  Role role = number;
  std::string name; ///< Columns of one name make one entry of the Snapshot's maps.
  int axis = 0;     ///< Of a position or a velocity.
};

class ParticleRows {
public:
  ParticleRows(const TextLines& lines, std::vector<FileColumn> columns, Snapshot<3>& result);

  /// Reads the current line, which has at least a word for each column.
  void read();
  /// After the last line: checks the ids, and settles the types and their names.
  void finish();

  bool has(FileColumn::Role role) const;

private:
  /// The words of one column, numbered from 1 as they first appear.
  struct Labels {
    std::map<std::string, int, std::less<>> numbers;
    std::vector<std::string> names;
    std::vector<int> of_particles;

    void add(std::string_view word);
    /// What each particle's word says, if all are numbers of types.
    std::optional<std::vector<int>> as_types() const;
  };

  void read_word(const FileColumn& column, std::string_view word);
  bool name_types(const std::vector<int>& types, const Labels& labels);
  void keep(const Labels& labels, FileColumn::Role role);

  const TextLines& lines_;
  std::vector<FileColumn> columns_;
  Snapshot<3>& result_;
  IdIndex index_;
  Labels types_, species_, elements_;
};

} // namespace hpcweave::particle::detail
