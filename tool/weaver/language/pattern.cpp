#include "weaver/language/pattern.hpp"

#include "weaver/language/words.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hpcweave::weaver {
namespace {

using Kind = TypePattern::Kind;

/// C++ tokens do not serve here: `%` is a letter, and `>>` or `%>` must not be one token.
std::vector<Word> split_pattern(llvm::StringRef text) {
  const auto is_letter = [](char c) {
    return llvm::isAlnum(c) || c == '_' || c == '%' || c & 0x80;
  };
  std::vector<Word> words;
  for (text = text.ltrim(); !text.empty(); text = text.ltrim()) {
    Word word{Word::Kind::identifier, text.take_while(is_letter)};
    if (text.starts_with("<unnamed>")) {
      word.text = text.take_front(9);
    } else if (word.text.starts_with("operator%")) {
      word.text = text.take_front(8);
    } else if (word.text.empty()) {
      const bool is_pair = text.starts_with("::") || text.starts_with("&&");
      word = {Word::Kind::other, text.take_front(text.starts_with("...") ? 3 : is_pair ? 2 : 1)};
    }
    words.push_back(word);
    text = text.drop_front(word.text.size());
  }
  words.emplace_back();
  return words;
}

bool is_builtin_word(llvm::StringRef word) {
  return llvm::is_contained({"void", "bool", "char", "wchar_t", "char8_t", "char16_t", "char32_t",
                             "short", "int", "long", "signed", "unsigned", "float", "double",
                             "__int128"},
                            word);
}

TypePattern derive(Kind kind, TypePattern inner) {
  TypePattern type;
  type.kind = kind;
  type.inner = std::make_shared<TypePattern>(std::move(inner));
  return type;
}

class PatternParser {
public:
  explicit PatternParser(llvm::ArrayRef<Word> words) : in_(words, "") {}

  Pattern parse() {
    FunctionPattern function;
    for (;;) {
      if (in_.accept("static"))
        function.is_static = true;
      else if (in_.accept("virtual"))
        function.is_virtual = true;
      else
        break;
    }
    TypePattern type = parse_type();
    const bool is_conversion = type.kind == Kind::named && type.name.back().converts_to;
    if (is_conversion) {
      function.name = std::move(type.name);
    } else if (in_.at(Word::Kind::end) && !function.is_static && !function.is_virtual) {
      return {std::nullopt, std::move(type)};
    } else if (in_.at("(")) {
      in_.fail("a function needs a result type, or '%' for any");
    } else {
      function.result = std::move(type);
      function.name = parse_name();
    }
    if (function.name.back().is_any_scopes()) in_.fail_expecting("'::' and a name");
    if (in_.at(Word::Kind::end) && !is_conversion && !function.is_virtual)
      return {std::nullopt, std::move(function.result), std::move(function.name),
              function.is_static};
    function.parameters = parse_list("(", ")");
    parse_qualifiers(function.is_const, function.is_volatile);
    if (!in_.at(Word::Kind::end)) in_.fail("unexpected '" + in_.peek().text + "'");
    return {std::move(function), {}};
  }

private:
  void go_deeper() {
    if (++depth_ > max_nesting) in_.fail("it nests deeper than " + llvm::Twine(max_nesting));
  }

  void parse_qualifiers(bool& is_const, bool& is_volatile) {
    for (;;) {
      if (in_.accept("const"))
        is_const = true;
      else if (in_.accept("volatile"))
        is_volatile = true;
      else
        return;
    }
  }

  TypePattern parse_type() {
    const llvm::SaveAndRestore restore(depth_);
    go_deeper();
    TypePattern type;
    parse_qualifiers(type.is_const, type.is_volatile);
    if (is_builtin_word(in_.peek().text)) {
      type.kind = Kind::builtin;
      type.text = parse_builtin();
    } else if (in_.at("%") && !in_.at("::", 1) && !in_.at("<", 1)) {
      in_.take();
    } else {
      type.kind = Kind::named;
      type.name = parse_name();
      if (type.name.back().converts_to) return type;
    }
    parse_qualifiers(type.is_const, type.is_volatile);
    type = parse_pointers(std::move(type));

    // int (*)(int) and int (&)[3]
    if (in_.at("(") && (in_.at("*", 1) || in_.at("&", 1)) && in_.at(")", 2)) {
      const Kind kind = in_.at("*", 1) ? Kind::pointer : Kind::lvalue_reference;
      std::ignore = in_.take_group();
      if (in_.at("[")) return derive(kind, parse_arrays(std::move(type)));
      TypePattern function = derive(Kind::function, std::move(type));
      function.parameters = parse_list("(", ")");
      return derive(kind, std::move(function));
    }
    return parse_arrays(std::move(type));
  }

