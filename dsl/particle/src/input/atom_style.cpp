#include "atom_style.hpp"

#include <algorithm>
#include <numbers>

namespace hpcweave::particle::detail {
namespace {

struct Definition {
  std::string_view name;
  /// The columns between the id and the position, those after it, and those after the velocity.
  std::string_view before, after = {}, spin = {};
};

constexpr std::string_view dipole = "dipole dipole dipole";
constexpr std::string_view omega = "angular_velocity angular_velocity angular_velocity";
constexpr std::string_view momentum = "angular_momentum angular_momentum angular_momentum";

// As the manual of LAMMPS's read_data lists them, but for template, which is as LAMMPS writes it.
constexpr Definition definitions[] = {
    {"atomic", "type"},
    {"charge", "type charge"},
    {"molecular", "molecule type"},
    {"bond", "molecule type"},
    {"angle", "molecule type"},
    {"full", "molecule type charge"},
    {"sphere", "type diameter density", "", omega},
    {"bpm/sphere", "molecule type diameter density", "", omega},
    {"dipole", "type charge", dipole},
    {"ellipsoid", "type ellipsoidflag density", "", momentum},
    {"line", "molecule type lineflag density", "", omega},
    {"tri", "molecule type triangleflag density", "",
     "angular_velocity angular_velocity angular_velocity "
     "angular_momentum angular_momentum angular_momentum"},
    {"body", "type bodyflag mass", "", momentum},
    {"peri", "type volume density"},
    {"spin", "type", "spin spin spin spin"},
    {"electron", "type charge espin eradius", "", "ervel"},
    {"template", "molecule template_index template_atom type"},
    {"dpd", "type theta"},
    {"edpd", "type edpd_temp edpd_cv"},
    {"mdpd", "type rho"},
    {"sph", "type rho esph cv"},
};

const Definition* find_definition(std::string_view word) {
  const std::string name = lower_case(word);
  for (const Definition& style : definitions)
    if (name == style.name || name.starts_with(std::string(style.name) + '/')) return &style;
  return nullptr;
}

/// Appends the columns of `more` that `columns` lacks.
void extend(Words& columns, std::string_view more) {
  const Words known = columns;
  for (const std::string_view name : split(more))
    if (std::ranges::count(known, name) == 0) columns.push_back(name);
}

AtomStyle simple(const Definition& definition) {
  AtomStyle style{std::string(definition.name), {"id"}, {"id", "vx", "vy", "vz"}};
  for (const std::string_view part : {definition.before, {"x y z"}, definition.after})
    extend(style.atoms, part);
  extend(style.velocities, definition.spin);
  return style;
}

AtomStyle empty_hybrid() {
  AtomStyle style = simple(*find_definition("atomic"));
  style.name = "hybrid";
  return style;
}

AtomStyle with_part(AtomStyle hybrid, const Definition& part) {
  hybrid.name.append(" ").append(part.name);
  extend(hybrid.atoms, part.before);
  extend(hybrid.atoms, part.after);
  extend(hybrid.velocities, part.spin);
  return hybrid;
}

} // namespace

bool AtomStyle::has(std::string_view column) const { return std::ranges::count(atoms, column) > 0; }

std::optional<AtomStyle> named_style(std::string_view text) {
  Words words = split(text, "#");
  if (!words.empty() && lower_case(words[0]) == "atom_style") words.erase(words.begin());
  if (words.empty()) return std::nullopt;
  if (const Definition* definition = find_definition(words[0])) return simple(*definition);
  if (!lower_case(words[0]).starts_with("hybrid")) return std::nullopt;
  std::optional<AtomStyle> hybrid;
  // Other words are the arguments of parts.
  for (const std::string_view word : words)
    if (const Definition* part = find_definition(word))
      hybrid = with_part(hybrid.value_or(empty_hybrid()), *part);
  return hybrid;
}

std::vector<AtomStyle> styles_of(WordSpan parts, bool with_plain) {
  std::vector<AtomStyle> styles{empty_hybrid()};
  for (std::size_t depth = 0, first = 0; depth < 3; ++depth)
    for (const std::size_t end = styles.size(); first < end; ++first)
      for (const std::string_view part : parts) {
        AtomStyle longer = with_part(styles[first], *find_definition(part));
        if (std::ranges::count(styles, longer.atoms, &AtomStyle::atoms) == 0)
          styles.push_back(std::move(longer));
      }
  if (!with_plain) return styles;
  // The empty hybrid has the columns of atomic.
  styles.erase(styles.begin());
  for (std::size_t i = 0; i < parts.size(); ++i)
    styles.insert(styles.begin() + std::ptrdiff_t(i), simple(*find_definition(parts[i])));
  return styles;
}

bool can_hold(std::string_view column, std::string_view word) {
  if (column == "molecule") return to_integer(word).value_or(-1) >= 0;
  if (column == "image") return to_integer(word).has_value();
  if (column.ends_with("flag")) return to_real(word) == 0 || to_real(word) == 1;
  if (column == "diameter") return to_real(word).value_or(-1) >= 0;
  if (column == "density" || column == "mass") return to_real(word).value_or(0) > 0;
  return true;
}

double atom_extent(const Snapshot<3>& atoms, const AtomStyle& style, std::size_t atom) {
  // The atom's values in `column`, if it has the `flag` for them.
  const auto shape = [&](const char* flag, const char* column, std::size_t width) -> const double* {
    if (!style.has(flag) || atoms.columns.at(flag)[atom] == 0) return nullptr;
    const auto values = atoms.columns.find(column);
    const bool fits =
        values != atoms.columns.end() && values->second.size() == width * atoms.ids.size();
    return fits ? &values->second[atom * width] : nullptr;
  };
  constexpr double ball = std::numbers::pi / 6;
  if (const double* d = shape("ellipsoidflag", "shape", 3)) return ball * d[0] * d[1] * d[2];
  if (const double* p = shape("lineflag", "ends", 4)) return std::hypot(p[2] - p[0], p[3] - p[1]);
  if (const double* p = shape("triangleflag", "corners", 9)) {
    const Vec3 a{p[0], p[1], p[2]}, b{p[3], p[4], p[5]}, c{p[6], p[7], p[8]};
    return norm(cross(b - a, c - a)) / 2;
  }
  if (const double* d = shape("diameter", "diameter", 1)) return ball * *d * *d * *d;
  // Among lines and triangles, the other atoms are balls of diameter 1.
  return style.has("lineflag") || style.has("triangleflag") ? ball : 1;
}

} // namespace hpcweave::particle::detail
