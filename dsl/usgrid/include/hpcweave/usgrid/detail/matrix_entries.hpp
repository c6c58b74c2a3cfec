/// Where the entries of element matrices lie in a sparse matrix, which is a field on a map.
#pragma once

#include <hpcweave/usgrid/detail/scatter.hpp>

namespace hpcweave::usgrid::detail {

class MatrixEntries {
public:
  /// Collective. An element's `rows` and `columns` name those of the matrix, whose own links are
  /// `pattern`, with all its rows `placed`. Throws, naming `site`, if it lacks one of the entries.
  MatrixEntries(const Links& pattern, const Rows& placed, const Links& rows, const Links& columns,
                std::source_location site, Combine combine);
  MatrixEntries(const MatrixEntries&) = delete;

  /// Its links have a row for each element: the addresses for its matrix, row by row.
  Scatter& scatter() { return scatter_; }

private:
  Links links_;
  Scatter scatter_{links_};
};

/// For each of `size` rows of a matrix, the columns that any element couples it to, ascending.
Rows couplings_of(const Rows& rows, const Rows& columns, Id size);

} // namespace hpcweave::usgrid::detail