  TypePattern parse_pointers(TypePattern type) {
    for (;; go_deeper()) {
      if (in_.accept("*"))
        type = derive(Kind::pointer, std::move(type));
      else if (in_.accept("&"))
        type = derive(Kind::lvalue_reference, std::move(type));
      else if (in_.accept("&&"))
        type = derive(Kind::rvalue_reference, std::move(type));
      else
        return type;
      parse_qualifiers(type.is_const, type.is_volatile);
    }
  }

  TypePattern parse_arrays(TypePattern element) {
    if (!in_.accept("[")) return element;
    go_deeper();
    const std::string size = in_.at("]") ? "%" : in_.expect_identifier("a size").text.str();
    in_.expect("]");
    TypePattern array = derive(Kind::array, parse_arrays(std::move(element)));
    array.text = size;
    return array;
  }

  std::string parse_builtin() {
    std::string sign, longs, base;
    while (is_builtin_word(in_.peek().text)) {
      const std::string word = in_.take().text.str();
      if (word == "signed" || word == "unsigned")
        sign = word + " ";
      else if (word == "long" || word == "short")
        longs += word + " ";
      else if (base.empty())
        base = word;
      else
        in_.fail("'" + base + " " + word + "' is not a type");
    }
    if (sign == "signed " && base != "char") sign.clear();
    if (base.empty() || base == "int") base = longs.empty() ? "int" : "";
    return llvm::StringRef(sign + longs + base).rtrim().str();
  }

  NamePattern parse_name() {
    NamePattern name;
    in_.accept("::");
    do {
      if (name.size() == max_nesting) in_.fail("a name has too many parts");
      NamePart& part = name.emplace_back();
      if (in_.accept("operator")) {
        parse_operator(part);
        break;
      }
      part.text = in_.accept("...") ? "..." : in_.expect_identifier("a name").text;
      if (in_.at("<")) part.template_arguments = parse_list("<", ">");
    } while (in_.accept("::"));
    return name;
  }

  void parse_operator(NamePart& part) {
    part.text = "operator";
    if (in_.at("new") || in_.at("delete")) {
      part.text += " " + in_.take().text.str();
    } else if (in_.at("%%") || (in_.at("%") && in_.at("=", 1))) {
      in_.take();
      part.text += "%%";
    } else if (in_.at("%") && in_.at("(", 1)) {
      in_.take();
      part.text += "%";
    } else if (in_.at(Word::Kind::identifier) || in_.at("...")) {
      part.converts_to = std::make_shared<TypePattern>(parse_type());
      return;
    } else if (in_.at("(") && in_.at(")", 1)) {
      std::ignore = in_.take_group();
      part.text += "()";
    }
    while (in_.at(Word::Kind::other) && !in_.at("(")) part.text += in_.take().text;
    if (part.text == "operator") in_.fail_expecting("an operator");
  }

  ListPattern parse_list(llvm::StringRef opener, llvm::StringRef closer) {
    ListPattern list;
    in_.expect(opener);
    if (opener == "(" && in_.at("void") && in_.at(")", 1)) in_.take();
    if (in_.accept(closer)) return list;
    do {
      list.open = in_.at("...") && !in_.at("::", 1);
      if (list.open)
        in_.take();
      else
        list.items.push_back(parse_type_or_value());
    } while (!list.open && in_.accept(","));
    in_.expect(closer);
    return list;
  }

  TypePattern parse_type_or_value() {
    TypePattern value;
    value.kind = Kind::value;
    if (in_.accept("-")) value.text = "-";
    const llvm::StringRef word = in_.peek().text;
    if (word == "true" || word == "false")
      value.text += word == "true" ? "1" : "0";
    else if (!word.empty() && llvm::all_of(word, llvm::isDigit))
      value.text += word;
    else if (value.text.empty())
      return parse_type();
    else
      in_.fail_expecting("a number");
    in_.take();
    return value;
  }

  Cursor in_;
  int depth_ = 0;
};

} // namespace

Pattern parse_pattern(const std::string& text, const Place& place) {
  const std::vector<Word> words = split_pattern(text);
  try {
    return PatternParser(words).parse();
  } catch (const SyntaxError& error) {
    throw SyntaxError{place, "malformed match expression: " + error.message};
  }
}

bool fits_glob(llvm::StringRef glob, llvm::StringRef name) {
  // "%%" is the modulo operator itself.
  if (glob.consume_front("operator%%")) return name.consume_front("operator%") && name == glob;
  if (!glob.contains('%')) return glob == name;

  llvm::SmallVector<llvm::StringRef> pieces;
  glob.split(pieces, '%');
  if (!name.consume_front(pieces.front()) || !name.consume_back(pieces.back())) return false;
  for (const llvm::StringRef piece : llvm::ArrayRef(pieces).drop_front().drop_back()) {
    const size_t found = name.find(piece);
    if (found == llvm::StringRef::npos) return false;
    name = name.drop_front(found + piece.size());
  }
  return true;
}

} // namespace hpcweave::weaver
