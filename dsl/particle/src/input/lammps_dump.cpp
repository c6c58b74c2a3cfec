// A frame of a text dump is a list of items, each a line "ITEM: NAME" and lines of values. The item
// ATOMS comes last, and names its columns.
#include "cut_check.hpp"
#include "particle_rows.hpp"
#include "readers.hpp"

#include <algorithm>
#include <set>

namespace hpcweave::particle::detail {
namespace {

using Names = std::array<std::string_view, 3>;

struct Coordinates {
  Names names;
  bool are_scaled; ///< They are fractions of the box's edges.
};

/// The first that a dump has gives the positions. Those with a u are not wrapped into the box.
constexpr Coordinates kinds_of_coordinates[] = {{{"x", "y", "z"}, false},
                                                {{"xu", "yu", "zu"}, false},
                                                {{"xs", "ys", "zs"}, true},
                                                {{"xsu", "ysu", "zsu"}, true}};

FileColumn column_named(std::string_view spelling) {
  static const Words known = split("id type mass mol q element typelabel vx vy vz ix iy iz x y z "
                                   "xu yu zu xs ys zs xsu ysu zsu");
  const std::string name = lower_case(spelling);
  if (std::ranges::count(known, name) == 0) return {FileColumn::number, std::string(spelling)};
  if (name == "id") return {FileColumn::id, "id"};
  if (name == "type") return {FileColumn::type, "type"};
  if (name == "mass") return {FileColumn::mass, "mass"};
  return {FileColumn::number, name == "mol" ? "molecule" : name == "q" ? "charge" : name};
}

class DumpReader {
public:
  DumpReader(TextLines& lines, int dimensions)
      : lines_(lines), words_(lines.words()), dimensions_(dimensions) {}

  Snapshot<3> read(int frame) {
    lines_.next_with_words();
    for (int skipped = 0;; ++skipped) {
      if (words_.empty())
        lines_.fail("the file has ", skipped, " frames, so it has no frame ", frame);
      const std::int64_t count = read_items();
      if (skipped == frame) return read_atoms(count);
      for (std::int64_t done = 0; done < count; ++done) next_atom(done, count);
      end_frame(count);
    }
  }

private:
  bool is_item() const {
    return !words_.empty() && words_[0].ends_with(':') && lower_case(words_[0]) == "item:";
  }

  /// Moves to a line of an item's values.
  void next_values(std::size_t count, std::string_view what) {
    if (!lines_.next_with_words()) lines_.fail("the file ends before ", what, "; is it truncated?");
    if (words_.size() != count) lines_.fail("expected ", what, ", found ", excerpt(lines_.text()));
  }

  /// Stops at the item ATOMS, and gives their number.
  std::int64_t read_items() {
    std::optional<std::int64_t> count;
    // Only the first frame names the units.
    std::erase_if(result_.info, [](const auto& entry) { return entry.first != "units"; });
    result_.domain.reset();
    for (;;) {
      if (words_.empty()) lines_.fail("the file ends before 'ITEM: ATOMS'; is it truncated?");
      if (!is_item()) lines_.fail("expected a line 'ITEM: ...', found ", excerpt(lines_.text()));
      const std::string name = lower_case(joined(std::span(words_).subspan(1)));
      if (name == "atoms" || name.starts_with("atoms ")) break;
      if (name == "number of atoms") {
        next_values(1, "the number of atoms");
        count = lines_.integer(words_[0], "the number of atoms", 0);
        lines_.next_with_words();
      } else if (name.starts_with("box bounds")) {
        read_box(split(std::string_view(name).substr(std::string_view("box bounds").size())));
        lines_.next_with_words();
      } else if (name.starts_with("number of ")) {
        lines_.fail("this dump does not list atoms; write one of style atom or custom");
      } else {
        std::string& value = result_.info[name];
        while (lines_.next_with_words() && !is_item())
          value.append(value.empty() ? "" : "\n").append(joined(words_));
      }
    }
    if (!count || !result_.domain)
      lines_.fail("the frame lacks 'ITEM: ", count ? "BOX BOUNDS" : "NUMBER OF ATOMS", "'");
    return *count;
  }

