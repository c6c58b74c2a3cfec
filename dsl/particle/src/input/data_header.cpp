#include "data_header.hpp"

#include "particle_rows.hpp"
#include "readers.hpp"

#include <algorithm>
#include <set>

namespace hpcweave::particle::detail {

bool starts_as_number(std::string_view word) {
  return std::string_view("0123456789+-.").find(word[0]) != std::string_view::npos;
}

DataHeader read_data_header(TextLines& lines) {
  DataHeader header;
  if (!lines.next()) lines.fail("the file is empty");
  header.title = joined(lines.words());
  lines.allow_comments();

  const Words& words = lines.words();
  Domain<3>& box = header.box;
  std::array<Vec3, 3> edges{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  std::set<std::string> given;
  while (lines.next_with_words() && starts_as_number(words[0])) {
    const std::size_t numbers = std::ranges::find_if_not(words, starts_as_number) - words.begin();
    const std::string name = lower_case(joined(std::span(words).subspan(numbers)));
    if (!given.insert(name).second) lines.fail("the header gives ", excerpt(name), " twice");

    if (numbers == 1 && !name.empty()) {
      header.counts[name] = lines.integer(
          words[0], "the count", 0, name.ends_with(" types") ? most_types : TextLines::largest);
    } else if (numbers == 2 && (name == "xlo xhi" || name == "ylo yhi" || name == "zlo zhi")) {
      const int axis = name[0] - 'x';
      box.lower[axis] = lines.real(words[0], "the lower bound");
      box.upper[axis] = lines.real(words[1], "the upper bound");
      if (box.lower[axis] >= box.upper[axis]) lines.fail("the upper bound is not above the lower");
    } else if (numbers == 3 && name == "xy xz yz") {
      const Vec3 tilts = lines.vector(words, "a tilt");
      box.tilt[1] = {tilts[0], 0, 0};
      box.tilt[2] = {tilts[1], tilts[2], 0};
    } else if (numbers == 3 && (name == "avec" || name == "bvec" || name == "cvec")) {
      edges[name[0] - 'a'] = lines.vector(words, "an edge");
    } else if (numbers == 3 && name == "abc origin") {
      box.lower = lines.vector(words, "the origin");
    } else {
      lines.fail(excerpt(lines.text()), " is not a header line of a LAMMPS data file, such as ",
                 "'100 atoms' or '0 10 xlo xhi'");
    }
  }

  const auto gives_any = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return given.contains(name); });
  };
  const bool has_edges = gives_any({"avec", "bvec", "cvec", "abc origin"});
  if (has_edges && gives_any({"xlo xhi", "ylo yhi", "zlo zhi", "xy xz yz"}))
    lines.fail("the header gives the box both by its bounds and by its edges");
  for (const char* needed :
       {"atoms", "atom types", has_edges ? "avec" : "xlo xhi", has_edges ? "bvec" : "ylo yhi"})
    if (!given.contains(needed))
      lines.fail("the header ends ", words.empty() ? "here" : "at " + excerpt(lines.text()),
                 " without its '", needed, "' line (line 1 is a title, and is skipped; a file ",
                 "that is no dump, and whose name does not end in .xyz, is read as LAMMPS data)");
  if (has_edges && !given.contains("abc origin") && given.contains("cvec")) box.lower = {};
  if (has_edges)
    for (int axis = 0; axis < 3; ++axis) set_edge(box, axis, edges[axis]);
  return header;
}

} // namespace hpcweave::particle::detail
