#include "weaver/language/aspect_file.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hpcweave::weaver {
namespace {

using llvm::is_contained;
constexpr auto identifier = Word::Kind::identifier;

int bracket_depth_change(llvm::StringRef word) {
  return is_contained({"<", "("}, word) - is_contained({">", ")"}, word) - 2 * (word == ">>");
}

/// Appends `text` without its code, so that only its line breaks remain.
void append_line_breaks(std::string& out, llvm::StringRef text) {
  out.append(text.count('\n'), '\n');
}

/// On one line, and with the access that the slice's own class key implies.
std::string spell_bases(llvm::ArrayRef<Word> words, bool is_struct) {
  std::string text;
  int depth = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const auto is_access = [&](size_t at) {
      return at < words.size() && is_contained({"public", "protected", "private"}, words[at].text);
    };
    if (depth == 0 && (i == 0 || words[i - 1].text == ",") && !is_access(i) && !is_access(i + 1))
      text += is_struct ? "public " : "private ";
    depth += bracket_depth_change(words[i].text);
    text += words[i].text.str() + " ";
  }
  return text;
}

class FileParser {
public:
  FileParser(const std::string& path, const std::string& text)
      : text_(text), words_(split_into_words(text)), in_(words_.code, path) {}

  AspectFile parse() {
    for (const std::vector<Word>& directive : words_.directives)
      if (directive.size() > 2 && directive[1].text == "pragma" && directive[2].text == "hpcweave")
        replace(directive.front(), directive.back(), "");
    parse_namespace_body();
    if (!in_.at(Word::Kind::end)) in_.fail("this '}' closes nothing");
    return {std::move(declared_), translate()};
  }

private:
  void replace(const Word& first, const Word& last, std::string text) {
    edits_.push_back({first.offset, last.end() - first.offset, std::move(text)});
  }
  void insert_after(const Word& word, std::string text) {
    edits_.push_back({word.end(), 0, std::move(text)});
  }

  /// Takes what was read from `first` on out of the translation.
  void drop_from(const Word& first, std::string replacement = "") {
    const auto directive = llvm::partition_point(
        words_.directives, [&](const auto& words) { return words.front().offset < first.offset; });
    if (directive != words_.directives.end() && directive->front().offset < in_.previous().offset)
      in_.fail(directive->front(), "a directive cannot stand inside this '" + first.text +
                                       "' declaration; put it around the whole of it");
    replace(first, in_.previous(), std::move(replacement));
  }

  std::string translate() {
    llvm::stable_sort(edits_, [](const auto& a, const auto& b) { return a.offset < b.offset; });
    std::string out;
    unsigned done = 0;
    for (const TextEdit& edit : edits_) {
      if (edit.offset < done) continue;
      out.append(text_, done, edit.offset - done);
      out += edit.text;
      append_line_breaks(out, llvm::StringRef(text_).substr(edit.offset, edit.length));
      done = edit.offset + edit.length;
    }
    return out.append(text_, done);
  }

  Declaration declare(const Word& at, llvm::StringRef name = "") const {
    return {in_.place(at), scope_, name.str()};
  }

  bool at_scope_end() const { return in_.at("}") || in_.at(Word::Kind::end); }

  void skip_cxx() {
    if (in_.at("{") || in_.at("(") || in_.at("["))
      std::ignore = in_.take_group();
    else
      in_.take();
  }

  /// The language's keywords are ordinary names anywhere but at the start of a declaration.
  bool at_declaration() const {
    return &in_.peek() == words_.code.data() ||
           is_contained({";", "{", "}", ":"}, in_.previous().text);
  }

  bool parse_shared_declaration() {
    if (in_.at("pointcut"))
      parse_named_pointcut();
    else if (in_.at("attribute") && in_.at(identifier, 1) && in_.at("(", 2))
      parse_attribute();
    else if (in_.at("slice") && in_.at(identifier, 1))
      parse_slice();
    else
      return false;
    return true;
  }

  bool at_aspect() const {
    return in_.at("aspect") && (in_.at(identifier, 1) || (in_.at("[", 1) && in_.at("[", 2)) ||
                                (at_declaration() && (in_.at("{", 1) || in_.at(":", 1))));
  }

