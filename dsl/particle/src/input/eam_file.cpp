// funcfl: a comment; "Z mass ..."; the grid; the embedding energy, the charge and the density.
// setfl: three comments; "N name..."; the grid; for each element "Z mass ...", its embedding energy
//   and its density; then r times the energy of each pair of elements.
// Finnis-Sinclair: like setfl, with N densities for each element.
#include "eam_file.hpp"

#include "elements.hpp"

#include <algorithm>

namespace hpcweave::particle::detail {
namespace {

constexpr std::int64_t most_samples = 1 << 24;

struct Grid {
  std::size_t densities, distances;
};

/// "Nrho drho Nr dr cutoff".
bool is_grid(const Words& words) {
  return words.size() >= 5 && to_integer(words[0]) && to_real(words[1]) && to_integer(words[2]) &&
         to_real(words[3]) && to_real(words[4]);
}

bool is_list_of_elements(const Words& words) {
  return words.size() >= 2 && to_integer(words[0]) && !to_real(words[1]);
}

bool is_element(const Words& words) {
  return words.size() >= 2 && to_real(words[0]) && to_real(words[1]);
}

/// Unlike a line of a table, it has a whole atomic number, and names its lattice if it is long.
bool starts_element(const Words& words) {
  if (!is_element(words)) return false;
  const double number = *to_real(words[0]);
  return number == std::floor(number) && (words.size() <= 4 || !to_real(words[3]));
}

/// Moves to the first line that `is_wanted` and that the grid follows, however many comments come
/// first. Otherwise it stays where it was.
bool find_header(TextLines& lines, bool (*is_wanted)(const Words&)) {
  lines.mark();
  long found = 0, wanted = 0;
  while (found == 0 && lines.next_with_words()) {
    if (is_grid(lines.words())) found = wanted;
    wanted = is_wanted(lines.words()) ? lines.number() : 0;
  }
  lines.rewind();
  while (lines.number() < found) lines.next();
  return found > 0;
}

void check_units(TextLines& lines) {
  lines.mark();
  lines.next();
  const Words words = split(lines.text());
  const auto tag = std::ranges::find(words, "UNITS:");
  if (words.end() - tag > 1 && tag[1] != "metal")
    lines.fail("the units are ", excerpt(tag[1]), "; convert the file to eV and ångströms");
  lines.rewind();
}

double positive(const TextLines& lines, std::string_view word, std::string_view what) {
  const double value = lines.real(word, what);
  if (!(value >= 1e-100)) lines.fail(what, " is ", excerpt(word), "; it must be positive");
  return value;
}

Grid read_grid(TextLines& lines, EamFile& file) {
  lines.next_with_words();
  const Words& words = lines.words();
  if (words.size() > 5 && to_real(words[5]))
    lines.fail("a sixth number follows 'Nrho drho Nr dr cutoff'; the format eam/he is not read");
  const Grid grid{std::size_t(lines.integer(words[0], "Nrho", 3, most_samples)),
                  std::size_t(lines.integer(words[2], "Nr", 3, most_samples))};
  file.density_spacing = positive(lines, words[1], "drho");
  file.greatest_density = double(grid.densities - 1) * file.density_spacing;
  file.spacing = positive(lines, words[3], "dr");
  file.cutoff = positive(lines, words[4], "the cutoff");
  return grid;
}

/// The numbers after the grid, however many there are to a line.
class Body {
public:
  /// If it `is_padded`, what follows a table on its last line is no part of the next.
  Body(TextLines& lines, bool is_padded) : lines_(lines), is_padded_(is_padded) {}

  EamFile::Table table(std::size_t size, const std::string& what) {
    EamFile::Table table;
    const std::string value = "a value of " + what;
    while (table.size() < size) {
      if (rest_.empty() && !next_line())
        lines_.fail("the file ends after ", table.size(), " of the ", size, " values of ", what);
      table.push_back(lines_.real(rest_.front(), value));
      rest_ = rest_.subspan(1);
    }
    if (is_padded_) rest_ = {};
    return table;
  }

  /// From the line that starts an element's tables.
  double mass_of(const std::string& name) {
    if (!rest_.empty() || !next_line() || !starts_element(lines_.words()))
      lines_.fail("the line 'number mass lattice-constant lattice' of ", name,
                  " should start here; do Nrho and Nr agree with the tables?");
    return positive(lines_, std::exchange(rest_, {})[1], "the mass of " + name);
  }

