/// Finds the advice that matches nothing in a whole program.
///
/// Each woven unit defines a symbol for each piece of advice, whose name says whether it matched
/// there. The names are read back from the files of a link.
#pragma once

#include "weaver/diagnostics.hpp"

#include <map>

namespace hpcweave::weaver {

class IdleAdvice {
public:
  /// `name` is the same in every unit, and `complaint` is what to say if none uses it.
  void add(const std::string& name, bool is_used, const Place& place, const std::string& complaint);

  /// Text that ends a woven file.
  std::string marks() const;
  /// Adds those in a woven file, or in an object or library that was made from some.
  void read_marks(llvm::StringRef bytes);

  std::string warnings() const;

private:
  /// By a hash of the name. It is empty once the advice has been used.
  std::map<std::string, std::string> warnings_;
};

} // namespace hpcweave::weaver
