#include "xyz_comment.hpp"

#include "readers.hpp"

#include <algorithm>
#include <set>

namespace hpcweave::particle::detail {
namespace {

/// Takes from the front of `text` a word that ends at a blank or one of `stops`, or anything in
/// quotes or brackets.
std::string_view take_token(std::string_view& text, std::string_view stops) {
  const auto take = [&](std::size_t skipped, std::size_t end) {
    const std::string_view token = text.substr(skipped, end - skipped);
    text.remove_prefix(std::min(end + skipped, text.size()));
    return token;
  };
  if (text.empty()) return {};
  if (const std::size_t kind = std::string_view("\"'{[").find(text[0]); kind < 4) {
    const char open = text[0], close = "\"'}]"[kind];
    int depth = 1;
    for (std::size_t i = 1; i < text.size(); ++i) {
      if (text[i] == '\\')
        ++i;
      else if (text[i] == close && --depth == 0)
        return take(1, i);
      else if (text[i] == open)
        ++depth;
    }
    return take(1, text.size());
  }
  return take(0, std::min(text.find_first_of(stops), text.size()));
}

/// The role that a property of this name must have.
FileColumn::Role fixed_role(const std::string& name) {
  if (name == "pos" || name == "positions") return FileColumn::position;
  if (name == "vel" || name == "velo" || name == "velocity" || name == "velocities")
    return FileColumn::velocity;
  if (name == "mass" || name == "masses") return FileColumn::mass;
  if (name == "id") return FileColumn::id;
  return name == "species" ? FileColumn::species : FileColumn::number;
}

/// The role that it takes if it has the right form, and no other property has that role.
FileColumn::Role spare_role(const std::string& name, char type, std::size_t width) {
  if (name == "position" && type == 'r' && width == 3) return FileColumn::position;
  if (width != 1 || type == 'l') return FileColumn::number;
  if (name == "type" || name == "types" || name == "atom_types") return FileColumn::type;
  if ((name == "z" || name == "numbers") && type == 'i') return FileColumn::atomic_number;
  if (name == "ids" && type == 'i') return FileColumn::id;
  const bool names_species = name == "element" || name == "elements" || name == "symbol" ||
                             name == "symbols" || name == "id";
  return names_species && type == 's' ? FileColumn::species : FileColumn::number;
}

struct Property {
  std::string name;
  char type; ///< One of s, r, i and l: string, real, integer, logical.
  std::size_t width;
  FileColumn::Role role;
};

} // namespace

XyzComment::XyzComment(const TextLines& lines) : lines_(lines), line_(lines.number()) {
  std::string_view text = lines.text();
  const auto skip_blanks = [&] {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  };
  for (skip_blanks(); !text.empty(); skip_blanks()) {
    const std::string_view key = take_token(text, " \t=");
    skip_blanks();
    if (!text.starts_with('=')) continue;
    text.remove_prefix(1);
    // ASE writes an empty value as nothing, so the next key may follow.
    const bool is_apart = text.starts_with(' ');
    skip_blanks();
    const std::size_t stop = text.find_first_of(" \t\"'=");
    const bool is_empty = is_apart && stop != std::string_view::npos && text[stop] == '=';
    const std::string_view value = is_empty ? "" : take_token(text, " \t");
    info_[std::string(key)] = keys_[lower_case(key)] = value;
  }
  // ASE tells letter cases apart, so its users may have a key "lattice" or "origin" of their own.
  for (const char* key : {"Lattice", "Origin", "Properties", "pbc"})
    if (const auto exact = info_.find(key); exact != info_.end())
      keys_[lower_case(key)] = exact->second;
  if (keys_.contains("origin") && !info_.contains("Origin") &&
      split(keys_.at("origin"), ",[]").size() != 3)
    keys_.erase("origin");
  info_.emplace("comment", joined(lines.words()));
  read_cell();
}

Words XyzComment::values(const std::string& key, std::size_t count) const {
  Words words = split(keys_.at(key), ",[]");
  if (words.size() != count)
    lines_.fail("'", key, "' needs ", count, " values, but has ", words.size());
  return words;
}

void XyzComment::read_cell() {
  if (!keys_.contains("lattice")) return;
  // A plain file's title may say "lattice = 5.26".
  if (!names_columns() && split(keys_.at("lattice"), ",[]").size() <= 1) return;
  const Words lattice = values("lattice", 9);
  const std::size_t flags =
      keys_.contains("pbc") && split(keys_.at("pbc"), ",[]").size() == 1 ? 1 : 3;
  Domain<3>& box = cell_.emplace();
  if (keys_.contains("origin")) box.lower = lines_.vector(values("origin", 3), "the origin");
  for (int axis = 0; axis < 3; ++axis) {
    set_edge(box, axis,
             lines_.vector(std::span(lattice).subspan(3 * axis), "an entry of the lattice"));
    if (keys_.contains("pbc") && !lines_.logical(values("pbc", flags)[axis % flags]))
      box.sides[axis] = Condition::open;
  }
}

std::vector<FileColumn> XyzComment::columns(WordSpan first_row, int dimensions) const {
  const auto fail = [&](const auto&... parts) { lines_.fail_at(line_, parts...); };
  const Words fields = split(
      names_columns() ? std::string_view(keys_.at("properties")) : "species:S:1:pos:R:3", ":");
  if (fields.size() % 3 != 0) fail("Properties is not a list of name:type:columns");

  std::vector<Property> properties;
  std::set<std::string_view> names;
  std::set<FileColumn::Role> roles;
  std::size_t total = 0;
  for (std::size_t i = 0; i < fields.size(); i += 3) {
    const std::string type = lower_case(fields[i + 1]), name = excerpt(fields[i]);
    if (type.size() != 1 || type.find_first_of("sril") != 0)
      fail("property ", name, " has type ", excerpt(fields[i + 1]), ", not S, R, I or L");
    const std::int64_t width = to_integer(fields[i + 2]).value_or(0);
    if (width < 1 || width > most_columns - std::int64_t(total))
      fail("property ", name, " has the width ", excerpt(fields[i + 2]),
           "; each must have a column or more, and all at most ", most_columns);
    FileColumn::Role role = fixed_role(lower_case(fields[i]));
    if (role == FileColumn::id && type == "s" && total < first_row.size() &&
        !to_integer(first_row[total]))
      role = FileColumn::number;
    const bool is_vector = role == FileColumn::position || role == FileColumn::velocity;
    if (is_vector && width != 3 && width != dimensions)
      fail("property ", name, " must have 3 columns, or 2 for read_particles<2>");
    if (!is_vector && role != FileColumn::number && width != 1)
      fail("property ", name, " must have 1 column");
    if (!names.insert(fields[i]).second ||
        (role != FileColumn::number && !roles.insert(role).second))
      fail("property ", name, " repeats an earlier one");
    properties.push_back({std::string(fields[i]), type[0], std::size_t(width), role});
    total += width;
  }

  std::vector<FileColumn> columns;
  for (auto& [name, type, width, role] : properties) {
    if (role == FileColumn::number) {
      role = spare_role(lower_case(name), type, width);
      if (role == FileColumn::number || !roles.insert(role).second)
        role = type == 's'   ? FileColumn::text
               : type == 'l' ? FileColumn::logical
                             : FileColumn::number;
    }
    for (std::size_t axis = 0; axis < width; ++axis) columns.push_back({role, name, int(axis)});
  }
  if (!roles.contains(FileColumn::position)) fail("Properties lacks pos:R:3");
  return columns;
}

} // namespace hpcweave::particle::detail
