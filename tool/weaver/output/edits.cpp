#include "weaver/output/edits.hpp"

#include "weaver/text.hpp"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace hpcweave::weaver {
void Edits::wrap(Span span, std::string before, std::string after, Layer layer) {
  before_[span.first].push_back({span.last, layer, std::move(before)});
  after_[span.last].push_back({span.first, layer, std::move(after)});
}

void Edits::erase(Span span) {
  for (TokenIndex token = span.first; token <= span.last; ++token) replace(token, "");
}

bool Edits::has_wrap_inside(Span span) const {
  for (auto at = before_.lower_bound(span.first); at != before_.upper_bound(span.last); ++at)
    for (const Insertion& insertion : at->second)
      if (insertion.other_end <= span.last && insertion.layer != operand) return true;
  return false;
}

class Renderer {
public:
  Renderer(const Unit& unit, const Edits& edits)
      : unit_(unit), edits_(edits), changes_(unit.files.size()) {
    std::set<TokenIndex> edited;
    for (const auto& entry : edits.before_) edited.insert(entry.first);
    for (const auto& entry : edits.after_) edited.insert(entry.first);
    for (const auto& entry : edits.replacements_) edited.insert(entry.first);
    for (auto next = edited.begin(); next != edited.end();)
      next = edited.upper_bound(add_change(*next).last);
  }

  bool has_edits(unsigned index) const { return !changes_[index].empty(); }

  void render(unsigned index, std::string& out) {
    llvm::append_range(changes_[index], unit_.files[index].directives);
    out += line_directive(1, unit_.files[index].name);
    apply(index, out);
  }

  void apply(unsigned index, std::string& out) {
    const File& file = unit_.files[index];
    std::vector<Directive>& changes = changes_[index];
    llvm::stable_sort(changes, [](const auto& a, const auto& b) { return a.begin < b.begin; });
    unsigned done = file.text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    for (const Directive& change : changes) {
      if (change.begin < done) continue;
      append_apart(out, file.text.slice(done, change.begin));
      if (change.inlined) render(*change.inlined, out);
      append_apart(out, change.replacement);
      done = change.end;
    }
    append_apart(out, file.text.substr(done));
    if (out.back() != '\n') out += '\n';
    if (llvm::StringRef(out).rtrim("\r\n").ends_with("\\")) out += '\n';
  }

private:
  /// Adds the change that holds `index`, and returns the tokens that it covers.
  Span add_change(TokenIndex index) {
    const Token& token = unit_.tokens[index];
    Span span{index, index};
    const auto same_invocation = [&](TokenIndex other) {
      return other < unit_.tokens.size() && unit_.tokens[other].file == token.file &&
             unit_.tokens[other].begin == token.begin;
    };
    while (same_invocation(span.first - 1)) --span.first;
    while (same_invocation(span.last + 1)) ++span.last;

    const File& file = unit_.files[token.file];
    unsigned end = token.end;
    std::string text;
    std::set<llvm::StringRef> macro_names;
    for (TokenIndex i = span.first; i <= span.last; ++i) {
      end = std::max(end, unit_.tokens[i].end);
      if (unit_.tokens[i].names_macro) macro_names.insert(unit_.tokens[i].text);
    }
    append_tokens(span, text);
    if (token.from_macro) {
      const auto uses = std::ranges::equal_range(file.counter_uses, token.begin);
      for (size_t use = 0; use < uses.size(); ++use) text += " HPCWEAVE_CONSUME(__COUNTER__)";
    }
    for (const llvm::StringRef name : macro_names)
      text = ("\n#pragma push_macro(\"" + name + "\")\n#undef " + name + "\n#line " +
              llvm::Twine(token.line) + "\n" + text + "\n#pragma pop_macro(\"" + name + "\")\n")
                 .str();

    const size_t breaks = file.text.slice(token.begin, end).count('\n');
    if (llvm::StringRef(text).contains('\n'))
      text += "\n#line " + std::to_string(token.line + breaks) + "\n";
    else
      text.append(breaks, '\n');
    changes_[token.file].push_back({token.begin, end, std::move(text), std::nullopt});
    return span;
  }

