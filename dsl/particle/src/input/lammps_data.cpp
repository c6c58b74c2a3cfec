// After its header, a data file has sections. A section is a line that names it, and then lines
// that start with a number or with the label of a type.
#include "cut_check.hpp"
#include "data_header.hpp"
#include "particle_rows.hpp"
#include "readers.hpp"
#include "style_search.hpp"

#include <algorithm>

namespace hpcweave::particle::detail {
namespace {

/// The sections that have as many lines as the header counts, beside Bodies, whose lines vary.
constexpr std::string_view counted[] = {"atoms",     "bonds",     "angles",
                                        "dihedrals", "impropers", "ellipsoids",
                                        "lines",     "triangles", "bodies"};

/// Sections that would go unnoticed among the extra ones if they lost their last letter.
constexpr std::string_view misspelt[] = {"atom",  "velocity", "mass",    "bond",
                                         "angle", "dihedral", "improper"};

/// The column of the Snapshot for a name that `fix property/atom` gives.
std::string property_name(std::string_view name) {
  const std::string known = lower_case(name);
  if (known == "mol" || known == "molecules") return "molecule";
  if (known == "q" || known == "charges") return "charge";
  return known == "rmass" ? "mass" : std::string(name);
}

/// Whether `fix property/atom` has such a property that its user has named, which may be an array.
bool is_custom_property(std::string_view name) {
  return std::ranges::any_of(std::array{"i_", "d_", "i2_", "d2_"},
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

bool is_property(std::string_view name) {
  return is_custom_property(name) || name == "mol" || name == "q" || name == "rmass";
}

/// A hybrid has masses for its types even if each atom has its own.
bool lacks_type_masses(const AtomStyle& style) {
  return style.has_own_masses() && !style.is_hybrid();
}

class DataReader {
public:
  DataReader(TextLines& lines, std::string_view atom_style)
      : lines_(lines), words_(lines.words()), chosen_style_(atom_style),
        header_(read_data_header(lines)) {}

  Snapshot<3> read() {
    result_.domain = header_.box;
    result_.info["comment"] = header_.title;
    for (const auto& [name, count] : header_.counts) result_.info[name] = std::to_string(count);
    while (!words_.empty()) read_section();
    for (const std::string_view name : counted)
      if (const auto count = header_.count(std::string(name));
          count > 0 && !sections_.contains(name))
        lines_.fail("the header promises ", count, " ", name,
                    ", but the file ends without their section; is it truncated?");
    settle_masses();
    if (result_.species.empty() && std::ssize(mass_names_) == header_.count("atom types"))
      for (const auto& [type, name] : mass_names_) result_.species.push_back(name);
    return std::move(result_);
  }

private:
  // Sections and their lines.

  void advance() {
    if (lines_.next_with_words() && is_from_lammps()) cut_check_.see(lines_);
  }

  bool is_from_lammps() const {
    return header_.title.starts_with("LAMMPS data file via write_data");
  }

  /// `fix property/atom` gives its section the id of the fix, which may be a number.
  bool is_title_of_fix() const {
    if (words_.size() != 1) return false;
    const Words names = split(lines_.comment());
    return !names.empty() && is_property(names[0]);
  }

  bool in_section() const {
    const auto is_label = [&](const auto& kind) { return kind.second.contains(words_[0]); };
    return !words_.empty() && !is_title_of_fix() &&
           (starts_as_number(words_[0]) || std::ranges::any_of(labels_, is_label));
  }

  void read_lines(std::int64_t count, const std::function<void()>& read_line) {
    for (std::int64_t done = 0; done < count; ++done) {
      advance();
      if (!in_section())
        lines_.fail("section ", heading_, " has only ", done, " of its ", count, " lines before ",
                    words_.empty() ? "the file ends; is it truncated?" : excerpt(lines_.text()));
      read_line();
    }
    advance();
    if (in_section()) lines_.fail("section ", heading_, " has more than its ", count, " lines");
  }

  void expect_words(std::size_t count, std::string_view what) const {
    if (words_.size() != count)
      lines_.fail("expected ", what, ", but the line has ", words_.size(), " columns");
  }

  void read_section() {
    const std::string title = joined(words_), name = lower_case(title);
    heading_ = excerpt(lines_.text());
    if (!sections_.insert(name).second) lines_.fail("this is the second section ", excerpt(title));
    if (const Words comment = split(lines_.comment()); !comment.empty())
      result_.info[title] = joined(comment);

    if (name == "atoms") return read_atoms();
    if (name == "masses") return read_lines(header_.count("atom types"), [&] { read_mass(); });
    if (name.ends_with(" type labels")) return read_labels(title, name.substr(0, name.find(' ')));
    if (name == "velocities") return read_velocities();
    if (name == "bonds") return read_connections("bond", result_.bonds);
    if (name == "angles") return read_connections("angle", result_.angles);
    if (name == "dihedrals") return read_connections("dihedral", result_.dihedrals);
    if (name == "impropers") return read_connections("improper", result_.impropers);
    if (name == "ellipsoids")
      return read_per_atom(header_.count(name), split("shape shape shape quat quat quat quat"));
    if (name == "lines") return read_per_atom(header_.count(name), Words(4, "ends"));
    if (name == "triangles") return read_per_atom(header_.count(name), Words(9, "corners"));
    if (std::ranges::count(misspelt, name) > 0)
      lines_.fail(excerpt(title), " is not a section of LAMMPS; their names are in the plural");
    read_extra_section(title);
  }

  // Types.

  /// `kind` is "atom", "bond" and so on. Only atoms' types must be counted in the header.
  std::optional<int> find_type(const std::string& kind, std::string_view word) const {
    if (const auto number = to_integer(word))
      return *number >= 1 && *number <= type_count(kind) ? std::optional(int(*number))
                                                         : std::nullopt;
    const auto labels = labels_.find(kind);
    if (labels == labels_.end() || !labels->second.contains(word)) return std::nullopt;
    return labels->second.find(word)->second;
  }

  std::int64_t type_count(const std::string& kind) const {
    const auto count = header_.counts.find(kind + " types");
    return count != header_.counts.end() ? count->second : most_types;
  }

  int type(const std::string& kind, std::string_view word) const {
    if (const auto number = find_type(kind, word)) return *number;
    lines_.fail("the ", kind, " type is ", excerpt(word),
                ", which is no label and no number from 1 to ", type_count(kind));
  }

  void read_labels(const std::string& title, const std::string& kind) {
    std::map<int, std::string> names;
    read_lines(header_.count(kind + " types"), [&] {
      expect_words(2, "a type and a label");
      const int number = type(kind, words_[0]);
      if (starts_as_number(words_[1])) lines_.fail("a label cannot start like a number");
      if (!names.emplace(number, words_[1]).second ||
          !labels_[kind].emplace(words_[1], number).second)
        lines_.fail("the type or its label is repeated");
      result_.sections[title].emplace_back(words_.begin(), words_.end());
    });
    if (kind != "atom") return;
    result_.species.clear();
    for (const auto& [number, name] : names) result_.species.push_back(name);
  }

  void read_mass() {
    expect_words(2, "a type and a mass");
    const double mass = lines_.real(words_[1], "the mass");
    if (mass <= 0) lines_.fail("the mass is not positive");
    const int number = type("atom", words_[0]);
    if (!masses_.emplace(number, mass).second) lines_.fail("the type is repeated");
    // ASE, OVITO and VMD name the type in a comment, and OVITO's names may have blanks.
    const Words name = split(lines_.comment());
    if (name.size() == 1 || (!name.empty() && header_.title.find("by OVITO") != std::string::npos))
      mass_names_[number] = joined(name);
    result_.sections["Masses"].emplace_back(words_.begin(), words_.end());
  }

  // Atoms.

  /// `write_data` puts the style in the section's comment, but no hybrid's parts. People put
  /// anything there.
  AtomStyle choose_style() {
    const std::string_view hint = chosen_style_.empty() ? lines_.comment() : chosen_style_;
    if (auto style = named_style(hint)) return *style;
    const bool is_hybrid = lower_case(hint).find("hybrid") != std::string::npos;
    if (!is_hybrid && !chosen_style_.empty())
      lines_.fail("the atom style ", excerpt(chosen_style_), " is not one that can be read");
    if (header_.count("atoms") == 0) return *named_style("atomic");
    return infer_style(is_hybrid);
  }

  /// Looks through the rest of the file, and comes back.
  AtomStyle infer_style(bool is_hybrid) {
    // LAMMPS counts a kind of shape only in styles that have it.
    std::set<std::string> counted_names;
    for (const auto& [name, count] : header_.counts)
      if (count > 0 || is_from_lammps()) counted_names.insert(name);
    StyleSearch search(is_hybrid, counted_names, header_.box,
                       [&](std::string_view word) { return find_type("atom", word); });
    const long title_line = lines_.number();
    lines_.mark();
    for (advance(); in_section(); advance()) {
      search.see_atom(words_);
      if (search.count() == 0)
        lines_.fail("no common atom style fits the atoms down to this one, of ", words_.size(),
                    " columns; if the types and numbers are right, name the style, as in "
                    "'Atoms # full'");
    }
    if (words_.empty() && lines_.number() == title_line)
      lines_.fail("the file ends before its atoms; is it truncated?");
    search.prefer_image_flags();
    const bool has_masses = weigh_sections(search);

    const auto [styles, is_certain] = search.finish();
    if (!is_certain) {
      std::string names;
      for (const AtomStyle& style : styles)
        names += (names.empty() ? "'" : " or '") + style.name + "'";
      lines_.fail_at(title_line, "the columns may be of style ", names,
                     "; name it, as in 'Atoms # ", styles[0].name,
                     "', or in the option atom_style of read_particles");
    }
    if (has_masses && lacks_type_masses(styles[0]))
      lines_.fail_at(title_line, "the columns fit style '", styles[0].name, "', but that has no ",
                     "section Masses; name the style, as in 'Atoms # hybrid molecular charge'");
    lines_.rewind();
    return styles[0];
  }

  /// Tells the search what the header and the sections after Atoms say. Gives whether the file has
  /// Masses.
  bool weigh_sections(StyleSearch& search) {
    bool has_masses = sections_.contains("masses");
    for (; !words_.empty() && search.count() > 1; advance()) {
      if (in_section()) continue;
      const std::string name = lower_case(joined(words_));
      has_masses |= name == "masses";
      if (name != "velocities") continue;
      advance();
      search.insist(
          [&](const AtomStyle& style) { return style.velocities.size() == words_.size(); });
    }
    if (header_.count("bonds") > 0 || header_.count("bond types") > 0)
      search.prefer([](const AtomStyle& style) { return style.has("molecule"); });
    if (has_masses) search.prefer(std::not_fn(lacks_type_masses));
    return has_masses;
  }

  void read_atoms() {
    style_ = choose_style();
    result_.info["atom_style"] = style_.name;
    Words columns = style_.atoms;
    read_lines(header_.count("atoms"), [&] {
      if (result_.ids.empty() && words_.size() > columns.size())
        columns.resize(columns.size() + 3, "image");
      if (words_.size() != columns.size())
        lines_.fail("expected the ", style_.atoms.size(), " columns of atom style '", style_.name,
                    "'", columns.size() > style_.atoms.size() ? " and 3 image flags" : "",
                    ", but the line has ", words_.size());
      result_.positions.emplace_back();
      for (std::size_t i = 0; i < columns.size(); ++i) read_atom_word(columns[i], words_[i]);
    });
    index_.finish(lines_, result_.ids);
    result_.velocities.resize(result_.ids.size());
  }

  void read_atom_word(std::string_view column, std::string_view word) {
    if (column == "id") return result_.ids.push_back(index_.add(lines_, word));
    if (column == "type") return result_.types.push_back(type("atom", word));
    if (column.size() == 1) {
      result_.positions.back()[column[0] - 'x'] = lines_.real(word, "a coordinate");
      return;
    }
    if (!can_hold(column, word))
      lines_.fail(excerpt(word), " cannot be the ", column, " of atom style '", style_.name, "'");
    result_.columns[std::string(column)].push_back(lines_.real(word, column));
  }

  // What refers to atoms.

  void require_atoms() const {
    if (!sections_.contains("atoms")) lines_.fail(heading_, " must come after Atoms");
  }

  std::size_t atom(std::string_view word) const {
    const Id id = lines_.integer(word, "the id", 0);
    const auto index = index_.find(id);
    if (index_.lacks_ids()) lines_.fail(heading_, " needs atoms with ids, but all have the id 0");
    if (!index) lines_.fail("no atom has id ", id);
    return *index;
  }

  void read_velocities() {
    require_atoms();
    read_per_atom(header_.count("atoms"), WordSpan(style_.velocities).subspan(1));
  }

  /// Reads lines of an id and a number for each of `names`. Atoms without a line get zeros.
  void read_per_atom(std::int64_t count, WordSpan names) {
    require_atoms();
    struct Target {
      std::vector<double>* column; ///< Null for the velocity.
      std::size_t offset, width;
    };
    std::vector<Target> targets;
    std::map<std::string_view, std::size_t> widths;
    for (const std::string_view name : names) {
      const bool is_velocity = name == "vx" || name == "vy" || name == "vz";
      targets.push_back(is_velocity
                            ? Target{nullptr, std::size_t(name[1] - 'x'), 3}
                            : Target{&result_.columns[std::string(name)], widths[name]++, 0});
    }
    for (std::size_t i = 0; i < names.size(); ++i)
      if (targets[i].column) targets[i].width = widths[names[i]];
    for (const auto& [name, width] : widths) {
      std::vector<double>& column = result_.columns[std::string(name)];
      if (!column.empty()) lines_.fail("the atoms have a column ", excerpt(name), " already");
      column.resize(width * result_.ids.size());
    }

    std::vector<bool> seen(result_.ids.size());
    std::size_t row = 0;
    read_lines(count, [&] {
      if (words_.size() != names.size() + 1)
        lines_.fail("expected an id and ", names.size(), " numbers, but the line has ",
                    words_.size(), " columns");
      const bool is_in_order = index_.lacks_ids() && words_[0] == "0" && std::ssize(seen) == count;
      const std::size_t index = is_in_order ? row++ : atom(words_[0]);
      if (seen[index]) lines_.fail("id ", words_[0], " is repeated");
      seen[index] = true;
      for (std::size_t i = 0; i < names.size(); ++i) {
        const auto& [column, offset, width] = targets[i];
        (column ? (*column)[index * width + offset] : result_.velocities[index][offset]) =
            lines_.real(words_[i + 1], column ? names[i] : "a velocity");
      }
    });
  }

  template <int N>
  void read_connections(const std::string& kind, std::vector<Connection<N>>& connections) {
    require_atoms();
    const std::string expected = "an id, a type and " + std::to_string(N) + " atoms";
    read_lines(header_.count(kind + 's'), [&] {
      expect_words(N + 2, expected);
      Connection<N> connection{lines_.integer(words_[0], "the id", 0), type(kind, words_[1])};
      for (int i = 0; i < N; ++i) connection.atoms[i] = result_.ids[atom(words_[i + 2])];
      connections.push_back(connection);
    });
  }

  /// Whether the section has a line for each atom, with its id and as many numbers as the others.
  /// Gives how many.
  std::optional<std::size_t> per_atom_width() {
    std::size_t count = 0, width = 0;
    bool fits = true;
    lines_.mark();
    for (advance(); fits && in_section(); advance()) {
      if (count++ == 0) width = words_.size();
      const auto id = to_integer(words_[0]);
      fits = words_.size() == width && id && *id >= 0 &&
             (index_.lacks_ids() ? *id == 0 : index_.find(*id).has_value()) &&
             std::ranges::all_of(words_, [](auto word) { return to_real(word).has_value(); });
    }
    lines_.rewind();
    if (!fits || width < 2 || count != result_.ids.size()) return std::nullopt;
    return width - 1;
  }

  /// A comment does not tell how wide its arrays are. So where it has too few `words`, those from
  /// the first custom property to the last share the remaining columns.
  std::vector<std::string> name_columns(const Words& words, std::size_t width,
                                        const std::string& title) const {
    std::vector<std::string> names(words.size());
    std::ranges::transform(words, names.begin(), property_name);
    if (names.size() == width) return names;
    const auto first = std::ranges::find_if(names, is_custom_property);
    if (names.size() > width || first == names.end()) {
      names.assign(width, title);
      return names;
    }
    const auto last = std::find_if(names.rbegin(), names.rend(), is_custom_property).base();
    if (!std::all_of(first, last, is_custom_property))
      lines_.fail("the widths of this section's arrays cannot be told; repeat each name in the ",
                  "comment once for each of its columns");
    const std::string shared = last - first == 1 ? *first : title;
    const auto at = names.erase(first, last);
    names.insert(at, width - names.size(), shared);
    return names;
  }

  /// `fix property/atom` writes a section with a line for each atom, and names its columns in the
  /// comment. Any other section is kept as words.
  void read_extra_section(const std::string& title) {
    const std::string name = lower_case(title), comment(lines_.comment());
    const long title_line = lines_.number();
    if (name == "molecules" || name == "charges") {
      const std::string column = property_name(name);
      return read_per_atom(header_.count("atoms"), Words{column});
    }
    const bool is_standard = name.ends_with(" coeffs") || name == "bodies";
    if (const auto width = is_standard ? std::nullopt : per_atom_width()) {
      const std::vector<std::string> names = name_columns(split(comment), *width, title);
      return read_per_atom(header_.count("atoms"), Words(names.begin(), names.end()));
    }
    for (const std::string_view kind : {"bond", "angle", "dihedral", "improper"})
      if (!is_standard && name.starts_with(kind))
        lines_.fail_at(title_line, excerpt(title), " is not a section of LAMMPS; list ", kind,
                       "s under that word alone, and count them in the header");
    auto& rows = result_.sections[title];
    for (advance(); in_section(); advance()) rows.emplace_back(words_.begin(), words_.end());
    if (rows.empty() && !name.ends_with(" coeffs"))
      lines_.fail_at(title_line, excerpt(title), " is not a section, since no numbers follow it");
  }

  void settle_masses() {
    const auto given = result_.columns.find("mass");
    const bool is_given =
        given != result_.columns.end() && given->second.size() == result_.ids.size();
    for (std::size_t i = 0; i < result_.ids.size(); ++i) {
      const double mass = is_given ? given->second[i]
                          : style_.has("density")
                              ? result_.columns["density"][i] * atom_extent(result_, style_, i)
                          : masses_.empty() ? 1
                                            : masses_.at(result_.types[i]);
      if (!(mass > 0 && std::isfinite(mass)))
        lines_.fail("atom ", result_.ids[i], " has the mass ", mass);
      result_.masses.push_back(mass);
    }
  }

  TextLines& lines_;
  const Words& words_;
  std::string_view chosen_style_;
  DataHeader header_;
  std::set<std::string, std::less<>> sections_;
  std::string heading_; ///< Of the current section, for messages.
  AtomStyle style_;
  std::map<std::string, std::map<std::string, int, std::less<>>> labels_; ///< By kind.
  std::map<int, double> masses_;
  std::map<int, std::string> mass_names_;
  CutCheck cut_check_;
  IdIndex index_;
  Snapshot<3> result_;
};

} // namespace

Snapshot<3> read_lammps_data(TextLines& lines, std::string_view atom_style) {
  return DataReader(lines, atom_style).read();
}

} // namespace hpcweave::particle::detail
