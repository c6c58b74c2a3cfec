/// Finds particles by their ids, which may be sparse and in any order.
#pragma once

#include "text_lines.hpp"

#include <hpcweave/particle/domain.hpp>

namespace hpcweave::particle::detail {

class IdIndex {
public:
  /// Reads the next particle's id on the current line.
  Id add(const TextLines& lines, std::string_view word);
  /// After the last. Refuses an id that is repeated, unless all are 0, as under LAMMPS's
  /// `atom_modify id no`. Then it has the particles' `ids` count from 1.
  void finish(const TextLines& lines, std::vector<Id>& ids);
  bool lacks_ids() const { return lacks_ids_; }
  /// After `finish`: how many particles came before that one.
  std::optional<std::size_t> find(Id id) const;

private:
  using Entry = std::pair<Id, std::size_t>;

  std::vector<Entry> entries_;
  std::vector<long> lines_;
  bool lacks_ids_ = false;
};

} // namespace hpcweave::particle::detail
