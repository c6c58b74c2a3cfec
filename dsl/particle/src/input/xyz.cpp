// A frame is a count, a comment, and a line for each particle. ASE may add lines VEC1 to VEC3 with
// the cell, and any text may follow the last frame.
#include "cut_check.hpp"
#include "elements.hpp"
#include "readers.hpp"
#include "xyz_comment.hpp"

#include <algorithm>

namespace hpcweave::particle::detail {
namespace {

class XyzReader {
public:
  XyzReader(TextLines& lines, int dimensions)
      : lines_(lines), words_(lines.words()), dimensions_(dimensions) {}

  Snapshot<3> read(int frame) {
    lines_.next_with_words();
    for (int skipped = 0;; ++skipped) {
      if (words_.empty() || (skipped > 0 && !to_integer(words_[0])))
        lines_.fail("the file has ", skipped, " frames", words_.empty() ? "" : " before this text",
                    ", so it has no frame ", frame);
      const std::int64_t count = lines_.integer(words_[0], "the number of particles", 0);
      if (!lines_.next()) lines_.fail("the file ends before its comment line; is it truncated?");
      if (skipped == frame) return read_frame(count);
      for (std::int64_t done = 0; done < count; ++done) next_particle(done, count);
      do lines_.next_with_words();
      while (is_cell_edge());
    }
  }

private:
  void next_particle(std::int64_t done, std::int64_t count) {
    if (!lines_.next_with_words())
      lines_.fail("the file ends after ", done, " of ", count,
                  " particles; is it truncated, or is its comment line missing?");
  }

  Snapshot<3> read_frame(std::int64_t count) {
    comment_line_ = lines_.number();
    const XyzComment comment(lines_);
    result_.domain = comment.cell();
    result_.info = comment.info();
    if (count > 0) next_particle(0, count);
    columns_ = comment.columns(words_, dimensions_);
    ParticleRows rows(lines_, columns_, result_);
    CutCheck cut_check(CutCheck::anyone);
    for (std::int64_t done = 0; done < count; ++done) {
      if (done > 0) next_particle(done, count);
      if (comment.names_columns()) lines_.join_quoted();
      if (words_.size() < columns_.size() ||
          (words_.size() > columns_.size() && comment.names_columns()))
        lines_.fail("expected ", columns_.size(), " columns, but the line has ", words_.size());
      cut_check.see(lines_);
      rows.read();
      if (!comment.names_columns()) read_unnamed_columns();
    }
    rows.finish();
    settle_unnamed_columns();
    if (!rows.has(FileColumn::velocity)) derive_velocities(rows.has(FileColumn::mass));
    read_after_particles(count);
    return std::move(result_);
  }

  void read_unnamed_columns() {
    starts_with_integers_ = starts_with_integers_ && to_integer(words_[0]) && to_integer(words_[1]);
    if (words_.size() == columns_.size()) return;
    extra_.resize(result_.ids.size());
    extra_.back() = joined(std::span(words_).subspan(columns_.size()));
  }

  /// They are numbers if every line has as many, and otherwise text.
  void settle_unnamed_columns() {
    if (extra_.empty()) return;
    if (starts_with_integers_)
      lines_.fail_at(comment_line_, "the lines have over four columns and start with two whole ",
                     "numbers, so x may not be the second; name the columns on this line, as in ",
                     "Properties=id:I:1:type:I:1:pos:R:3");
    extra_.resize(result_.ids.size());
    const std::size_t width = split(extra_.front()).size();
    std::vector<double> numbers;
    for (const std::string& text : extra_) {
      const Words words = split(text);
      if (words.size() != width || !std::ranges::all_of(words, is_number)) {
        result_.texts["extra"] = std::move(extra_);
        return;
      }
      for (const std::string_view word : words) numbers.push_back(*to_real(word));
    }
    result_.columns["extra"] = std::move(numbers);
  }

  /// ASE writes momenta instead, and leaves out masses that are the elements' standard ones.
  void derive_velocities(bool has_masses) {
    const auto momenta = std::ranges::find_if(result_.columns, [](const auto& column) {
      return lower_case(column.first) == "momenta" || lower_case(column.first) == "momentum";
    });
    if (momenta == result_.columns.end()) return;
    const auto width = std::ranges::count(columns_, momenta->first, &FileColumn::name);
    if (width != 3 && width != dimensions_)
      lines_.fail_at(comment_line_, "property '", momenta->first,
                     "' must have 3 columns, or 2 for read_particles<2>");
    if (!has_masses) take_standard_masses();
    for (std::size_t i = 0; i < result_.ids.size(); ++i)
      for (int axis = 0; axis < width; ++axis)
        result_.velocities[i][axis] = momenta->second[width * i + axis] / result_.masses[i];
  }

