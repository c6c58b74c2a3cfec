// A data file is a title, a header of counts and bounds, and sections. A section is a line that
// names it, and then lines that start with a number.
#include <hpcweave/particle/input.hpp>

#include "text_lines.hpp"

#include <algorithm>
#include <set>

namespace hpcweave::particle::detail {
namespace {

/// Where an atom style keeps its columns; 0 if it lacks one. The id is first, and the position is
/// last but for three optional image flags.
struct Style {
  std::string_view name;
  std::size_t columns, type, molecule, charge;

  bool fits(std::size_t words) const { return words == columns || words == columns + 3; }
};

constexpr Style styles[] = {{"atomic", 5, 1, 0, 0},    {"charge", 6, 1, 0, 2},
                            {"molecular", 6, 2, 1, 0}, {"bond", 6, 2, 1, 0},
                            {"angle", 6, 2, 1, 0},     {"full", 7, 2, 1, 3}};

/// With one atom type, two styles can be read without telling them apart.
constexpr Style either_style{"charge or molecular", 6, 0, 0, 0};

/// Each has a count in the header and a section of that many lines, which is checked and skipped.
constexpr std::string_view topology[] = {"bonds", "angles", "dihedrals", "impropers"};

constexpr std::int64_t most_types = 1 << 20;

bool is_topology(std::string_view name) { return std::ranges::count(topology, name) > 0; }

bool starts_as_number(std::string_view word) {
  return std::string_view("0123456789+-.").find(word[0]) != std::string_view::npos;
}

class DataReader {
public:
  DataReader(std::istream& input, const std::string& name) : lines_(input, name) {}

  Snapshot<3> read() {
    if (!lines_.next()) lines_.fail("the file is empty");
    from_write_data_ = lines_.text().starts_with("LAMMPS data file via write_data");
    for (advance(); !words_.empty() && starts_as_number(words_[0]); advance()) read_header_line();
    check_header();
    while (!words_.empty()) read_section();

    for (const auto& [name, count] : counts_)
      if (count > 0 && !sections_.contains(name))
        lines_.fail("the header promises ", count, " ", name,
                    ", but the file ends without their section; is it truncated?");
    result_.velocities.resize(result_.ids.size());
    for (const int type : result_.types)
      result_.masses.push_back(masses_.empty() ? 1 : masses_.at(type));
    return std::move(result_);
  }

private:
  /// Moves to the next line that has more than a comment. At the end there are no words.
  void advance() {
    words_.clear();
    while (words_.empty() && lines_.next()) {
      const std::string_view text = lines_.text();
      const std::size_t hash = std::min(text.find('#'), text.size());
      words_ = split(text.substr(0, hash));
      comment_ = text.substr(hash);
      // LAMMPS ends every line, so this one may have lost some digits.
      if (from_write_data_ && lines_.unterminated() && !words_.empty())
        lines_.fail("write_data's last line break is missing");
    }
  }

  /// The words from `first` on, in lower case and one blank apart.
  std::string keyword(std::size_t first) const {
    std::string text;
    for (std::size_t i = first; i < words_.size(); ++i)
      text.append(i > first ? " " : "").append(lower_case(words_[i]));
    return text;
  }

