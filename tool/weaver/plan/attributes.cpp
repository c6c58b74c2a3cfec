#include "weaver/plan/attributes.hpp"

namespace hpcweave::weaver {

Attributes::Attributes(const Unit& unit, llvm::ArrayRef<Declaration> declared) {
  std::set<std::string> known;
  for (const Declaration& attribute : declared) known.insert(attribute.qualified_name());
  if (known.empty()) return;

  const auto opens = [&](TokenIndex at) {
    return unit.text(at) == "[" && unit.text(at + 1) == "[";
  };
  for (TokenIndex at = 0; at < unit.tokens.size(); ++at) {
    const TokenIndex first = at;
    std::vector<std::string> names;
    while (opens(at)) {
      const TokenIndex closer = unit.closer_of(at + 1);
      at += 2;
      std::string scope;
      if (unit.text(at) == "using") scope = unit.text(at + 1).str() + "::", at += 3;
      for (; at < closer; ++at) {
        Span name{at, at};
        while (unit.text(name.last + 1) == "::") name.last += 2;
        std::string text = scope;
        for (at = name.first; at <= name.last; ++at) text += unit.text(at);
        at = unit.text(at) == "(" ? unit.closer_of(at) : at - 1;
        if (!known.contains(text)) continue;
        names.push_back(text);
        uses_.push_back({name.first, at});
      }
      at = closer + 2;
    }
    for (const std::string& name : names) touching_.insert({{first, name}, {at, name}});
  }
}

} // namespace hpcweave::weaver
