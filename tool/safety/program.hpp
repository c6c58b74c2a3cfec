/// The link-time half of the check: follows each kernel's calls through the summaries of all units.
#pragma once

#include "summary.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <optional>

namespace hpcweave::safety {

/// A file that is linked without a summary, and so may add to a family unseen.
struct OpaqueFile {
  std::string name;
  /// These must outlive the Program.
  llvm::StringRef bytes;
};

class Program {
public:
  /// A shared library is not whole: what links it may add overrides and callables.
  Program(std::vector<const Summary*> units, std::vector<OpaqueFile> opaque_files, bool is_whole);

  struct Verdict {
    std::vector<Complaint> faults;
    /// Calls that lead out of sight.
    std::vector<Complaint> doubts;
  };
  Verdict check(const Summary& unit) const;

  /// There may be several, as in two members of an archive. All are checked.
  llvm::ArrayRef<const Effects*> definitions_of(llvm::StringRef symbol) const;
  llvm::ArrayRef<const FamilyMember*> members_of(llvm::StringRef family) const;
  /// Why `family` may have more members than those, if it may.
  const std::optional<Remark>& gap_in(llvm::StringRef family) const;

private:
  std::optional<Remark> find_gap_in(llvm::StringRef family) const;

  std::vector<const Summary*> units_;
  std::vector<OpaqueFile> opaque_files_;
  bool is_whole_;
  llvm::StringMap<std::vector<const Effects*>> definitions_;
  llvm::StringMap<std::vector<const FamilyMember*>> members_;
  mutable llvm::StringMap<std::optional<Remark>> gaps_;
};

/// How the names of families start. No symbol holds a space.
inline constexpr llvm::StringLiteral virtual_family = "virtual ", pointer_family = "pointer ",
                                     wrapper_family = "wrapper ";

} // namespace hpcweave::safety