  void take_standard_masses() {
    // A species that is a number may be a type as well as an element, so it has no mass.
    std::vector<const Element*> of_types;
    of_types.reserve(result_.species.size());
    for (const std::string& name : result_.species) of_types.push_back(find_element(name));
    const auto z = std::ranges::find(columns_, FileColumn::atomic_number, &FileColumn::role);
    for (std::size_t i = 0; i < result_.ids.size(); ++i) {
      const Element* element = of_types.empty() ? nullptr : of_types[result_.types[i] - 1];
      if (z != columns_.end()) element = &elements()[std::size_t(result_.columns.at(z->name)[i])];
      if (element == nullptr)
        lines_.fail_at(comment_line_, "there are momenta without masses, and particle ",
                       result_.ids[i], " is of no chemical element whose mass would be known; ",
                       "add a property masses:R:1, or name a column of atomic numbers Z:I:1");
      result_.masses[i] = element->mass;
    }
  }

  void read_after_particles(std::int64_t count) {
    for (lines_.next_with_words(); is_cell_edge(); lines_.next_with_words()) {
      if (!result_.domain)
        result_.domain = {{}, {}, {Condition::open, Condition::open, Condition::open}};
      const int axis = words_[0].back() - '1';
      set_edge(*result_.domain, axis, lines_.vector(std::span(words_).subspan(1), "an edge"));
      result_.domain->sides[axis] = Condition::periodic;
    }
    if (words_.empty()) return;
    if (is_particle()) lines_.fail("there are more particles than the count of ", count);
    std::string trailer = std::string(lines_.text()) + '\n';
    if (starts_frame()) return;
    while (lines_.next()) trailer.append(lines_.text()).append("\n");
    result_.info["trailer"] = std::move(trailer);
  }

  /// Whether the current line is a count, with a comment and its first particle after it.
  bool starts_frame() {
    if (words_.size() != 1 || !to_integer(words_[0])) return false;
    const bool is_empty = to_integer(words_[0]) == 0;
    lines_.mark();
    const bool follows =
        lines_.next() && (is_empty || (lines_.next_with_words() && words_.size() >= 3));
    lines_.rewind();
    return follows;
  }

  bool is_cell_edge() const {
    return words_.size() == 4 &&
           (words_[0] == "VEC1" || words_[0] == "VEC2" || words_[0] == "VEC3");
  }

  /// Whether the current line could be one more of the frame's.
  bool is_particle() const {
    if (words_.size() < columns_.size()) return false;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const FileColumn::Role role = columns_[i].role;
      if (role == FileColumn::species && !is_species(words_[i])) return false;
      if (role == FileColumn::position && !is_number(words_[i])) return false;
      if ((role == FileColumn::id || role == FileColumn::atomic_number) && !to_integer(words_[i]))
        return false;
    }
    return true;
  }

  /// Whether `word` is of the kind that the frame's species are: symbols, numbers or other names.
  bool is_species(std::string_view word) const {
    const auto all_are = [&](auto kind) { return std::ranges::all_of(result_.species, kind); };
    const auto is_integer = [](std::string_view name) { return to_integer(name).has_value(); };
    if (result_.species.empty()) return true;
    // Force fields have names such as OW and HW1.
    const bool is_short_label = word.size() <= 3 && find_element(word.substr(0, 1)) &&
                                std::ranges::none_of(word, [](char c) { return c >= 'a'; });
    if (all_are(find_element)) return find_element(word) != nullptr || is_short_label;
    return all_are(is_integer) ? is_integer(word) : !is_number(word);
  }

  static bool is_number(std::string_view word) { return to_real(word).has_value(); }

  TextLines& lines_;
  const Words& words_;
  int dimensions_;
  long comment_line_ = 0;
  std::vector<FileColumn> columns_;
  std::vector<std::string> extra_; ///< What follows each position in a plain file.
  bool starts_with_integers_ = true;
  Snapshot<3> result_;
};

} // namespace

Snapshot<3> read_xyz(TextLines& lines, int frame, int dimensions) {
  return XyzReader(lines, dimensions).read(frame);
}

} // namespace hpcweave::particle::detail
