#include "weaver/plan/selection.hpp"

#include <llvm/ADT/STLExtras.h>

namespace hpcweave::weaver {
namespace {

const Column* find_column(const Instance& instance, const std::string& types) {
  const auto found =
      llvm::find_if(instance.columns, [&](const Column& column) { return column.types == types; });
  return found == instance.columns.end() ? nullptr : &*found;
}

std::optional<Selection> try_columns(llvm::ArrayRef<Instance> instances,
                                     llvm::ArrayRef<int> variants, int detail,
                                     const std::vector<std::string>& types) {
  Selection selection{detail, types, {}};
  for (const auto& [instance, variant] : llvm::zip(instances, variants)) {
    std::string description;
    for (const std::string& name : types) {
      const Column& column = *find_column(instance, name);
      description += column.descriptions[detail];
      if (detail == Column::by_labels)
        selection.labelled.insert(column.labelled.begin(), column.labelled.end());
    }
    if (selection.variant_by_description.emplace(description, variant).first->second != variant)
      return std::nullopt;
  }
  return selection;
}

} // namespace

std::optional<Selection> select_variants(llvm::ArrayRef<Instance> instances,
                                         llvm::ArrayRef<int> variants, Means means) {
  const bool is_last_resort = means == Means::last_resort;
  std::vector<std::string> common;
  for (const Column& column : instances.front().columns)
    if ((is_last_resort || !column.is_last_resort) && !llvm::is_contained(common, column.types) &&
        llvm::all_of(instances, [&](const Instance& it) { return find_column(it, column.types); }))
      common.push_back(column.types);

  const int finest = is_last_resort ? Column::by_labels : Column::by_names;
  for (int detail = 0; detail <= finest; ++detail) {
    std::optional<Selection> best = try_columns(instances, variants, detail, common);
    if (!best) continue;
    for (const std::string& column : llvm::reverse(common)) {
      std::vector<std::string> fewer = best->types;
      std::erase(fewer, column);
      if (auto smaller = try_columns(instances, variants, detail, fewer)) best = std::move(smaller);
    }
    return best;
  }
  return std::nullopt;
}

} // namespace hpcweave::weaver
