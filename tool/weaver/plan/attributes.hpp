/// The attributes that aspects declare. Clang drops them, so they are read from the tokens.
#pragma once

#include "weaver/language/aspect_file.hpp"
#include "weaver/plan/unit.hpp"

#include <map>

namespace hpcweave::weaver {

class Attributes {
public:
  Attributes(const Unit& unit, llvm::ArrayRef<Declaration> declared);

  /// Whether `name` is in a run of `[[...]]` that starts at, or ends just before, `token`.
  bool touches(TokenIndex token, const std::string& name) const {
    return touching_.contains({token, name});
  }
  const std::vector<Span>& uses() const { return uses_; }

private:
  std::set<std::pair<TokenIndex, std::string>> touching_;
  std::vector<Span> uses_;
};

} // namespace hpcweave::weaver
