/// Finds particles by their ids, which may be sparse and in any order.
#pragma once

#include "text_lines.hpp"

#include <hpcweave/particle/domain.hpp>

namespace hpcweave::particle::detail {

class IdIndex {
public:
  /// Reads the next particle's id on the current line.
  Id add(const TextLines& lines, std::string_view word);
  /// After the last. Refuses an id that is repeated.
  void finish(const TextLines& lines);
  /// After `finish`: how many particles came before that one.
  std::optional<std::size_t> find(Id id) const;

private:
  using Entry = std::pair<Id, std::size_t>;

  std::vector<Entry> entries_;
  std::vector<long> lines_;
};

} // namespace hpcweave::particle::detail
