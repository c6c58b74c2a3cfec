/// Orders of a set's elements in which each block is compact, and so is each task's stretch of
/// blocks, whatever the input's numbering. An order lists the elements' numbers by position. It
/// depends on its arguments alone, so every task finds the same one.
#pragma once

#include <hpcweave/usgrid/rows.hpp>
#include <hpcweave/vec.hpp>

namespace hpcweave::usgrid::detail {

using Order = std::vector<Id>;

/// The length of the blocks of a set of `size`: a power of two that grows with the square root, so
/// that both the blocks and their number grow with the set.
Id block_length(Id size);

/// The position of each element.
std::vector<Id> inverse(std::span<const Id> order);

/// Along the Z-order curve through `points`.
Order z_order(std::span<const Vec3> points);

/// For the nodes of a mesh: Z-order, but in each short stretch by the number of cells that meet at
/// them, so that a processor can predict how long a loop over a node's neighbours is.
Order node_order(std::span<const Vec3> points, const Rows& cells);

/// For a map from a set to itself: nested breadth-first sweeps cut the graph into blocks, and each
/// block keeps the order of the first sweep, in which a regular mesh has constant offsets.
Order graph_order(const Rows& neighbours, Id block);

/// For the rows of a map to `columns` elements of another set, by the columns that they share.
Order shared_column_order(const Rows& rows, Id columns, Id block);

/// For the rows of a map whose columns have `positions`: by the first that each row names.
Order order_like_columns(const Rows& rows, std::span<const Id> positions);

/// For the columns of a map whose rows have `positions`: by the first row that names each.
Order order_like_rows(const Rows& rows, std::span<const Id> positions, Id columns);

} // namespace hpcweave::usgrid::detail