  /// The names in the `[[...]]` that come next.
  std::vector<std::string> parse_attribute_names() {
    std::vector<std::string> names;
    while (in_.at("[") && in_.at("[", 1)) {
      in_.take();
      in_.take();
      do {
        names.push_back(in_.expect_qualified_name("an attribute"));
        if (in_.at("(")) skip_cxx();
      } while (in_.accept(","));
      in_.expect("]");
      in_.expect("]");
    }
    return names;
  }

  void parse_namespace_body() {
    while (!at_scope_end()) {
      if (in_.at("namespace") && in_.at(identifier, 1))
        parse_namespace();
      else if (at_aspect())
        parse_aspect();
      else if (at_declaration() && in_.at("advice"))
        in_.fail("advice must be inside an aspect");
      else if (!at_declaration() || !parse_shared_declaration())
        skip_cxx();
    }
  }

  void parse_namespace() {
    const Word& keyword = in_.take();
    const std::string name = in_.expect_qualified_name("a name");
    if (!in_.accept("{")) return;
    const llvm::SaveAndRestore scope(scope_, declare(keyword, name).qualified_name());
    const llvm::SaveAndRestore depth(depth_, depth_ + 1);
    if (depth_ > max_nesting) in_.fail("namespaces nest deeper than " + llvm::Twine(max_nesting));
    parse_namespace_body();
    in_.expect("}");
  }

  void parse_aspect() {
    if (!at_declaration() && in_.previous().text == ">") in_.fail("an aspect cannot be a template");
    const Word& keyword = in_.take();
    replace(keyword, keyword, "struct");
    const std::vector<std::string> attributes = parse_attribute_names();
    AspectDeclaration aspect{
        declare(keyword, in_.expect_identifier("the aspect's name").text), {}, attributes};
    if (in_.accept(";")) return;
    in_.accept("final");
    if (in_.accept(":")) parse_bases(aspect);
    const Word& opener = in_.expect("{");

    const llvm::SaveAndRestore scope(scope_, aspect.qualified_name());
    access_ = "public";
    bool has_aspectof = false, has_other_spelling = false;
    while (!at_scope_end()) {
      if (is_contained({"public", "protected", "private"}, in_.peek().text) && in_.at(":", 1))
        access_ = in_.peek().text;
      has_aspectof |= in_.at("aspectof") && in_.previous().text == "*";
      has_other_spelling |= in_.at("aspectOf") && in_.previous().text == "*";
      if (in_.at("advice") && at_declaration())
        parse_advice(aspect.name);
      else if (in_.at("advice") && (in_.at(identifier, 1) || in_.at(Word::Kind::string, 1)))
        in_.fail_expecting("';'");
      else if (at_aspect())
        in_.fail("an aspect cannot be inside another");
      else if (!at_declaration() || !parse_shared_declaration())
        skip_cxx();
    }
    if (!in_.at("}")) in_.fail(opener, "this '{' is never closed");
    // As a template, it is not compiled for an abstract aspect.
    if (!has_aspectof)
      replace(in_.peek(), in_.peek(),
              "public: template <class Self = " + aspect.name + "> static Self* aspectof() { " +
                  (has_other_spelling ? "return Self::aspectOf();"
                                      : "static Self instance; return &instance;") +
                  " } }");
    aspect.last_line = in_.take().line;
    in_.expect(";");
    declared_.aspects.push_back(std::move(aspect));
  }

  void parse_bases(AspectDeclaration& aspect) {
    do {
      while (is_contained({"public", "protected", "private", "virtual"}, in_.peek().text))
        in_.take();
      aspect.bases.push_back(in_.expect_qualified_name("a base"));
      while (!in_.at(",") && !in_.at("{")) in_.take();
    } while (in_.accept(","));
  }

  /// The names of the parameters in the parentheses that come next.
  std::vector<std::string> parse_parameters() {
    if (!in_.at("(")) in_.fail_expecting("'('");
    const llvm::ArrayRef<Word> words = in_.take_group();
    std::vector<std::string> names;
    if (words.empty() || text_of(words) == "void") return names;
    int depth = 0;
    for (size_t i = 0; i <= words.size(); ++i) {
      if (i < words.size() && (words[i].text != "," || depth > 0)) {
        depth += bracket_depth_change(words[i].text);
      } else if (i < 2 || words[i - 1].kind != identifier || words[i - 2].text == ",") {
        in_.fail(words[i ? i - 1 : 0], "a parameter needs a type and a name");
      } else {
        names.push_back(words[i - 1].text.str());
      }
    }
    return names;
  }