  void read_header_line() {
    const std::size_t numbers = std::ranges::find_if_not(words_, starts_as_number) - words_.begin();
    const std::string name = keyword(numbers);
    if (!header_.insert(name).second) lines_.fail("the header gives ", excerpt(name), " twice");
    const auto is = [&](std::size_t count, std::string_view wanted) {
      return numbers == count && name == wanted;
    };

    if (is(1, "atoms") || (numbers == 1 && is_topology(name))) {
      counts_[name] = lines_.integer(words_[0], "the count", 0);
    } else if (is(1, "atom types")) {
      types_ = lines_.integer(words_[0], "the count", 0, most_types);
    } else if (is(2, "xlo xhi") || is(2, "ylo yhi") || is(2, "zlo zhi")) {
      const int axis = name[0] - 'x';
      box_.lower[axis] = lines_.real(words_[0], "the lower bound");
      box_.upper[axis] = lines_.real(words_[1], "the upper bound");
      if (box_.lower[axis] >= box_.upper[axis])
        lines_.fail("the upper bound is not above the lower");
    } else if (is(3, "xy xz yz")) {
      if (lines_.vector(words_, "a tilt") != Vec3{})
        lines_.fail("the cell is triclinic; only boxes with right angles are supported");
    } else if (is(3, "avec") || is(3, "bvec") || is(3, "cvec") || is(3, "abc origin")) {
      lines_.fail(
          "the cell is given in general triclinic form; only 'xlo xhi' boxes are supported");
    } else if (numbers != 1 ||
               !(name.ends_with(" types") || name.starts_with("extra ") || words_[0] == "0")) {
      lines_.fail(excerpt(lines_.text()), " is not a header line of a LAMMPS data file that can be "
                                          "read, such as '100 atoms' or '0 10 xlo xhi'");
    }
  }

  void check_header() {
    for (const char* needed : {"atoms", "atom types", "xlo xhi", "ylo yhi"})
      if (!header_.contains(needed))
        lines_.fail("the header ends ", words_.empty() ? "here" : "at " + excerpt(lines_.text()),
                    " without its '", needed,
                    "' line (line 1 is a title, and is skipped; a file "
                    "whose name does not end in .xyz is read as LAMMPS data)");
    result_.domain = box_;
  }

  void read_section() {
    const std::string name = keyword(0), title = excerpt(lines_.text());
    if (!sections_.insert(name).second) lines_.fail("this is the second section ", title);
    const auto read_lines = [&](std::int64_t count, auto read_line) {
      for (std::int64_t done = 0; done < count; ++done) {
        advance();
        if (!in_section())
          lines_.fail("section ", title, " has only ", done, " of its ", count, " lines before ",
                      words_.empty() ? "the file ends; is it truncated?" : excerpt(lines_.text()));
        read_line();
      }
      advance();
      if (in_section()) lines_.fail("section ", title, " has more than its ", count, " lines");
    };

    if (name == "atoms") {
      choose_named_style();
      read_lines(counts_["atoms"], [&] { read_atom(); });
    } else if (name == "velocities") {
      if (!sections_.contains("atoms")) lines_.fail("Velocities must come after Atoms");
      IdIndex seen;
      result_.velocities.resize(result_.ids.size());
      read_lines(counts_["atoms"], [&] { read_velocity(seen); });
    } else if (name == "masses") {
      read_lines(types_, [&] { read_mass(); });
    } else if (name == "atom type labels") {
      result_.species.resize(types_);
      read_lines(types_, [&] { read_label(); });
    } else if (is_topology(name)) {
      read_lines(counts_[name], [] {});
    } else if (name.ends_with(" coeffs") || name.ends_with(" type labels")) {
      do advance();
      while (in_section());
    } else {
      lines_.fail(title, " is not a section that can be read");
    }
  }

  bool in_section() const {
    return !words_.empty() && (starts_as_number(words_[0]) || labels_.contains(words_[0]));
  }

  void expect_words(std::size_t count, std::string_view what) const {
    if (words_.size() != count)
      lines_.fail("expected ", what, ", but the line has ", words_.size(), " columns");
  }

  int type(std::string_view word) const {
    const auto label = labels_.find(word);
    return label != labels_.end() ? label->second
                                  : int(lines_.integer(word, "the atom type", 1, types_));
  }

  /// `write_data` puts the style in the section's comment. People put anything there.
  void choose_named_style() {
    const Words hint = split(comment_, "#/");
    if (hint.empty()) return;
    const std::string name = lower_case(hint[0]);
    for (const Style& style : styles)
      if (style.name == name) style_ = &style;
    for (const char* other : {"sphere", "ellipsoid", "dipole", "hybrid", "body", "line", "tri",
                              "peri", "electron", "spin", "template", "dpd", "edpd", "mdpd", "sph"})
      if (name == other)
        lines_.fail("atom style '", name,
                    "' cannot be read; atomic, charge, molecular and full can");
  }

