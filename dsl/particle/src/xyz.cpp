// A frame is a count, a comment, and a line for each particle. In extended XYZ the comment holds
// key=value pairs, of which Properties names the columns and Lattice gives the cell.
#include <hpcweave/particle/input.hpp>

#include "text_lines.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace hpcweave::particle::detail {
namespace {

using Keys = std::map<std::string, std::string_view>;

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

/// Keys are in lower case. A plain comment gives none that matter.
Keys parse_keys(std::string_view text) {
  const auto skip_blanks = [&] {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  };
  Keys keys;
  for (skip_blanks(); !text.empty(); skip_blanks()) {
    const std::string_view key = take_token(text, " \t=");
    skip_blanks();
    if (!text.starts_with('=')) continue;
    text.remove_prefix(1);
    skip_blanks();
    keys[lower_case(key)] = take_token(text, " \t");
  }
  return keys;
}

struct Property {
  enum Role { other, position, velocity, mass, id, species };

  std::string name;
  char type; ///< One of s, r, i and l: string, real, integer, logical.
  std::size_t width;
  Role role = other;
};

Property::Role role_of(const std::string& name) {
  if (name == "pos" || name == "positions") return Property::position;
  if (name == "vel" || name == "velo" || name == "velocity" || name == "velocities")
    return Property::velocity;
  if (name == "mass" || name == "masses") return Property::mass;
  if (name == "id") return Property::id;
  return name == "species" ? Property::species : Property::other;
}

class XyzReader {
public:
  XyzReader(std::istream& input, const std::string& name) : lines_(input, name) {}

  Snapshot<3> read(int frame) {
    for (int skipped = 0;; ++skipped) {
      if (!next_with_words())
        lines_.fail("the file has ", skipped, " frames, so it has no frame ", frame);
      const std::int64_t count = read_count();
      if (skipped == frame) return read_frame(count);
      for (std::int64_t done = 0; done < count; ++done) next_particle(done, count);
    }
  }

private:
  bool next_with_words() {
    while (lines_.next())
      if (words_ = split(lines_.text()); !words_.empty()) return true;
    return false;
  }

  /// Moves on to the comment.
  std::int64_t read_count() {
    const std::int64_t count = lines_.integer(words_[0], "the number of particles", 0);
    if (!lines_.next()) lines_.fail("the file ends before its comment line; is it truncated?");
    return count;
  }

  void next_particle(std::int64_t done, std::int64_t count) {
    if (!next_with_words())
      lines_.fail("the file ends after ", done, " of ", count,
                  " particles; is it truncated, or is its comment line missing?");
  }

  Snapshot<3> read_frame(std::int64_t count) {
    const Keys keys = parse_keys(lines_.text());
    read_cell(keys);
    const auto declared = keys.find("properties");
    read_properties(declared != keys.end() ? declared->second : "species:S:1:pos:R:3");
    for (std::int64_t done = 0; done < count; ++done) {
      next_particle(done, count);
      // Plain files often have further columns, which nothing explains.
      if (words_.size() < columns_ || (words_.size() > columns_ && declared != keys.end()))
        lines_.fail("expected ", columns_, " columns, but the line has ", words_.size());
      read_particle();
    }
    if (next_with_words() && words_.size() >= columns_)
      lines_.fail("there are more particles than the count of ", count);
    derive_velocities();
    return std::move(result_);
  }

  bool logical(std::string_view word) const {
    const std::string text = lower_case(word);
    if (text == "t" || text == "true" || text == "1") return true;
    if (text == "f" || text == "false" || text == "0") return false;
    lines_.fail(excerpt(word), " is neither T nor F");
  }

  Words values(const Keys& keys, const std::string& key, std::size_t count) const {
    Words words = split(keys.at(key), ",[]");
    if (words.size() != count)
      lines_.fail("'", key, "' needs ", count, " values, but has ", words.size());
    return words;
  }