  void parse_named_pointcut() {
    const Word& keyword = in_.take();
    const bool is_virtual = in_.accept("virtual");
    const Word& name = in_.expect_identifier("the pointcut's name");
    if (is_predefined_pointcut(name.text)) in_.fail(name, "'" + name.text + "' is predefined");
    PointcutDeclaration pointcut{declare(keyword, name.text), parse_parameters(), is_virtual, {}};
    in_.expect("=");
    if (!in_.accept("0"))
      pointcut.definition = parse_pointcut(in_);
    else if (!is_virtual)
      in_.fail(name, "only a virtual pointcut can be pure");
    in_.expect(";");
    drop_from(keyword);
    declared_.pointcuts.push_back(std::move(pointcut));
  }

  void parse_attribute() {
    const Word& keyword = in_.take();
    const Word& name = in_.take();
    skip_cxx();
    in_.expect(";");
    drop_from(keyword);
    declared_.attributes.push_back(declare(keyword, name.text));
  }

  void parse_advice_attributes(AdviceDeclaration& advice) {
    const Word& first = in_.peek();
    for (const std::string& name : parse_attribute_names()) {
      if (name == "hpcweave::concurrent")
        advice.is_concurrent = true;
      else if (name == "maybe_unused")
        advice.maybe_unused = true;
      else
        in_.fail(first, "advice has no attribute '" + name + "'");
    }
  }

  void parse_advice(const std::string& aspect) {
    const Word& keyword = in_.take();
    AdviceDeclaration advice{declare(keyword), parse_pointcut(in_), {}, {}, {}};
    in_.expect(":");
    parse_advice_attributes(advice);
    if (in_.accept("order")) return parse_order(keyword, advice);
    if (in_.at("slice")) return parse_introduction(keyword, advice);
    if (in_.accept("error")) return parse_refusal(keyword, std::move(advice));

    if (in_.accept("after"))
      advice.timing = Timing::after;
    else if (in_.accept("around"))
      advice.timing = Timing::around;
    else if (in_.at("baseclass"))
      in_.fail("'baseclass' is not supported; use a slice with a base");
    else if (!in_.accept("before"))
      in_.fail_expecting("'before', 'after', 'around', 'order', 'slice' or 'error'");
    advice.name = aspect + "_" + name_of(advice.timing) + "_" + std::to_string(keyword.line);
    if (!declared_.advice.empty() && declared_.advice.back().place.line == keyword.line)
      advice.name += "_" + std::to_string(keyword.column);
    const size_t head = edits_.size();
    drop_from(keyword);

    const Word& opener = in_.peek();
    advice.parameters = parse_parameters();
    if (!in_.at("{")) in_.fail_expecting("the body of the advice");
    advice.body = read_advice_body(in_.take_group(), advice.timing, advice.parameters, in_, edits_);
    advice.last_line = in_.previous().line;

    const bool is_template = advice.body.uses_join_point;
    edits_[head].text = std::string(access_ == "public" ? "" : "public: ") +
                        (is_template ? "template <class JoinPoint> void " : "void ") + advice.name;
    if (is_template)
      replace(opener, opener,
              std::string("([[maybe_unused]] JoinPoint* tjp") +
                  (advice.parameters.empty() ? "" : ", "));
    if (in_.at(";")) replace(in_.peek(), in_.peek(), "");
    if (access_ != "public") insert_after(in_.previous(), " " + access_.str() + ":");
    declared_.advice.push_back(std::move(advice));
  }

  void parse_order(const Word& keyword, const AdviceDeclaration& head) {
    OrderDeclaration order{declare(keyword), head.pointcut, {}};
    in_.expect("(");
    do order.ranks.push_back(parse_pointcut(in_));
    while (in_.accept(","));
    if (order.ranks.size() < 2) in_.fail("'order' needs at least two operands");
    in_.expect(")");
    in_.expect(";");
    drop_from(keyword);
    declared_.orders.push_back(std::move(order));
  }

  void parse_refusal(const Word& keyword, AdviceDeclaration advice) {
    in_.expect("(");
    advice.refusal = in_.expect_strings("a message");
    advice.maybe_unused = true;
    in_.expect(")");
    in_.expect(";");
    drop_from(keyword);
    declared_.advice.push_back(std::move(advice));
  }