  /// The style that fits the line. Six columns are `id type charge` or `id molecule type`.
  const Style& infer_style() const {
    const auto style = std::ranges::find_if(
        styles, [&](const Style& candidate) { return candidate.fits(words_.size()); });
    if (style == std::end(styles))
      lines_.fail("no atom style has ", words_.size(), " columns; 'atomic' has id type x y z");
    if (style->name != "charge" || words_[2] == "0" ||
        (starts_as_number(words_[2]) && words_[2].find_first_of(".-") != std::string_view::npos))
      return *style;
    if (types_ == 1) return either_style;
    lines_.fail("the columns may be of style 'charge' or 'molecular'; name it, as in "
                "'Atoms # molecular'");
  }

  void read_atom() {
    if (!style_) style_ = &infer_style();
    if (result_.ids.empty()) has_images_ = words_.size() > style_->columns;
    if (words_.size() != style_->columns + (has_images_ ? 3 : 0))
      lines_.fail("expected the ", style_->columns, " columns of atom style '", style_->name, "'",
                  has_images_ ? " and 3 image flags" : "", ", but the line has ", words_.size());

    const std::span position = std::span(words_).subspan(style_->columns - 3);
    result_.ids.push_back(index_.add(lines_, words_[0]));
    result_.types.push_back(style_->type ? type(words_[style_->type]) : 1);
    result_.positions.push_back(lines_.vector(position, "a coordinate"));
    auto& columns = result_.columns;
    if (style_->molecule)
      columns["molecule"].push_back(lines_.integer(words_[style_->molecule], "the molecule", 0));
    if (style_->charge)
      columns["charge"].push_back(lines_.real(words_[style_->charge], "the charge"));
    for (const std::string_view flag : position.subspan(3))
      columns["image"].push_back(lines_.integer(flag, "an image flag", INT32_MIN, INT32_MAX));
  }

  void read_velocity(IdIndex& seen) {
    expect_words(4, "an id and three components");
    const Id id = seen.add(lines_, words_[0]);
    const auto index = index_.find(id);
    if (!index) lines_.fail("no atom has id ", id);
    result_.velocities[*index] = lines_.vector(std::span(words_).subspan(1), "a velocity");
  }

  void read_mass() {
    expect_words(2, "a type and a mass");
    const double mass = lines_.real(words_[1], "the mass");
    if (mass <= 0) lines_.fail("the mass is not positive");
    if (!masses_.emplace(type(words_[0]), mass).second) lines_.fail("the type is repeated");
  }

  void read_label() {
    expect_words(2, "a type and a label");
    const int number = type(words_[0]);
    if (starts_as_number(words_[1])) lines_.fail("a label cannot start like a number");
    if (!result_.species[number - 1].empty() || !labels_.emplace(words_[1], number).second)
      lines_.fail("the type or its label is repeated");
    result_.species[number - 1] = words_[1];
  }

  TextLines lines_;
  Words words_;
  std::string_view comment_;
  bool from_write_data_ = false, has_images_ = false;

  std::set<std::string> header_, sections_;
  std::map<std::string, std::int64_t> counts_;
  std::int64_t types_ = 0;
  Domain<3> box_{{0, 0, -0.5}, {0, 0, 0.5}}; // Two-dimensional files may leave z to this default.
  const Style* style_ = nullptr;
  std::map<std::string, int, std::less<>> labels_;
  std::map<int, double> masses_;
  IdIndex index_;
  Snapshot<3> result_;
};

} // namespace

Snapshot<3> read_lammps_data(std::istream& input, const std::string& name) {
  return DataReader(input, name).read();
}

} // namespace hpcweave::particle::detail
