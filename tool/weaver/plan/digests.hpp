/// What a unit gets when advice asks for `tjp->digest()`, as plain values. Its strings are C++.
#pragma once

#include "weaver/plan/unit.hpp"

#include <hpcweave/weaving/layouts.hpp>

#include <map>

namespace hpcweave::weaver {

struct Digests {
  struct Wrap {
    Span span;
    std::string before, after;
  };

  std::vector<weaving::Layout> types;
  std::vector<weaving::Part> parts;
  std::vector<weaving::Node> nodes;
  std::vector<weaving::Key> edges;
  std::vector<weaving::Root> roots;
  std::vector<weaving::Global> globals;

  /// Then the program lists its heap.
  bool follows_pointers = false;

  std::vector<Wrap> wraps;
  /// The weaving::Inputs of each loop, by its keyword.
  std::map<TokenIndex, std::string> loop_inputs;
  /// For the end of the unit: expressions to evaluate before `main`, and declarations.
  std::vector<std::string> listings, declarations;
};

} // namespace hpcweave::weaver
