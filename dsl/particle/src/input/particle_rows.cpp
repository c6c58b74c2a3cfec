#include "particle_rows.hpp"

#include "elements.hpp"

#include <algorithm>
#include <utility>

namespace hpcweave::particle::detail {

ParticleRows::ParticleRows(const TextLines& lines, std::vector<FileColumn> columns,
                           Snapshot<3>& result)
    : lines_(lines), columns_(std::move(columns)), result_(result) {}

bool ParticleRows::has(FileColumn::Role role) const {
  return std::ranges::count(columns_, role, &FileColumn::role) > 0;
}

void ParticleRows::read() {
  result_.ids.push_back(Id(result_.ids.size()) + 1);
  result_.positions.emplace_back();
  result_.velocities.emplace_back();
  result_.masses.push_back(1);
  for (std::size_t i = 0; i < columns_.size(); ++i) read_word(columns_[i], lines_.words()[i]);
}

void ParticleRows::read_word(const FileColumn& column, std::string_view word) {
  if (word.size() >= 2 && word.front() == '"' && word.back() == '"')
    word = word.substr(1, word.size() - 2);
  switch (column.role) {
  case FileColumn::position:
    result_.positions.back()[column.axis] = lines_.real(word, "a coordinate");
    break;
  case FileColumn::velocity:
    result_.velocities.back()[column.axis] = lines_.real(word, "a velocity");
    break;
  case FileColumn::mass:
    result_.masses.back() = lines_.real(word, "the mass");
    if (result_.masses.back() <= 0) lines_.fail("the mass is not positive");
    break;
  case FileColumn::id: result_.ids.back() = index_.add(lines_, word); break;
  case FileColumn::type: types_.add(word); break;
  case FileColumn::species: species_.add(word); break;
  case FileColumn::atomic_number: {
    const auto number = lines_.integer(word, "the atomic number", 0, std::ssize(elements()) - 1);
    elements_.add(elements()[number].symbol);
    result_.columns[column.name].push_back(double(number));
    break;
  }
  case FileColumn::text: result_.texts[column.name].emplace_back(word); break;
  case FileColumn::logical: result_.columns[column.name].push_back(lines_.logical(word)); break;
  case FileColumn::number:
    // What a program has computed, unlike where a particle is, may be infinite or NaN.
    const std::optional<double> value = to_real(word);
    if (!value) lines_.fail(column.name, " is ", excerpt(word), ", which is not a number");
    result_.columns[column.name].push_back(*value);
  }
}

void ParticleRows::finish() {
  index_.finish(lines_, result_.ids);
  if (result_.ids.empty()) return;
  if (has(FileColumn::type)) keep(types_, FileColumn::type);
  const Labels& names = has(FileColumn::species)         ? species_
                        : has(FileColumn::atomic_number) ? elements_
                                                         : types_;
  if (names.names.empty()) return result_.types.assign(result_.ids.size(), 1);

  // LAMMPS and OVITO write the numbers of types where names are missing.
  for (const Labels* numbers : {&std::as_const(types_), &names}) {
    auto types = numbers->names.empty() ? std::nullopt : numbers->as_types();
    if (!types || (&names != &types_ && !name_types(*types, names))) continue;
    result_.types = std::move(*types);
    return;
  }
  result_.types = names.of_particles;
  result_.species = names.names;
}

/// False if particles of one type have different names. An unused type's name is its number.
bool ParticleRows::name_types(const std::vector<int>& types, const Labels& labels) {
  std::vector<int> label_of(std::ranges::max(types));
  for (std::size_t i = 0; i < types.size(); ++i) {
    int& label = label_of[types[i] - 1];
    if (label != 0 && label != labels.of_particles[i]) return false;
    label = labels.of_particles[i];
  }
  for (const int label : label_of)
    result_.species.push_back(label != 0 ? labels.names[label - 1]
                                         : std::to_string(result_.species.size() + 1));
  return true;
}

/// Puts the column, as it was written, among the Snapshot's other numbers or words.
void ParticleRows::keep(const Labels& labels, FileColumn::Role role) {
  const std::string& name = std::ranges::find(columns_, role, &FileColumn::role)->name;
  std::vector<double> values;
  for (const std::string& word : labels.names)
    if (const auto value = to_real(word)) values.push_back(*value);
  for (const int label : labels.of_particles) {
    if (values.size() == labels.names.size())
      result_.columns[name].push_back(values[label - 1]);
    else
      result_.texts[name].push_back(labels.names[label - 1]);
  }
}

void ParticleRows::Labels::add(std::string_view word) {
  auto known = numbers.find(word);
  if (known == numbers.end()) {
    names.emplace_back(word);
    known = numbers.emplace(word, int(names.size())).first;
  }
  of_particles.push_back(known->second);
}

std::optional<std::vector<int>> ParticleRows::Labels::as_types() const {
  std::vector<int> of_labels;
  for (const std::string& name : names) {
    const auto number = to_integer(name);
    if (!number || *number < 1 || *number > most_types) return std::nullopt;
    of_labels.push_back(int(*number));
  }
  std::vector<int> types = of_particles;
  for (int& type : types) type = of_labels[type - 1];
  return types;
}

} // namespace hpcweave::particle::detail
