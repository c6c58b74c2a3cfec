#include "weaver/plan/unit.hpp"

#include "weaver/text.hpp"

#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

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

unsigned long long Unit::label_at(TokenIndex token) const {
  const Token& last = tokens[token];
  TokenIndex first = token;
  while (first > 0 && tokens[first - 1].file == last.file && tokens[first - 1].begin == last.begin)
    --first;
  return llvm::xxh3_64bits(llvm::sys::path::filename(files[last.file].name).str() + ":" +
                           std::to_string(last.begin) + ":" + std::to_string(token - first) +
                           spelling({opener_of(token), token})) >>
         1;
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