  /// `flags` may name a triclinic form, and then the conditions on the sides, as in "pp pp fm".
  void read_box(const Words& flags) {
    const bool has_edges = !flags.empty() && flags[0] == "abc";
    const bool has_tilts = !flags.empty() && flags[0] == "xy";
    const WordSpan sides =
        WordSpan(flags).subspan(std::min<std::size_t>(flags.size(), has_edges   ? 2
                                                                    : has_tilts ? 3
                                                                                : 0));
    if (!sides.empty() && sides.size() != 3) lines_.fail("expected three boundaries, such as pp");
    Domain<3>& box = result_.domain.emplace();
    result_.info["boundary"] = joined(sides);
    Vec3 tilts{};
    for (int axis = 0; axis < 3; ++axis) {
      if (!sides.empty() && sides[axis] != "pp") box.sides[axis] = Condition::open;
      next_values(has_edges ? 4 : has_tilts ? 3 : 2, "the bounds along an axis");
      box.lower[axis] = lines_.real(words_[has_edges ? 3 : 0], "a bound");
      if (has_edges)
        set_edge(box, axis, lines_.vector(words_, "an edge"));
      else
        box.upper[axis] = lines_.real(words_[1], "a bound");
      if (has_tilts) tilts[axis] = lines_.real(words_[2], "a tilt");
    }
    if (!has_tilts) return;
    // The bounds are those of the upright box around the leaning one.
    const auto [xy, xz, yz] = tilts.components;
    box.lower -= {std::min({0.0, xy, xz, xy + xz}), std::min(0.0, yz), 0};
    box.upper -= {std::max({0.0, xy, xz, xy + xz}), std::max(0.0, yz), 0};
    box.tilt[1] = {xy, 0, 0};
    box.tilt[2] = {xz, yz, 0};
  }

  void next_atom(std::int64_t done, std::int64_t count) {
    if (!lines_.next_with_words() || is_item())
      lines_.fail("the frame ends after ", done, " of ", count, " atoms; is the file truncated?");
  }

  void end_frame(std::int64_t count) {
    if (lines_.next_with_words() && !is_item())
      lines_.fail("there are more atoms than the count of ", count);
  }

  FileColumn* find(std::string_view name) {
    const auto column = std::ranges::find(columns_, name, &FileColumn::name);
    return column == columns_.end() ? nullptr : &*column;
  }

  /// Gives the columns `names` that role, if there is one for each dimension.
  bool take_vector(const Names& names, FileColumn::Role role) {
    for (int axis = 0; axis < dimensions_; ++axis)
      if (find(names[axis]) == nullptr) return false;
    for (int axis = 0; axis < 3; ++axis)
      if (FileColumn* column = find(names[axis])) *column = {role, column->name, axis};
    return true;
  }

  /// Gives the kind of the positions.
  const Coordinates& read_columns() {
    std::set<std::string> names;
    for (const std::string_view name : std::span(words_).subspan(2))
      if (!names.insert(columns_.emplace_back(column_named(name)).name).second)
        lines_.fail("the column ", excerpt(name), " is repeated");
    for (const char* name : {"element", "typelabel"})
      if (FileColumn* column = find(name)) column->role = FileColumn::text;
    if (FileColumn* names = find("typelabel") ? find("typelabel") : find("element"))
      names->role = FileColumn::species;
    for (int axis = 0; axis < 3; ++axis)
      if (FileColumn* column = find(Names{"vx", "vy", "vz"}[axis]))
        *column = {FileColumn::velocity, column->name, axis};
    if (FileColumn* x = find("ix"), *y = find("iy"), *z = find("iz"); x && y && z && x < y && y < z)
      x->name = y->name = z->name = "image";
    for (const Coordinates& kind : kinds_of_coordinates)
      if (take_vector(kind.names, FileColumn::position)) return kind;
    // Some axes may be wrapped and others not.
    for (const std::size_t kind : {0, 2}) {
      Names names = kinds_of_coordinates[kind].names;
      for (int axis = 0; axis < 3; ++axis)
        if (find(names[axis]) == nullptr) names[axis] = kinds_of_coordinates[kind + 1].names[axis];
      if (take_vector(names, FileColumn::position)) return kinds_of_coordinates[kind];
    }
    lines_.fail("the columns include no position, such as ", dimensions_ == 2 ? "x y" : "x y z");
  }

  Snapshot<3> read_atoms(std::int64_t count) {
    const Coordinates& coordinates = read_columns();
    ParticleRows rows(lines_, columns_, result_);
    CutCheck cut_check;
    for (std::int64_t done = 0; done < count; ++done) {
      next_atom(done, count);
      if (words_.size() != columns_.size())
        lines_.fail("expected ", columns_.size(), " columns, but the line has ", words_.size());
      cut_check.see(lines_);
      rows.read();
    }
    rows.finish();
    if (coordinates.are_scaled) unscale();
    end_frame(count);
    return std::move(result_);
  }

  void unscale() {
    const Domain<3>& box = *result_.domain;
    for (Vec3& at : result_.positions) {
      at = box.lower + at[0] * box.edge(0) + at[1] * box.edge(1) + at[2] * box.edge(2);
      if (!std::ranges::all_of(at, [](double x) { return std::isfinite(x); }))
        lines_.fail("a scaled position in this frame is too large");
    }
  }

  TextLines& lines_;
  const Words& words_;
  int dimensions_;
  std::vector<FileColumn> columns_;
  Snapshot<3> result_;
};

} // namespace

Snapshot<3> read_lammps_dump(TextLines& lines, int frame, int dimensions) {
  return DumpReader(lines, dimensions).read(frame);
}

} // namespace hpcweave::particle::detail