  void read_cell(const Keys& keys) {
    if (!keys.contains("lattice")) return;
    const Words lattice = values(keys, "lattice", 9);
    Domain<3>& box = result_.domain.emplace();
    if (keys.contains("origin")) box.lower = lines_.vector(values(keys, "origin", 3), "the origin");
    for (int axis = 0; axis < 3; ++axis) {
      Vec3 edge = lines_.vector(std::span(lattice).subspan(3 * axis), "an entry of the lattice");
      const double length = std::exchange(edge[axis], 0);
      // Cells made from lengths and angles carry cos(90 degrees), which rounds to 6e-17.
      if (norm(edge) > 1e-14 * std::abs(length))
        lines_.fail("the cell is triclinic or rotated; only boxes along the axes are supported");
      if (length < 0) lines_.fail("the cell has a negative length");
      box.upper[axis] = box.lower[axis] + length;
      if (keys.contains("pbc") && !logical(values(keys, "pbc", 3)[axis]))
        box.sides[axis] = Condition::open;
    }
  }

  void read_properties(std::string_view text) {
    const Words fields = split(text, ":");
    if (fields.size() % 3 != 0) lines_.fail("Properties is not a list of name:type:columns");
    std::set<std::string> names;
    std::set<Property::Role> roles;
    for (std::size_t i = 0; i < fields.size(); i += 3) {
      const std::string type = lower_case(fields[i + 1]), name = excerpt(fields[i]);
      if (type.size() != 1 || type.find_first_of("sril") != 0)
        lines_.fail("property ", name, " has type ", excerpt(fields[i + 1]), ", not S, R, I or L");
      const Property property{
          std::string(fields[i]), type[0],
          std::size_t(lines_.integer(fields[i + 2], "a property's width", 1, 1 << 15)),
          role_of(lower_case(fields[i]))};
      const bool is_vector =
          property.role == Property::position || property.role == Property::velocity;
      if (property.role != Property::other && property.width != (is_vector ? 3 : 1))
        lines_.fail("property ", name, " must have ", is_vector ? "3 columns" : "1 column");
      if (!names.insert(property.name).second ||
          (property.role != Property::other && !roles.insert(property.role).second))
        lines_.fail("property ", name, " repeats an earlier one");
      columns_ += property.width;
      properties_.push_back(property);
    }
    if (!roles.contains(Property::position)) lines_.fail("Properties lacks pos:R:3");
    has_masses_ = roles.contains(Property::mass);
    has_velocities_ = roles.contains(Property::velocity);
  }

  void read_particle() {
    result_.ids.push_back(Id(result_.ids.size()) + 1);
    result_.velocities.emplace_back();
    result_.masses.push_back(1);
    result_.types.push_back(1);
    std::span<const std::string_view> rest = words_;
    for (const Property& property : properties_) {
      read_property(property, rest.first(property.width));
      rest = rest.subspan(property.width);
    }
  }

  void read_property(const Property& property, std::span<const std::string_view> words) {
    switch (property.role) {
    case Property::position:
      result_.positions.push_back(lines_.vector(words, "a coordinate"));
      break;
    case Property::velocity: result_.velocities.back() = lines_.vector(words, "a velocity"); break;
    case Property::id: result_.ids.back() = index_.add(lines_, words[0]); break;
    case Property::species: result_.types.back() = type_of(words[0]); break;
    case Property::mass:
      result_.masses.back() = lines_.real(words[0], "the mass");
      if (result_.masses.back() <= 0) lines_.fail("the mass is not positive");
      break;
    case Property::other:
      if (property.type == 's') break;
      for (const std::string_view word : words)
        result_.columns[property.name].push_back(
            property.type == 'l' ? logical(word) : lines_.real(word, property.name));
    }
  }

  int type_of(std::string_view species) {
    const auto [type, is_new] = types_.try_emplace(std::string(species), int(types_.size()) + 1);
    if (is_new) result_.species.emplace_back(species);
    return type->second;
  }

  /// ASE writes momenta instead.
  void derive_velocities() {
    const auto momenta = result_.columns.find("momenta");
    if (has_velocities_ || !has_masses_ || momenta == result_.columns.end() ||
        momenta->second.size() != 3 * result_.ids.size())
      return;
    for (std::size_t i = 0; i < result_.ids.size(); ++i)
      result_.velocities[i] =
          Vec3::from([&](int axis) { return momenta->second[3 * i + axis]; }) / result_.masses[i];
  }

  TextLines lines_;
  Words words_;
  std::vector<Property> properties_;
  std::size_t columns_ = 0;
  bool has_masses_ = false, has_velocities_ = false;
  std::map<std::string, int> types_;
  IdIndex index_;
  Snapshot<3> result_;
};

} // namespace

Snapshot<3> read_xyz(std::istream& input, const std::string& name, int frame) {
  return XyzReader(input, name).read(frame);
}

} // namespace hpcweave::particle::detail
