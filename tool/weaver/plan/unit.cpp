#include "weaver/plan/unit.hpp"

#include "weaver/text.hpp"

namespace hpcweave::weaver {
namespace {

int depth_change(llvm::StringRef text) {
  if (text == "(" || text == "[" || text == "{" || text == "<%" || text == "<:") return 1;
  return -(text == ")" || text == "]" || text == "}" || text == "%>" || text == ":>");
}

} // namespace

std::string Unit::spelling(Span span) const {
  std::string out;
  for (TokenIndex i = span.first; i <= span.last; ++i) {
    if (tokens[i].follows_space && i != span.first) out += ' ';
    append_apart(out, tokens[i].text);
  }
  return out;
}

TokenIndex Unit::closer_of(TokenIndex at) const {
  for (int depth = 0; at < tokens.size(); ++at) {
    depth += depth_change(text(at));
    if (depth == 0) break;
  }
  return at;
}

TokenIndex Unit::opener_of(TokenIndex at) const {
  for (int depth = 0; at > 0; --at) {
    depth += depth_change(text(at));
    if (depth == 0) break;
  }
  return at;
}

} // namespace hpcweave::weaver