  /// Only text may follow the tables.
  void finish() {
    if (rest_.empty()) next_line();
    if (!rest_.empty() && to_real(rest_.front()))
      lines_.fail("there are more numbers than Nrho and Nr call for; is this another kind of "
                  "potential, such as ADP?");
  }

private:
  bool next_line() {
    lines_.next_with_words();
    rest_ = lines_.words();
    return !rest_.empty();
  }

  TextLines& lines_;
  bool is_padded_;
  WordSpan rest_; ///< of the line
};

/// Calls `read(body, form)` for forms from 0, until one fits the rest of the file; first as it is,
/// and then as padded. If none does, it throws what the one that came furthest has thrown.
void read_first_fit(TextLines& lines, int forms, const auto& read) {
  std::exception_ptr failure;
  long furthest = -1;
  for (const bool is_padded : {false, true})
    for (int form = 0; form < forms; ++form) {
      lines.mark();
      try {
        Body body(lines, is_padded);
        read(body, form);
        return body.finish();
      } catch (const Error&) {
        if (!is_padded && lines.number() > furthest) {
          furthest = lines.number();
          failure = std::current_exception();
        }
      }
      lines.rewind();
    }
  std::rethrow_exception(failure);
}

EamFile read_funcfl(TextLines& lines) {
  EamFile file{};
  EamFile::Element& element = file.elements.emplace_back();
  const double number = lines.real(lines.words()[0], "the atomic number");
  const bool is_known = number >= 0 && number < double(elements().size());
  element.name = elements()[is_known ? std::size_t(number) : 0].symbol;
  element.mass = positive(lines, lines.words()[1], "the mass");
  const Grid grid = read_grid(lines, file);
  read_first_fit(lines, 1, [&](Body& body, int /*form*/) {
    element.embedding = body.table(grid.densities, "the embedding energy");
    element.r_times_pairs = {body.table(grid.distances, "the effective charge")};
    element.densities = {body.table(grid.distances, "the density")};
  });

  // The potentials were fitted with these round values of a hartree and a bohr.
  for (double& charge : element.r_times_pairs[0]) charge = 27.2 * 0.529 * charge * charge;
  // LAMMPS leaves out the last sample of this format, which changes the slopes before it.
  for (auto* table : {&element.embedding, &element.r_times_pairs[0], &element.densities[0]})
    table->pop_back();
  return file;
}

EamFile read_setfl(TextLines& lines) {
  EamFile file{};
  const std::size_t count = lines.integer(lines.words()[0], "the number of elements", 1, 1000);
  if (lines.words().size() != count + 1)
    lines.fail("there are ", lines.words().size() - 1, " names for ", count, " elements");
  for (const std::string_view name : WordSpan(lines.words()).subspan(1))
    file.elements.emplace_back().name = name;
  const Grid grid = read_grid(lines, file);

  read_first_fit(lines, 2, [&](Body& body, int is_finnis_sinclair) {
    for (EamFile::Element& element : file.elements) {
      element.mass = body.mass_of(element.name);
      element.embedding = body.table(grid.densities, "the embedding energy of " + element.name);
      element.densities.resize(is_finnis_sinclair ? count : 1);
      for (EamFile::Table& table : element.densities)
        table = body.table(grid.distances, "the density of " + element.name);
    }
    for (std::size_t a = 0; a < count; ++a) {
      EamFile::Element& element = file.elements[a];
      element.r_times_pairs.resize(a + 1);
      for (std::size_t b = 0; b <= a; ++b)
        element.r_times_pairs[b] = body.table(grid.distances, "the pair energy of " + element.name +
                                                                  " and " + file.elements[b].name);
    }
  });
  return file;
}

} // namespace

EamFile read_eam_file(TextLines& lines) {
  // Faults of the stream come out here, where they cannot be taken for a form that does not fit.
  lines.mark();
  while (lines.next()) continue;
  lines.rewind();

  check_units(lines);
  lines.allow_comments();
  // A setfl file's comments may quote the header of a funcfl file.
  if (find_header(lines, is_list_of_elements)) return read_setfl(lines);
  if (find_header(lines, is_element)) return read_funcfl(lines);
  lines.fail_at(1,
                "this is no funcfl or setfl file, as no line 'Nrho drho Nr dr cutoff' follows an "
                "atomic number and a mass, or a count of elements and their names");
}

} // namespace hpcweave::particle::detail
