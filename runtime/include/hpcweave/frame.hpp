/// How a DSL says what its fields look like in output. For each type that `Series::write` should
/// take, define this in the type's namespace, or as its friend:
///
///   void describe(output::Frame& frame, const Field& field) {
///     frame.add(field.lattice()).on_cells.push_back(
///         {field.name(), output::Format::of<T>(), output::by_address(field.store())});
///   }
///
/// `describe` runs on every task and may run kernels. It moves no values: Sources do that later.
#pragma once

#include <hpcweave/detail/sorted_rows.hpp>
#include <hpcweave/store.hpp>

#include <deque>
#include <variant>

namespace hpcweave::output {

/// One row of an array: the numbers of one cell, point or particle.
struct Format {
  enum class Kind { signed_integer, unsigned_integer, real };

  Kind kind = Kind::real;
  std::size_t number_size = 8, components = 1;

  std::size_t size() const { return number_size * components; }

  /// For a number or an enumeration, or a built-in array or `std::array` of those.
  template <class T> static constexpr Format of() {
    if constexpr (std::is_enum_v<T>) {
      return of<std::underlying_type_t<T>>();
    } else if constexpr (std::is_arithmetic_v<T>) {
      static_assert(sizeof(T) <= 8, "output takes numbers of at most 64 bits");
      if (std::is_floating_point_v<T>) return {Kind::real, sizeof(T)};
      return {std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer, sizeof(T)};
    } else {
      static_assert(requires(T row) { row[0]; }, "output takes numbers and arrays of numbers");
      Format row = of<std::remove_cvref_t<decltype(std::declval<T&>()[0])>>();
      row.components = sizeof(T) / row.number_size;
      return row;
    }
  }
};

/// The values are XDMF's. Nodes come in Gmsh's order, which is VTK's since its version 9.7.
enum class CellShape {
  point = 1,
  line = 2,
  triangle = 4,
  quadrangle = 5,
  tetrahedron = 6,
  pyramid = 7,
  prism = 8,
  hexahedron = 9,
};

/// Takes one array's values, in any order, on the lead task alone.
class Sink {
public:
  virtual ~Sink() = default;

  /// On a Lattice: the rows of `box`, with x running fastest.
  virtual void box(const Box& box, ByteView rows) = 0;
  /// Elsewhere: one row. Rows are written by ascending key, and keys may have gaps.
  virtual void row(Index key, const void* row) = 0;
  /// For `Mesh::cells`: one cell, likewise. A node is the rank of its key among the mesh's points.
  virtual void cell(Index key, CellShape shape, std::span<const Index> nodes) = 0;
  /// Where scratch files go. Any task may ask.
  virtual const std::string& folder() const = 0;
};

/// Collective: feeds a Sink from inside `Store::stream` or `once`. It must run no kernel and change
/// nothing, since a run that resumes from a checkpoint skips it.
using Source = std::function<void(Sink&)>;

// These call advised functions, so no library can hold them. As templates, they are compiled only
// into the programs that use them.

/// A dense Store whose addresses are those of the Lattice's cells or points.
template <class = void> Source by_address(const Store& values) {
  return [&values](Sink& sink) {
    values.stream(
        [&](const Block& block, ByteView rows) { sink.box(values.elements(block), rows); });
  };
}

/// Collective. Calls `visit(key, element)` on the lead task for each element of `values`. `keys`
/// has as many elements in each block, and they are signed integers of 4 or 8 bytes.
template <class = void>
void stream_with_keys(const Store& values, const Store& keys, const std::string& folder,
                      const std::function<void(Index, const std::byte*)>& visit) {
  detail::KeySpool spool(folder, keys.element_size());
  keys.stream([&](const Block&, ByteView bytes) { spool.keep(bytes); });
  values.stream(
      [&](const Block&, ByteView bytes) { spool.pair(bytes, values.element_size(), visit); });
}

/// A dense or ragged Store in the order of `keys`. Each row starts `offset` bytes into its element.
template <class = void>
Source by_key(const Store& values, const Store& keys, std::size_t offset = 0) {
  return [&values, &keys, offset](Sink& sink) {
    stream_with_keys(values, keys, sink.folder(),
                     [&](Index key, const std::byte* element) { sink.row(key, element + offset); });
  };
}

struct Array {
  std::string name;
  Format format;
  Source source;
};

/// Equal cells, whose corners are its points.
struct Lattice {
  std::string name = "grid";
  int dimensions = 1;
  Address cells = ones;
  std::array<double, 3> origin{}, spacing{1, 1, 1};

  bool operator==(const Lattice&) const = default;
};

/// Points joined into cells or, without `cells`, particles. Counts may differ between frames.
struct Mesh {
  std::string name = "mesh";
  const void* identity = nullptr; ///< tells the meshes of one frame apart
  Array points;                   ///< two or three coordinates each; its name is not used
  Source cells;
  /// While this stays the same, and is not 0, frames share one copy of the points and cells.
  std::uint64_t revision = 0;
};

struct Piece {
  std::variant<Lattice, Mesh> geometry;
  std::vector<Array> on_cells, on_points;
};

/// What one call of `Series::write` holds.
class Frame {
public:
  Frame();
  ~Frame();

  /// The piece with that geometry, which is added unless an earlier field did so.
  Piece& add(const Lattice& lattice);
  Piece& add(const Mesh& mesh);

  const std::deque<Piece>& pieces() const { return pieces_; }

private:
  std::deque<Piece> pieces_;
};

} // namespace hpcweave::output