  void append_tokens(Span span, std::string& out) const {
    for (TokenIndex at = span.first; at <= span.last; ++at) {
      if (at != span.first && unit_.tokens[at].follows_space) out += ' ';
      const auto replacement = edits_.replacements_.find(at);
      if (replacement != edits_.replacements_.end()) {
        append_wrapped({at, at}, replacement->second, out);
      } else if (const Intrinsic* intrinsic = intrinsic_at({at, span.last})) {
        append_wrapped(intrinsic->whole, invocation_of(*intrinsic), out);
        at = intrinsic->whole.last;
      } else {
        append_wrapped({at, at}, unit_.tokens[at].text, out);
      }
    }
  }

  /// One that starts `room` and fits into it. One that is no more than its arguments can go.
  const Intrinsic* intrinsic_at(Span room) const {
    const auto start = [](const Intrinsic& it) { return it.whole.first; };
    for (const Intrinsic& it : std::ranges::equal_range(unit_.intrinsics, room.first, {}, start))
      if (room.contains(it.whole) &&
          llvm::none_of(it.arguments, [&](const Intrinsic::Argument& argument) {
            return argument.tokens && (argument.tokens->first == it.whole.first ||
                                       argument.tokens->last == it.whole.last);
          }))
        return &it;
    return nullptr;
  }

  std::string invocation_of(const Intrinsic& intrinsic) const {
    std::vector<std::string> arguments;
    for (const auto& [tokens, written] : intrinsic.arguments) {
      std::string text = tokens ? "" : written;
      if (tokens) append_tokens(*tokens, text);
      arguments.push_back(text.find(',') == std::string::npos ? text : "(" + text + ")");
    }
    return intrinsic.name.str() +
           (intrinsic.is_function_like ? "(" + llvm::join(arguments, ", ") + ")" : "");
  }

  /// Appends `text` in place of `span`, inside what is inserted at its ends.
  void append_wrapped(Span span, llvm::StringRef text, std::string& out) const {
    using Insertion = Edits::Insertion;
    // Outermost first. Of two wraps that share an end, the longer is outside.
    const auto insertions = [&](const auto& table, TokenIndex index) {
      const auto found = table.find(index);
      std::vector<Insertion> list = found == table.end() ? std::vector<Insertion>{} : found->second;
      const auto rank = [&](const Insertion& insertion) {
        return std::pair(-std::abs(long{insertion.other_end} - long{index}), insertion.layer);
      };
      llvm::stable_sort(list, [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
      return list;
    };
    for (const Insertion& insertion : insertions(edits_.before_, span.first))
      append_apart(out, insertion.text);
    append_apart(out, text);
    const std::vector<Insertion> after = insertions(edits_.after_, span.last);
    for (const Insertion& insertion : llvm::reverse(after)) append_apart(out, insertion.text);
  }

  const Unit& unit_;
  const Edits& edits_;
  /// For each file, the bytes to replace.
  std::vector<std::vector<Directive>> changes_;
};

std::vector<std::string> Edits::render(const Unit& unit) const {
  Renderer renderer(unit, *this);
  std::vector<std::string> texts(1);
  renderer.render(0, texts.front());
  for (const unsigned file : unit.aspect_files) renderer.render(file, texts.emplace_back());
  return texts;
}

std::map<std::string, std::string> Edits::apply(const Unit& unit) const {
  Renderer renderer(unit, *this);
  std::map<std::string, std::string> texts;
  for (unsigned file = 0; file < unit.files.size(); ++file)
    if (renderer.has_edits(file) && !texts.contains(unit.files[file].name))
      renderer.apply(file, texts[unit.files[file].name]);
  return texts;
}

} // namespace hpcweave::weaver
