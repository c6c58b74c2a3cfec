#include "program.hpp"

#include "replay.hpp"

#include <llvm/ADT/STLExtras.h>

namespace hpcweave::safety {

Program::Program(std::vector<const Summary*> units, std::vector<OpaqueFile> opaque_files,
                 bool is_whole)
    : units_(std::move(units)), opaque_files_(std::move(opaque_files)), is_whole_(is_whole) {
  for (const Summary* unit : units_) {
    for (const Effects& function : unit->functions)
      definitions_[function.symbol].push_back(&function);
    for (const FamilyMember& member : unit->members) members_[member.family].push_back(&member);
  }
}

Program::Verdict Program::check(const Summary& unit) const {
  Verdict verdict;
  for (const Effects& kernel : unit.kernels) replay(kernel, *this, verdict);
  return verdict;
}

llvm::ArrayRef<const Effects*> Program::definitions_of(llvm::StringRef symbol) const {
  const auto found = definitions_.find(symbol);
  return found == definitions_.end() ? llvm::ArrayRef<const Effects*>()
                                     : llvm::ArrayRef(found->second);
}

llvm::ArrayRef<const FamilyMember*> Program::members_of(llvm::StringRef family) const {
  const auto found = members_.find(family);
  return found == members_.end() ? llvm::ArrayRef<const FamilyMember*>()
                                 : llvm::ArrayRef(found->second);
}

const std::optional<Remark>& Program::gap_in(llvm::StringRef family) const {
  const auto [gap, is_new] = gaps_.try_emplace(family);
  if (is_new) gap->second = find_gap_in(family);
  return gap->second;
}

std::optional<Remark> Program::find_gap_in(llvm::StringRef family) const {
  if (!is_whole_) return Remark{"", "the program that links this library may supply one"};
  for (const Summary* unit : units_)
    if (!unit->loads_code_at.empty())
      return Remark{unit->loads_code_at, "a library that is loaded here may supply one"};

  // A class that derives from another names it. Making a std::function names that, or its parts.
  // A pointer comes in by way of a function or variable that can carry it.
  llvm::StringSet<> traces;
  if (family.starts_with(wrapper_family))
    traces = {"St8functionI", "_Function_handlerI", "__funcI"};
  for (const FamilyMember* member : members_of(family))
    if (!member->trace.empty()) traces.insert(member->trace);
  for (const OpaqueFile& file : opaque_files_)
    if (llvm::any_of(traces.keys(), [&](llvm::StringRef it) { return file.bytes.contains(it); }))
      return Remark{"", "'" + file.name +
                            "' may supply one; compile it with hpcweave-c++ --summary-only"};
  return std::nullopt;
}

} // namespace hpcweave::safety
