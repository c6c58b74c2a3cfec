/// Small changes to an order, after which rows in the regular parts of a mesh come in runs: each
/// names the elements after those of the row before. Other rows keep their order.
#pragma once

#include <hpcweave/usgrid/detail/ordering.hpp>

namespace hpcweave::usgrid::detail {

/// Within each `block` of `order`, puts quadrangles or hexahedra that lie alike into lines, and
/// those into layers. Their corners are among `columns` nodes.
void sort_into_lines(Order& order, const Rows& cells, Id columns, Id block);

/// Brings nearby rows together that continue each other, given the `positions` of their columns.
void join_runs(Order& order, const Rows& rows, std::span<const Id> positions);

} // namespace hpcweave::usgrid::detail