  void parse_introduction(const Word& keyword, const AdviceDeclaration& head) {
    in_.expect("slice");
    const std::string name =
        at_class_key() ? parse_slice_class(keyword) : in_.expect_qualified_name("a slice");
    in_.expect(";");
    drop_from(keyword);
    declared_.introductions.push_back({declare(keyword, name), head.pointcut, head.maybe_unused});
  }

  bool at_class_key() const { return in_.at("class") || in_.at("struct"); }

  void parse_slice() {
    const Word& keyword = in_.take();
    if (at_class_key()) {
      parse_slice_class(keyword);
      in_.expect(";");
    } else {
      parse_slice_member(keyword);
    }
    drop_from(keyword);
  }

  std::string parse_slice_class(const Word& keyword) {
    SliceDeclaration slice{declare(keyword), in_.take().text == "struct", {}, {}};
    slice.name = in_.at(identifier) ? in_.expect_qualified_name("a name")
                                    : "slice at " + std::to_string(keyword.offset);
    if (in_.at(";")) return slice.name;
    if (in_.accept(":")) {
      const Word& first = in_.peek();
      while (!in_.at("{") && !in_.at(";")) in_.take();
      slice.bases = spell_bases({&first, &in_.peek()}, slice.is_struct);
    }
    if (in_.at("{")) slice.members = cut_at_name(in_.take_group(), slice.name);
    slice.last_line = in_.previous().line;
    declared_.slices.push_back(slice);
    return slice.name;
  }

  void parse_slice_member(const Word& keyword) {
    const Word& first = in_.peek();
    std::string slice;
    for (bool in_name = true; !in_.accept(";");) {
      in_name &= !in_.at("(") && !in_.at("=") && !in_.at("{");
      if (in_name && in_.at("::", 1)) slice = in_.peek().text;
      const bool is_body = in_.at("{");
      skip_cxx();
      if (is_body && !in_.at(";") && !in_.at(",") && !in_.at("{")) break;
    }
    if (slice.empty()) in_.fail(first, "expected 'class', 'struct' or a member of a slice");
    declared_.slice_members.push_back(
        {declare(keyword, slice), cut_at_name({&first, &in_.peek()}, slice)});
    declared_.slice_members.back().last_line = in_.previous().line;
  }

  SliceText cut_at_name(llvm::ArrayRef<Word> words, llvm::StringRef name) const {
    if (words.empty()) return {};
    SliceText cut{in_.place(words.front()), {}};
    unsigned done = words.front().offset;
    for (size_t at = 0; at < words.size(); ++at) {
      const auto text = [&](size_t i) { return i < words.size() ? words[i].text : ""; };
      const Word& first = words[at];
      if (first.text != name && first.text != "JoinPoint") continue;
      const bool is_signature = text(at + 2) == "signature" && text(at + 4) == ")";
      if (first.text == "JoinPoint") {
        if (text(at + 1) != "::" || (!is_signature && text(at + 2) != "That"))
          in_.fail(first, "a slice has only 'JoinPoint::That' and 'JoinPoint::signature()'");
        at += is_signature ? 4 : 2;
      }
      cut.pieces.push_back(text_.substr(done, first.offset - done));
      cut.gaps.push_back(first.text != name && is_signature ? SliceText::Gap::signature
                                                            : SliceText::Gap::name);
      done = words[at].end();
    }
    cut.pieces.push_back(text_.substr(done, words.back().end() - done));
    return cut;
  }

  const std::string& text_;
  Words words_;
  Cursor in_;
  Declarations declared_;
  std::vector<TextEdit> edits_;
  std::string scope_;
  llvm::StringRef access_;
  int depth_ = 0;
};

} // namespace

void Declarations::append(const Declarations& other, llvm::function_ref<bool(unsigned)> counts) {
  const auto add = [&](auto& to, const auto& from) {
    for (const auto& declaration : from)
      if (counts(declaration.place.line)) to.push_back(declaration);
  };
  add(aspects, other.aspects);
  add(pointcuts, other.pointcuts);
  add(attributes, other.attributes);
  add(advice, other.advice);
  add(orders, other.orders);
  add(slices, other.slices);
  add(slice_members, other.slice_members);
  add(introductions, other.introductions);
}

std::optional<AspectFile> parse_aspect_file(const std::string& path, const std::string& text,
                                            Diagnostics& diagnostics) {
  try {
    return FileParser(path, text).parse();
  } catch (const SyntaxError& error) {
    diagnostics.error(error.place, error.message);
    return std::nullopt;
  }
}

} // namespace hpcweave::weaver
