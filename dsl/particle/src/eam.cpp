// Chooses an element of the file for each type of atom, and makes splines of their tables.
#include <hpcweave/particle/eam.hpp>

#include "input/eam_file.hpp"
#include "input/elements.hpp"

#include <hpcweave/detail/input_file.hpp>

#include <numeric>
#include <set>

namespace hpcweave::particle {
namespace {

using detail::EamFile;
/// For each type, the number of its element in the file.
using Choice = std::vector<std::size_t>;

EamFile read_file(const std::filesystem::path& path) {
  hpcweave::detail::InputFile input(path);
  detail::TextLines lines(input, path);
  return detail::read_eam_file(lines);
}

std::string names_in(const EamFile& file) {
  std::string names;
  for (const EamFile::Element& element : file.elements)
    names += (names.empty() ? "" : " ") + element.name;
  return names;
}

bool is_chemical(const std::string& name) {
  const detail::Element* element = detail::find_element(name);
  return element != nullptr && element->symbol != "X";
}

Choice choose_in_order(const EamFile& file) {
  Choice choice(file.elements.size());
  std::iota(choice.begin(), choice.end(), 0);
  return choice;
}

Choice choose_by_name(const EamFile& file, const std::vector<std::string>& names,
                      const std::string& path) {
  Choice choice;
  for (const std::string& name : names) {
    auto found = std::ranges::find(file.elements, detail::lower_case(name),
                                   [](const auto& it) { return detail::lower_case(it.name); });
    // A lone element also serves a type whose name says nothing against it.
    if (file.elements.size() == 1 && !(is_chemical(name) && is_chemical(file.elements[0].name)))
      found = file.elements.begin();
    if (found == file.elements.end())
      throw Error(path, " has no element ", detail::excerpt(name), ", only ", names_in(file));
    choice.push_back(found - file.elements.begin());
  }
  return choice;
}

/// Nothing unless each type that occurs has the mass of one element, and no two of the same.
std::optional<Choice> choose_by_mass(const EamFile& file, const Snapshot<3>& atoms, int types) {
  std::map<int, double> masses;
  for (std::size_t i = 0; i < atoms.types.size(); ++i) masses[atoms.types[i]] = atoms.masses[i];
  Choice choice(types);
  std::set<std::size_t> taken;
  for (const auto& entry : masses) {
    const auto fits = [&](const EamFile::Element& element) {
      return std::abs(entry.second / element.mass - 1) < 1e-3;
    };
    if (std::ranges::count_if(file.elements, fits) != 1) return std::nullopt;
    choice[entry.first - 1] = std::ranges::find_if(file.elements, fits) - file.elements.begin();
    if (!taken.insert(choice[entry.first - 1]).second) return std::nullopt;
  }
  return choice;
}

Choice choose_for(const EamFile& file, const Snapshot<3>& atoms, const std::string& path) {
  const int types = atoms.types.empty() ? 1 : std::ranges::max(atoms.types);
  if (!atoms.species.empty()) {
    if (std::ssize(atoms.species) < types)
      throw Error("the atoms are of ", types, " types, but there are names for only ",
                  atoms.species.size());
    return choose_by_name(file, atoms.species, path);
  }
  if (file.elements.size() == 1) return Choice(types, 0);
  if (const auto choice = choose_by_mass(file, atoms, types)) return *choice;
  if (types == std::ssize(file.elements)) return choose_in_order(file);
  throw Error(path, " has the elements ", names_in(file),
              ", and neither names nor masses tell "
              "which the atoms are; name the element of each type");
}

Eam make_splines(const EamFile& file, const Choice& choice) {
  constexpr std::size_t most_types = 256;
  if (choice.size() > most_types)
    throw Error("the atoms are of ", choice.size(), " types; EAM takes up to ", most_types);
  const auto for_pairs = [&](const auto& table_of) {
    std::vector<std::vector<Spline>> rows;
    for (const std::size_t self : choice) {
      std::vector<Spline>& row = rows.emplace_back();
      for (const std::size_t other : choice) row.emplace_back(table_of(self, other), file.spacing);
    }
    return PairSplines(rows);
  };
  const auto density = [&](std::size_t self, std::size_t other) -> const EamFile::Table& {
    const auto& given = file.elements[other].densities;
    return given[given.size() == 1 ? 0 : self];
  };
  const auto r_times_pair = [&](std::size_t self, std::size_t other) -> const EamFile::Table& {
    return file.elements[std::max(self, other)].r_times_pairs[std::min(self, other)];
  };

  Eam eam{file.cutoff, {}, {}, {}, for_pairs(density), for_pairs(r_times_pair)};
  for (const std::size_t number : choice) {
    const EamFile::Element& element = file.elements[number];
    eam.elements.push_back(element.name);
    eam.masses.push_back(element.mass);
    eam.embeddings.push_back({{element.embedding, file.density_spacing}, file.greatest_density});
  }
  return eam;
}

} // namespace

Eam read_eam(const std::filesystem::path& path, const std::vector<std::string>& elements) {
  const EamFile file = read_file(path);
  return make_splines(file, elements.empty() ? choose_in_order(file)
                                             : choose_by_name(file, elements, path));
}

Eam read_eam_for(Snapshot<3>& atoms, const std::filesystem::path& path) {
  const EamFile file = read_file(path);
  Eam eam = make_splines(file, choose_for(file, atoms, path));
  for (std::size_t i = 0; i < atoms.types.size(); ++i)
    atoms.masses[i] = eam.masses[atoms.types[i] - 1];
  return eam;
}

} // namespace hpcweave::particle
